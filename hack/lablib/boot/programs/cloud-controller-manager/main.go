// A stand-in for OpenStack's cloud controller manager. With the credentials that cloud.conf names,
// it initialises each Node from its server, and deletes a Node whose server is gone. It makes no
// load balancers.
package main

import (
	"context"
	"log"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"
	"github.com/gophercloud/gophercloud/v2/openstack/config/clouds"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func find(pattern, text string) string {
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		log.Fatalf("found no %s", pattern)
	}
	return match[1]
}

func logIn(ctx context.Context) *gophercloud.ServiceClient {
	config := string(must(os.ReadFile(find(`--cloud-config=(\S+)`, strings.Join(os.Args, " ")))))
	setting := func(key string) string { return find(`(?m)^`+key+` *= *"?([^"\n]+)`, config) }
	auth, endpoint, _, err := clouds.Parse(clouds.WithLocations(setting("clouds-file")), clouds.WithCloudName(setting("cloud")))
	must(0, err)
	auth.AllowReauth = true
	return must(openstack.NewComputeV2(must(openstack.AuthenticatedClient(ctx, auth)), endpoint))
}

func isUninitialised(taint core.Taint) bool {
	return taint.Key == "node.cloudprovider.kubernetes.io/uninitialized"
}

func isReady(condition core.NodeCondition) bool {
	return condition.Type == core.NodeReady && condition.Status == core.ConditionTrue
}

func addresses(server *servers.Server) []core.NodeAddress {
	var networks map[string][]map[string]any
	must(0, json.Unmarshal(must(json.Marshal(server.Addresses)), &networks))
	kinds := map[any]core.NodeAddressType{"fixed": core.NodeInternalIP, "floating": core.NodeExternalIP}
	var found []core.NodeAddress
	for _, network := range networks {
		for _, entry := range network {
			found = append(found, core.NodeAddress{Type: kinds[entry["OS-EXT-IPS:type"]], Address: entry["addr"].(string)})
		}
	}
	// The real one sorts by address-sort-order, in which capo-rs puts IPv4 first.
	isIPv6 := func(it core.NodeAddress) int { return min(strings.Count(it.Address, ":"), 1) }
	slices.SortStableFunc(found, func(a, b core.NodeAddress) int { return isIPv6(a) - isIPv6(b) })
	return found
}

func follow(ctx context.Context, nova *gophercloud.ServiceClient, nodes client.NodeInterface, node core.Node) error {
	isNew := slices.ContainsFunc(node.Spec.Taints, isUninitialised)
	if !isNew && slices.ContainsFunc(node.Status.Conditions, isReady) {
		return nil
	}
	server, err := servers.Get(ctx, nova, find(`^openstack://[^/]*/([^/]+)$`, node.Spec.ProviderID)).Extract()
	if gophercloud.ResponseCodeIs(err, http.StatusNotFound) {
		return nodes.Delete(ctx, node.Name, meta.DeleteOptions{})
	}
	if err != nil || !isNew {
		return err
	}
	status := must(json.Marshal(map[string]any{"status": map[string]any{"addresses": addresses(server)}}))
	patched, err := nodes.Patch(ctx, node.Name, types.MergePatchType, status, meta.PatchOptions{}, "status")
	if err != nil {
		return err
	}
	patched.Labels[core.LabelTopologyZone] = server.AvailabilityZone
	patched.Spec.Taints = slices.DeleteFunc(patched.Spec.Taints, isUninitialised)
	_, err = nodes.Update(ctx, patched, meta.UpdateOptions{})
	return err
}

func main() {
	log.Print("this is the lab's stand-in, not the real cloud controller manager")
	ctx := context.Background()
	api := must(rest.InClusterConfig())
	api.Timeout = 10 * time.Second
	nova, nodes := logIn(ctx), client.NewForConfigOrDie(api).Nodes()
	for range time.Tick(3 * time.Second) {
		all, err := nodes.List(ctx, meta.ListOptions{})
		if err != nil {
			log.Print(err)
			continue
		}
		for _, node := range all.Items {
			if err := follow(ctx, nova, nodes, node); err != nil {
				log.Printf("%s: %v", node.Name, err)
			}
		}
	}
}
