#!/bin/sh
# clusterctl with the lab's configuration. A later --config overrides it.
# Go sends all but loopback requests to the proxy, and port 0 refuses them.
export HTTP_PROXY=http://127.0.0.1:0 HTTPS_PROXY=http://127.0.0.1:0
# The two ranges are the floating IPs of a booted lab, and lead nowhere else.
export NO_PROXY=127.0.0.1,198.51.100.0/24,203.0.113.0/24
export GOPROXY=off CLUSTERCTL_DISABLE_VERSIONCHECK=true
config="${OPENSTACK_LAB_STATE:?evaluate the output of hack/lab env first}/clusterctl.yaml"
if [ -f "$config" ]; then
    set -- --config "$config" "$@"
fi
exec "$(dirname "$0")/../capi/bin/clusterctl" "$@"
