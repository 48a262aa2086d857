// Flannel's own VXLAN, Kubernetes and iptables packages under a main of the lab's, since
// Flannel's main needs the SDK of a cloud. A flag that is not declared here ends the program.
package main

import (
	"context"
	"flag"
	"log"
	"math/big"
	"net"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/flannel-io/flannel/pkg/backend"
	_ "github.com/flannel-io/flannel/pkg/backend/vxlan"
	"github.com/flannel-io/flannel/pkg/ip"
	"github.com/flannel-io/flannel/pkg/ipmatch"
	"github.com/flannel-io/flannel/pkg/subnet/kube"
	"github.com/flannel-io/flannel/pkg/trafficmngr/iptables"
)

const resyncSeconds = 5

// The names and defaults are Flannel's.
var (
	masquerade = flag.Bool("ip-masq", false, "")
	kubernetes = flag.Bool("kube-subnet-mgr", false, "")
	healthIP   = flag.String("healthz-ip", "0.0.0.0", "")
	healthPort = flag.String("healthz-port", "0", "")
	configPath = flag.String("net-config-path", "/etc/kube-flannel/net-conf.json", "")
	subnetPath = flag.String("subnet-file", "/run/flannel/subnet.env", "")
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func serveHealth(ready *atomic.Bool) {
	http.HandleFunc("/healthz", func(http.ResponseWriter, *http.Request) {})
	http.HandleFunc("/readyz", func(reply http.ResponseWriter, _ *http.Request) {
		if !ready.Load() {
			reply.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	check(http.ListenAndServe(net.JoinHostPort(*healthIP, *healthPort), nil))
}

func main() {
	flag.Parse()
	if !*kubernetes {
		log.Fatal("without --kube-subnet-mgr, Flannel wants etcd")
	}
	must(os.Stat("/proc/sys/net/bridge/bridge-nf-call-iptables"))
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	var ready atomic.Bool
	var jobs sync.WaitGroup

	leases := must(kube.NewSubnetManager(ctx, "", "", "flannel.alpha.coreos.com", *configPath, true))
	if *healthPort != "0" {
		go serveHealth(&ready)
	}
	config := must(leases.GetNetworkConfig(ctx))
	families := must(ipmatch.GetIPFamily(config.EnableIPv4, config.EnableIPv6))
	uplink := must(ipmatch.LookupExtIface("", "", "", families, ipmatch.PublicIPOpts{}))
	vxlan := must(backend.NewManager(ctx, leases, uplink).GetBackend(config.BackendType))
	network := must(vxlan.RegisterNetwork(ctx, &jobs, config))
	lease := network.Lease()

	rules := &iptables.IPTablesManager{}
	check(rules.Init(ctx))
	if *masquerade {
		var none ip.IP4Net
		none6 := ip.IP6Net{IP: (*ip.IP6)(new(big.Int))}
		check(rules.SetupAndEnsureMasqRules(
			ctx, config.Network, none, none, config.IPv6Network, none6, none6, lease, resyncSeconds, false))
	}
	rules.SetupAndEnsureForwardRules(ctx, config.Network, config.IPv6Network, resyncSeconds)

	check(leases.HandleSubnetFile(*subnetPath, config, *masquerade, lease.Subnet, lease.IPv6Subnet, network.MTU()))
	ready.Store(true)
	go network.Run(ctx)
	check(leases.CompleteLease(ctx, lease, &jobs))
	<-ctx.Done()
}
