# shellcheck shell=sh disable=SC2034
# kubeadm knows the member's name, its address and its image. It writes this manifest again.
config=/run/kubeadm/kubeadm.yaml
manifest=/etc/kubernetes/manifests/etcd.yaml
kubeadm config images pull --config "$config"
kubeadm init phase etcd local --config "$config"
value() { sed -n "s|^ *-\{0,1\} *$1||p" "$manifest" | head -n 1; }
name=$(value --name=)
peer=$(value --initial-advertise-peer-urls=)
cluster=$name=$peer
data=$(value --data-dir=)
etcd=$(value 'image: ')
rm "$manifest"
