"""The `network` process: main.py STATE READY_FILE."""

import itertools
import time
from collections import defaultdict
from pathlib import Path

from lablib.boot import layout
from lablib.boot.namespace import OUTSIDE, SWITCH
from lablib.boot.network import amphorae, database, firewall, routers
from lablib.boot.network.hosts import Host
from lablib.boot.network.ip import bridge_name, inside, ip, links, nft, run, tap_name
from lablib.boot.network.neutron import Neutron
from lablib.console import run_main
from lablib.journal import Journal
from lablib.processes import Command
from lablib.state import State

POLL_SECONDS = 0.5
# The switch filters both families.
SWITCH_SETTINGS = (
    "bridge/bridge-nf-call-iptables",
    "bridge/bridge-nf-call-ip6tables",
)


class Network:
    def __init__(self, state: State, journal: Journal) -> None:
        self._state, self._journal = state, journal
        self._zones: defaultdict[str, int] = defaultdict(itertools.count(1).__next__)
        self._rules = ""
        self._hosts: dict[str, Host] = {}
        self._proxies: dict[str, str] = {}

    def follow(self) -> None:
        with database.snapshot(self._state) as db:
            neutron = Neutron.read(db)
            balancers = {f"amphora-{k}": v for k, v in amphorae.read(db, neutron).items()}
        hosts = {f"router-{row['id']}": routers.router(neutron, row) for row in neutron.routers}
        hosts |= {name: amphora.host for name, amphora in balancers.items()}
        hosts[OUTSIDE] = routers.outside(neutron)
        self._remove_all_but(hosts)
        for name, host in hosts.items():
            if self._hosts.get(name) != host:
                with self._journal.attempt(f"the set-up of {name}"):
                    host.apply(name)
                    ip(OUTSIDE, "neighbour flush all")  # an address may have moved
                    self._hosts[name] = host
        # The filters come first, so that no port is ever open.
        if (rules := firewall.ruleset(neutron, self._zones)) != self._rules:
            nft(SWITCH, rules)
            self._rules = rules
        _connect(neutron)
        for name, amphora in balancers.items():
            if self._proxies.get(name) != amphora.haproxy and self._hosts.get(name) == amphora.host:
                self._reload(name, amphora.haproxy)

    def _haproxies(self, amphora: str) -> dict[str, int]:
        running = self._state.processes.running()
        return {name: pid for name, pid in running.items() if name.startswith(amphora)}

    def _remove_all_but(self, hosts: dict[str, Host]) -> None:
        for name in {path.name for path in Path("/run/netns").iterdir()} - {SWITCH, *hosts}:
            self._state.processes.stop(*self._haproxies(name))
            ip(OUTSIDE, f"netns delete {name}")
            self._hosts.pop(name, None)
            self._proxies.pop(name, None)

    def _reload(self, amphora: str, config: str) -> None:
        """The old processes finish their connections, as in a real amphora."""
        old, name = self._haproxies(amphora), f"{amphora}-{time.time_ns()}"
        if config:
            path = self._state.root / "run" / f"{name}.cfg"
            path.write_text(f"global\nmaxconn 1000\nnbthread 1\n{config}")
            takeover = ["-sf", *map(str, old.values())] if old else []
            argv = inside(amphora, [*layout.tool("haproxy"), "-db", "-f", path, *takeover])
            self._state.processes.spawn(name, Command(argv))
        else:
            self._state.processes.stop(*old)
        self._proxies[amphora] = config


def _connect(neutron: Neutron) -> None:
    """A bridge for each network, with the ports that exist."""
    present = links(SWITCH)
    bridges = set(map(bridge_name, neutron.networks))
    wanted = {tap_name(port.id): port.network_id for port in neutron.ports.values() if port.is_up}
    wanted |= {tap_name(network_id): network_id for network_id in neutron.external_subnets}
    lines = [
        f"link add {name} up type bridge mcast_snooping 0" for name in bridges - present.keys()
    ]
    for name, link in present.items():
        bridge = bridge_name(wanted[name]) if name in wanted else None
        if name.startswith("br") and name not in bridges:
            lines.append(f"link delete {name}")
        elif link.get("master") != bridge:
            lines.append(
                f"link set {name} up master {bridge}" if bridge else f"link set {name} nomaster"
            )
    ip(SWITCH, *lines)


def main(args: list[str]) -> None:
    root, ready = map(Path, args)
    journal = Journal()
    network = Network(State(root), journal)
    run(SWITCH, ["tee", *(f"/proc/sys/net/{each}" for each in SWITCH_SETTINGS)], "1")
    network.follow()  # a failure this early ends the process, and so `up`
    ready.touch()
    while True:
        time.sleep(POLL_SECONDS)
        with journal.attempt("a pass over the network"):
            network.follow()


if __name__ == "__main__":
    run_main(main)
