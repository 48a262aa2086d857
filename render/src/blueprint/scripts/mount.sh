#!/bin/sh
# Mounts the volume that Nova has tagged $1 at /var/lib/$1, with what is there already.
set -eu
folder=/var/lib/$1
# Device names come in no fixed order. The start of the volume's id is the disk's serial number.
serial=$(cloud-init query ds.meta_data.devices | python3 -c '
import json, sys
print(next(it["serial"][:20] for it in json.load(sys.stdin) if sys.argv[1] in it.get("tags", [])))' "$1")
udevadm settle
device=$(find /dev/disk/by-id -name "*$serial*" ! -name '*-part*' | head -n 1)
test -b "$device"
blkid "$device" || mkfs.ext4 -q -L "$1" "$device"
mkdir -p "$folder"
staging=$(mktemp -d)
mount "$device" "$staging"
# kubeadm wants etcd's folder empty.
rmdir "$staging/lost+found"
cp -a "$folder/." "$staging"
umount "$staging"
echo "LABEL=$1 $folder ext4 defaults 0 2" >>/etc/fstab
mount "$device" "$folder"
