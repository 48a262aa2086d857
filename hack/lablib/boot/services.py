"""Starts what the booted lab runs in place of the played guests."""

import os
from pathlib import Path

from lablib import python
from lablib.boot import layout
from lablib.boot.registry import own_store
from lablib.console import LabError, say
from lablib.install.container_images import IMAGES
from lablib.processes import Command
from lablib.state import State

# Each names a real program, built by hand, that takes the place of a stand-in.
REAL_PROGRAMS = {
    "OPENSTACK_LAB_CLOUD_CONTROLLER_MANAGER": "cloud-controller-manager",
    "OPENSTACK_LAB_KUBE_VIP": "kube-vip",
}


def start(state: State) -> None:
    processes, ready = state.processes, state.root / "run" / "network.ready"
    _add_real_programs(state)
    registry = python.module("boot.registry", state.root)
    processes.start("registry", Command(registry, python.ENV))
    names = [
        f"--host-record={layout.REGISTRY_HOST},{layout.OUTSIDE}",
        f"--server=/{layout.DESIGNATE_DOMAIN}/127.0.0.1#{state.settings.ports['dns']}",
    ]
    addresses = (layout.OUTSIDE, layout.OUTSIDE_IPV6)
    alone = ["--no-daemon", "--conf-file=/dev/null", "--no-resolv", "--no-hosts", "--local=/#/"]
    listen = ["--bind-interfaces", *(f"--listen-address={each}" for each in addresses)]
    processes.start("dns", Command([*layout.tool("dnsmasq"), *alone, *listen, *names]))
    config = state.root / "etc" / "proxy.cfg"
    listening = "".join(f"Listen {each}\n" for each in addresses)
    config.write_text(f"{listening}Port {layout.PROXY_PORT}\nLogLevel Connect\n")
    processes.start("proxy", Command([*layout.tool("tinyproxy"), "-d", "-c", config]))
    network = python.module("boot.network.main", state.root, ready)
    processes.start("network", Command(network, python.ENV, ready_file=ready))
    processes.wait_ready("network")


def _add_real_programs(state: State) -> None:
    for variable, program in REAL_PROGRAMS.items():
        if binary := os.environ.get(variable):
            if not os.access(binary, os.X_OK):
                raise LabError(f"{variable}: {binary} is not an executable file")
            (image,) = (name for name, programs in IMAGES.items() if program in programs)
            own_store(state.root).add_programs(image, {IMAGES[image][program]: Path(binary)})
            say(f"{image} holds {binary}")
