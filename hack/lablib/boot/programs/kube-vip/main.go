// A stand-in for `kube-vip manager` in its ARP mode, for IPv4. Like it, this reaches the API as
// https://kubernetes:<port> with /etc/kubernetes/admin.conf, and holds the address with a Lease.
package main

import (
	"context"
	"log"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/vishvananda/netlink"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func seconds(variable string) time.Duration {
	return time.Duration(must(strconv.Atoi(os.Getenv(variable)))) * time.Second
}

func defaultLink() netlink.Link {
	for _, route := range must(netlink.RouteList(nil, netlink.FAMILY_V4)) {
		if route.Dst == nil || route.Dst.IP.Equal(net.IPv4zero) {
			return must(netlink.LinkByIndex(route.LinkIndex))
		}
	}
	log.Fatal("no default route")
	return nil
}

func hold(ctx context.Context, link netlink.Link, address *netlink.Addr) {
	for ctx.Err() == nil {
		// Each time, since a Pod that this one replaces takes the address away as it ends.
		must(0, netlink.AddrReplace(link, address))
		// Fails for want of an answer, which an announcement does not get.
		_ = exec.Command("arping", "-U", "-c", "1", "-I", link.Attrs().Name, address.IP.String()).Run()
		time.Sleep(3 * time.Second)
	}
}

func main() {
	for _, variable := range []string{"cp_enable", "vip_arp", "vip_leaderelection"} {
		if os.Getenv(variable) != "true" {
			log.Fatalf("the stand-in needs %s=true", variable)
		}
	}
	link := defaultLink()
	address := must(netlink.ParseAddr(os.Getenv("address") + "/" + os.Getenv("vip_cidr")))
	release := func() { _ = netlink.AddrDel(link, address) }
	release()

	api := must(clientcmd.BuildConfigFromFlags("https://kubernetes:"+os.Getenv("port"), "/etc/kubernetes/admin.conf"))
	identity := resourcelock.ResourceLockConfig{Identity: must(os.Hostname())}
	lease := must(resourcelock.NewFromKubeconfig(
		resourcelock.LeasesResourceLock, os.Getenv("cp_namespace"), "plndr-cp-lock", identity, api, seconds("vip_renewdeadline")))
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
		Lock:            lease,
		ReleaseOnCancel: true,
		LeaseDuration:   seconds("vip_leaseduration"),
		RenewDeadline:   seconds("vip_renewdeadline"),
		RetryPeriod:     seconds("vip_retryperiod"),
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(ctx context.Context) { hold(ctx, link, address) },
			OnStoppedLeading: release,
		},
	})
}
