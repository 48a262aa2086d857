"""Builds the container images that a booted cluster pulls, under their published names."""

import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from lablib.boot import layout
from lablib.boot.images import Store
from lablib.install import debian, pins, steps
from lablib.install.golang import Go
from lablib.tasks import tool

MODULE = layout.SOURCES / "programs"
GO_PACKAGES = {
    "flanneld": "./flanneld",
    "install-conf": "github.com/flannel-io/flannel/cmd/install_conf",
    "flannel-cni": "./flannel-cni",
    "cloud-controller-manager": "./cloud-controller-manager",
    "kube-vip": "./kube-vip",
    "coredns": "./coredns",
    "etcd": "go.etcd.io/etcd/server/v3",
}
# Go modules by their folders. The others need other versions of the libraries than the first.
MODULES = {
    MODULE: GO_PACKAGES,
    layout.SOURCES / "metrics-server": {"metrics-server": "."},
    layout.SOURCES / "etcdutl": {"etcdutl": "go.etcd.io/etcd/etcdutl/v3"},
}
# The base of every image, and the programs of the lab's own network.
TOOLS = ("busybox", "dnsmasq-base", "haproxy", "iptables", "nftables", "tinyproxy-bin")
DISTROLESS = ("libc6", "libgcc-s1", "ca-certificates")
CERTIFICATES = "etc/ssl/certs/ca-certificates.crt"
# For each image, its programs and where the published image has them.
IMAGES = {
    "registry.k8s.io/etcd": {"etcd": "/usr/local/bin/etcd", "etcdutl": "/usr/local/bin/etcdutl"},
    "registry.k8s.io/coredns/coredns": {"coredns": "/coredns"},
    "ghcr.io/flannel-io/flannel": {
        "flanneld": "/opt/bin/flanneld",
        "install-conf": "/opt/bin/install-conf",
    },
    "ghcr.io/flannel-io/flannel-cni-plugin": {"flannel-cni": "/flannel"},
    "ghcr.io/kube-vip/kube-vip": {"kube-vip": "/kube-vip"},
    "registry.k8s.io/metrics-server/metrics-server": {"metrics-server": "/metrics-server"},
    "registry.k8s.io/provider-os/openstack-cloud-controller-manager": {
        "cloud-controller-manager": "/bin/openstack-cloud-controller-manager"
    },
}
KUBERNETES = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy")


def install_programs() -> None:
    for module, packages in MODULES.items():
        step = "boot-programs" if module == MODULE else module.name
        steps.once(step, [*packages, *steps.contents(module)], partial(_build, module, packages))


def install_tools() -> None:
    steps.once("boot-tools", [pins.DEBIAN, *TOOLS], _unpack_tools)


def install_distroless() -> None:
    def unpack() -> None:
        debian.bootstrap(layout.DISTROLESS, "extract", DISTROLESS)
        (layout.DISTROLESS / CERTIFICATES).parent.mkdir(parents=True, exist_ok=True)
        authorities = sorted(layout.DISTROLESS.glob("usr/share/ca-certificates/mozilla/*"))
        (layout.DISTROLESS / CERTIFICATES).write_bytes(b"".join(map(Path.read_bytes, authorities)))
        for folder in ("bin", "sbin", "usr/bin", "usr/sbin"):  # the real one has no shell either
            shutil.rmtree(layout.DISTROLESS / folder, ignore_errors=True)

    steps.once("distroless", [pins.DEBIAN, *DISTROLESS], unpack)


def install(kubernetes: Mapping[str, Path]) -> None:
    inputs = [pins.DEBIAN, *kubernetes, *steps.contents(*MODULES, Path(__file__))]
    steps.once("container-images", inputs, partial(_write, kubernetes))


def _build(module: Path, packages: Mapping[str, str]) -> None:
    work = layout.CACHE / "work"
    shutil.copytree(module, work, dirs_exist_ok=True)
    Go(work).build({layout.PROGRAMS / name: package for name, package in packages.items()})
    shutil.rmtree(work)


def _unpack_tools() -> None:
    root = layout.TOOLS
    debian.bootstrap(root, "extract", TOOLS)
    for suffix in ("", "-save", "-restore"):
        for family in ("iptables", "ip6tables"):
            (root / "usr/sbin" / f"{family}{suffix}").symlink_to("xtables-nft-multi")
    tool("busybox", ["chroot", root, "/bin/busybox", "--install", "-s", "/bin"])


def _write(kubernetes: Mapping[str, Path]) -> None:
    shutil.rmtree(layout.REGISTRY, ignore_errors=True)
    store = Store(layout.REGISTRY)
    store.add("registry.k8s.io/pause", [store.base()], Entrypoint=["sleep", "2147483647"])
    for name in (f"{layout.REGISTRY_HOST}/busybox", "docker.io/library/busybox"):
        store.add(name, [store.base()], Cmd=["sh"])
    for name, programs in IMAGES.items():
        store.add_programs(name, {p: layout.PROGRAMS / n for n, p in programs.items()})
    for version, folder in kubernetes.items():
        for name in KUBERNETES:
            program = {f"/usr/local/bin/{name}": folder / name}
            store.add_programs(f"registry.k8s.io/{name}:v{version}", program)
