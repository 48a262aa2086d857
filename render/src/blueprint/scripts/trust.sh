#!/bin/sh
# Adds the blueprint's CAs to those of the system.
set -eu
if command -v update-ca-trust >/dev/null; then
  cp /etc/capo-rs/trusted/*.crt /etc/pki/ca-trust/source/anchors
  update-ca-trust
else
  mkdir -p /usr/local/share/ca-certificates
  cp /etc/capo-rs/trusted/*.crt /usr/local/share/ca-certificates
  update-ca-certificates
fi
