// The real metrics-server, but for one figure. A lab node's cgroup has no memory controller, so its
// kubelet says that it uses no memory, and metrics-server would drop the node for that.
package main

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"os"

	"github.com/spf13/pflag"
	"k8s.io/apiserver/pkg/server"
	"sigs.k8s.io/metrics-server/cmd/metrics-server/app/options"
)

type withMemory struct{ next http.RoundTripper }

func (t withMemory) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	const name = "\nnode_memory_working_set_bytes "
	text = bytes.Replace(text, []byte(name+"0 "), []byte(name+"1048576 "), 1)
	response.Body = io.NopCloser(bytes.NewReader(text))
	return response, nil
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	settings, flags := options.NewOptions(), pflag.NewFlagSet("metrics-server", pflag.ExitOnError)
	for _, group := range settings.Flags().FlagSets {
		flags.AddFlagSet(group)
	}
	must(flags.Parse(os.Args[1:]))
	for _, err := range settings.Validate() {
		must(err)
	}
	config, err := settings.ServerConfig()
	must(err)
	config.Kubelet.Client.Wrap(func(next http.RoundTripper) http.RoundTripper { return withMemory{next} })
	metrics, err := config.Complete()
	must(err)
	must(metrics.RunUntil(server.SetupSignalHandler()))
}
