# shellcheck shell=sh disable=SC2154
# Takes etcd out of its image, and runs it as a service. It then needs neither a kubelet nor containerd.
set -eu
systemctl disable --now kubelet
test -n "$etcd" || etcd=$(kubeadm config images list --kubernetes-version "$(kubeadm version -o short)" \
  ${repository:+--image-repository "$repository"} | grep /etcd:)
ctr -n k8s.io images list -q | grep -qxF "$etcd" || crictl pull "$etcd" ||
  ctr -n k8s.io images pull --hosts-dir /etc/containerd/certs.d "$etcd" >/dev/null
mkdir -p /run/etcd-image
ctr -n k8s.io images mount "$etcd" /run/etcd-image
cp /run/etcd-image/usr/local/bin/etcd* /usr/local/bin
ctr -n k8s.io images unmount --rm /run/etcd-image
export etcd
if test -f /run/capo-rs-restore.sh; then
  sh -eu /run/capo-rs-restore.sh
  rm /run/capo-rs-restore.sh
fi
systemctl daemon-reload
systemctl enable --now etcd
