#!/bin/sh
# Adds the logins to containerd's own file, since in containerd 1 an imported one would replace its whole plugin.
set -eu
config=/etc/containerd/config.toml
plugin=io.containerd.grpc.v1.cri
test -f "$config" || echo 'version = 2' >"$config"
if grep -Eq '^version *= *[3-9]' "$config"; then
  plugin=io.containerd.cri.v1.images
fi
chmod 600 "$config"
sed "/^\[/s/io.containerd.grpc.v1.cri/$plugin/" /etc/capo-rs/registry-logins.toml >>"$config"
