"""The network and mount namespaces that hold a booted lab. They have no route out."""

import os
import socket
from pathlib import Path

from lablib.boot import layout, linux
from lablib.processes import Command, Processes
from lablib.tasks import tool

HOLDER = "namespace"
# Named network namespaces. Whatever changes one goes by its name, and so cannot reach the host's.
OUTSIDE = "lab-outside"  # the lab's own
SWITCH = "lab-switch"  # the bridges'


def create(processes: Processes) -> None:
    """Moves this process, which has one thread, into new namespaces."""
    linux.unshare(linux.NEW_NETWORK | linux.NEW_MOUNTS)
    linux.mount("none", "/", flags=linux.RECURSIVE | linux.PRIVATE)
    linux.mount("tmpfs", "/run", "tmpfs")  # where `ip netns` keeps its names
    hosts = Path("/run/hosts")
    hosts.write_text(
        f"127.0.0.1 localhost {socket.gethostname()}\n{layout.OUTSIDE} {layout.REGISTRY_HOST}\n"
    )
    linux.mount(hosts, "/etc/hosts", flags=linux.BIND)
    resolver = Path("/run/resolv.conf")
    resolver.write_text(f"nameserver {layout.OUTSIDE}\n")
    linux.mount(resolver, "/etc/resolv.conf", flags=linux.BIND)
    for line in (
        "link set lo up",
        f"address add {layout.OUTSIDE}/32 dev lo",
        f"address add {layout.OUTSIDE_IPV6}/128 dev lo",
        f"netns attach {OUTSIDE} {os.getpid()}",
        f"netns add {SWITCH}",
    ):
        tool("ip", ["ip", *line.split()])
    processes.spawn(HOLDER, Command(["sleep", "infinity"]))


def join(processes: Processes) -> None:
    """Moves this process, which has one thread, into the namespaces if there are any."""
    if pid := processes.pid(HOLDER):
        here = Path.cwd()
        for kind in ("net", "mnt"):
            linux.join(Path(f"/proc/{pid}/ns/{kind}"))
        os.chdir(here)
