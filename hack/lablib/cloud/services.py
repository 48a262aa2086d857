"""Starts the OpenStack services, each after what it needs, and seeds a new cloud."""

import shutil

from lablib import paths
from lablib.cloud import commands, config
from lablib.console import say
from lablib.settings import OPTIONAL_SERVICES
from lablib.state import State

# What runs beside each optional API, and the RPC topic that shows a worker to be listening.
WORKERS: dict[str, dict[str, str | None]] = {
    "cinder": {"cinder-scheduler": None, "cinder-volume": None},
    "designate": {
        "designate-central": "designate.central",
        "designate-worker": "designate.worker",
        "designate-mdns": None,
        "designate-producer": None,
    },
    "octavia": {"octavia-worker": "octavia.octavia_provisioning_v2"},
    "swift": {},
}


class Services:
    def __init__(self, state: State, new: bool) -> None:
        self._state = state
        self._processes = state.processes
        self._settings = state.settings
        self._new = new

    def start(self) -> None:
        if self._new:
            config.create_stores(self._state)
            shutil.copytree(paths.SCHEMAS, self._state.root / "mysql")
        config.write(self._state)
        self._processes.start("mysql", commands.mysqld(self._state))
        self._processes.wait_ready("mysql")
        self._start_apis("keystone", "placement", "neutron")
        self._wait_apis("keystone")
        self._start_apis("glance")
        if self._new:
            self._seed("identity")
        say("OpenStack: identity is up")
        self._wait_apis("placement")
        self._start_nova()
        optional = list(filter(self._settings.has, OPTIONAL_SERVICES))
        for project in optional:
            if project == "octavia":
                self._wait_apis("neutron")
            self._start_apis(project)
            self._start_workers(*WORKERS[project])
        self._wait_apis("neutron", "nova", "glance", *optional)
        self._wait_workers(optional)
        say("OpenStack: the APIs answer")
        if self._new:
            self._seed_cloud()
        self._seed("ready")
        say("OpenStack is up")

    def _start_apis(self, *projects: str) -> None:
        for project in projects:
            self._processes.start(f"{project}-api", commands.api(self._state, project))

    def _wait_apis(self, *projects: str) -> None:
        for project in projects:
            self._processes.wait_ready(f"{project}-api")

    def _start_workers(self, *names: str) -> None:
        for name in names:
            self._processes.start(name, commands.script(self._state, name))

    def _start_nova(self) -> None:
        self._start_workers("nova-conductor")
        for host in self._settings.hosts:
            compute = commands.script(self._state, "nova-compute", conf=host)
            self._processes.start(f"nova-{host}", compute)
        self._start_workers("nova-scheduler")
        self._start_apis("nova")

    def _wait_workers(self, optional: list[str]) -> None:
        self._wait_rpc("nova-scheduler", "nova.scheduler")
        for count, host in enumerate(self._settings.hosts, 1):
            self._wait_rpc(f"nova-{host}", "nova.compute", count)
        for project in optional:
            for name, topic in WORKERS[project].items():
                if topic:
                    self._wait_rpc(name, topic)

    def _wait_rpc(self, name: str, topic: str, listeners: int = 1) -> None:
        sockets = self._state.root / "run" / "rpc" / topic
        self._processes.wait_ready(name, lambda: len(list(sockets.glob("*"))) >= listeners)

    def _seed(self, stage: str) -> None:
        self._processes.run_to_end("seed", commands.seed(self._state, stage))

    def _seed_cloud(self) -> None:
        if self._settings.has("designate"):
            update = ("pool", "update", "--file", "etc/pools.yaml")
            command = commands.script(self._state, "designate-manage", *update)
            self._processes.run_to_end("designate-pool", command)
        self._seed("cloud")
