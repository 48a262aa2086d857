# shellcheck shell=sh disable=SC2154
# Fills the folder $data of the member $name at $peer of $cluster, with the tools of the image $etcd.
umask 077
work=/var/lib/capo-rs-restore
mkdir -p "$work/agent" "$work/etcd"

# Only crictl has containerd's logins, and not every machine has crictl.
crictl pull "$image" || ctr -n k8s.io images pull --hosts-dir /etc/containerd/certs.d "$image" >/dev/null
ctr -n k8s.io images mount --rw "$image" "$work/agent"
ctr -n k8s.io images mount "$etcd" "$work/etcd"
mkdir -p "$work/agent/etc/ssl/certs"
cp -L /etc/resolv.conf /etc/hosts "$work/agent/etc"
cp -L /etc/ssl/certs/ca-certificates.crt "$work/agent/etc/ssl/certs" || true
printf %s "$settings" >"$work/agent/settings.json"
for attempt in 1 2 3 4 5; do
  chroot "$work/agent" /capo-rs agent fetch /settings.json >"$work/snapshot.db" && break
  test "$attempt" != 5
  sleep 10
done

tool=$work/etcd/usr/local/bin/etcdutl
test -x "$tool" || tool=$work/etcd/usr/local/bin/etcdctl
"$tool" snapshot restore "$work/snapshot.db" --data-dir "$data" --name "$name" --initial-cluster "$cluster" \
  --initial-advertise-peer-urls "$peer" --initial-cluster-token "$bump" --bump-revision "$bump" --mark-compacted

ctr -n k8s.io images unmount --rm "$work/agent"
ctr -n k8s.io images unmount --rm "$work/etcd"
rm -r "$work"
