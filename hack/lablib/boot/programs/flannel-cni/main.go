// A stand-in for Flannel's CNI plugin. Like it, this turns flanneld's subnet.env into
// a configuration for the bridge plugin, and keeps that until the container is deleted.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

const saved = "/var/lib/cni/flannel"

type object = map[string]any

func bridgeConfig() ([]byte, error) {
	var own struct {
		Name, CNIVersion string
		Delegate         object
	}
	if err := json.NewDecoder(os.Stdin).Decode(&own); err != nil {
		return nil, err
	}
	text, err := os.ReadFile("/run/flannel/subnet.env")
	if err != nil {
		return nil, err
	}
	env := map[string]string{}
	for _, line := range strings.Fields(string(text)) {
		key, value, _ := strings.Cut(line, "=")
		env[key] = value
	}
	mtu, err := strconv.Atoi(env["FLANNEL_MTU"])
	if err != nil {
		return nil, err
	}
	var ranges [][]object
	var routes []object
	for _, family := range []string{"FLANNEL_", "FLANNEL_IPV6_"} {
		if subnet, err := netip.ParsePrefix(env[family+"SUBNET"]); err == nil {
			ranges = append(ranges, []object{{"subnet": subnet.Masked()}})
			routes = append(routes, object{"dst": env[family+"NETWORK"]})
		}
	}
	config := object{"type": "bridge", "isGateway": true, "mtu": mtu, "ipMasq": env["FLANNEL_IPMASQ"] != "true"}
	maps.Copy(config, own.Delegate)
	config["name"], config["cniVersion"] = own.Name, own.CNIVersion
	config["ipam"] = object{"type": "host-local", "ranges": ranges, "routes": routes}
	return json.Marshal(config)
}

func bridge(config []byte) error {
	plugin := exec.Command(filepath.Join(os.Getenv("CNI_PATH"), "bridge"))
	plugin.Stdin = bytes.NewReader(config)
	output, err := plugin.Output()
	if err != nil {
		return fmt.Errorf("bridge: %w: %s", err, output)
	}
	_, err = os.Stdout.Write(output)
	return err
}

func run() error {
	path := filepath.Join(saved, os.Getenv("CNI_CONTAINERID"))
	switch os.Getenv("CNI_COMMAND") {
	case "ADD":
		config, err := bridgeConfig()
		if err != nil {
			return err
		}
		return errors.Join(os.MkdirAll(saved, 0o700), os.WriteFile(path, config, 0o600), bridge(config))
	case "DEL":
		config, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return errors.Join(err, bridge(config), os.Remove(path))
	case "VERSION":
		fmt.Println(`{"cniVersion": "1.0.0", "supportedVersions": ["0.3.1", "0.4.0", "1.0.0"]}`)
	}
	return nil
}

func main() {
	if err := run(); err != nil {
		_ = json.NewEncoder(os.Stdout).Encode(object{"code": 999, "msg": err.Error()})
		os.Exit(1)
	}
}
