#!/bin/sh
# Reserves a falling share of the machine's CPUs and memory for Kubernetes' daemons.
set -eu
mkdir -p /etc/kubernetes/patches
awk -v cpus="$(nproc)" '
  function part(total, from, to) { return total <= from ? 0 : (total < to ? total : to) - from }
  /^MemTotal:/ {
    g = $2 / 1048576
    memory = .25 * part(g, 0, 4) + .2 * part(g, 4, 8) + .1 * part(g, 8, 16) + .06 * part(g, 16, 128) + .02 * part(g, 128, g)
    cpu = 60 * part(cpus, 0, 1) + 10 * part(cpus, 1, 2) + 5 * part(cpus, 2, 4) + 2.5 * part(cpus, 4, cpus)
    printf "{\"kubeReserved\": {\"cpu\": \"%dm\", \"memory\": \"%dMi\"}}\n", cpu, memory * 1024
  }' /proc/meminfo >/etc/kubernetes/patches/kubeletconfiguration1+merge.json
