#!/bin/sh
# Ends once one of the given members can read from a quorum.
cd /etc/kubernetes/pki || exit
command -v curl >/dev/null || exit 0
while true; do
  for endpoint; do
    curl --silent --fail --globoff --max-time 5 --noproxy '*' --cacert etcd/ca.crt --cert apiserver-etcd-client.crt \
      --key apiserver-etcd-client.key "$endpoint/health?exclude=NOSPACE" && exit
  done
  echo "capo-rs: waiting for etcd's quorum"
  sleep 2
done
