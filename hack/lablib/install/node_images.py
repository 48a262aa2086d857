"""Builds the Glance images of the booted lab: a Debian root in a tar file, for each version."""

import shutil
import tarfile
from functools import partial
from pathlib import Path

from lablib.boot import layout
from lablib.install import debian, pins, steps
from lablib.tasks import tool

ROOT = layout.CACHE / "node"
FILES = layout.SOURCES / "node"
PACKAGES = (
    "systemd",
    "cloud-init",
    "conntrack",
    "containerd",
    "containernetworking-plugins",
    "curl",
    "dbus",
    "iptables",
    "openssh-server",
    "sudo",
    "systemd-resolved",
    "systemd-sysv",
)
ENABLED = ("kubelet", "systemd-networkd")
MASKED = (
    "apt-daily.timer",
    "apt-daily-upgrade.timer",
    "console-getty.service",
    "systemd-modules-load.service",
    "systemd-journald-audit.socket",
    "sys-kernel-config.mount",
    "sys-kernel-debug.mount",
    "sys-kernel-tracing.mount",
)


def install_root() -> None:
    build = partial(debian.bootstrap, ROOT, "minbase", PACKAGES)
    steps.once("node-root", [pins.DEBIAN, *PACKAGES], build)


def install(version: str, kubernetes: Path) -> None:
    inputs = [pins.DEBIAN, *steps.contents(FILES, Path(__file__))]
    steps.once(f"node-image-{version}", inputs, partial(_write, version, kubernetes))


def _configure() -> None:
    shutil.copytree(FILES, ROOT, dirs_exist_ok=True)
    tool("systemctl", ["chroot", ROOT, "systemctl", "enable", *ENABLED])
    tool("systemctl", ["chroot", ROOT, "systemctl", "mask", *MASKED])
    shutil.copytree(ROOT / "usr/lib/cni", ROOT / "opt/cni/bin", dirs_exist_ok=True)
    (ROOT / "etc/machine-id").write_text("")  # each server makes its own
    (ROOT / "etc/hostname").write_text("localhost\n")
    (ROOT / "etc/hosts").write_text("127.0.0.1 localhost\n::1 localhost\n")
    (ROOT / "etc/resolv.conf").unlink(missing_ok=True)
    (ROOT / "etc/resolv.conf").symlink_to("../run/systemd/resolve/stub-resolv.conf")


def _write(version: str, kubernetes: Path) -> None:
    _configure()
    with tarfile.open(layout.node_image(version), "w") as archive:
        archive.add(ROOT, ".", filter=_mapped)
        for name in ("kubeadm", "kubelet"):
            archive.add((kubernetes / name).resolve(), f"./usr/bin/{name}", filter=_mapped)


def _mapped(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    if entry.name.startswith("./dev/"):
        return None
    entry.uid += layout.FIRST_ID
    entry.gid += layout.FIRST_ID
    return entry
