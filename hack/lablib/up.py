"""`hack/lab up`, once the cache is complete."""

import socket
from collections.abc import Iterable
from functools import partial

from lablib import controlplane, paths, python
from lablib.boot import namespace, services
from lablib.cloud.services import Services
from lablib.console import LabError, run_main, say
from lablib.management import capi, clusterctl
from lablib.management.capo import Capo
from lablib.management.cluster import Cluster
from lablib.management.layout import Layout
from lablib.processes import Command
from lablib.settings import Settings
from lablib.state import State
from lablib.tasks import locked, together


def check_ports(ports: Iterable[int]) -> None:
    for port in ports:
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind(("127.0.0.1", port))
            except OSError as error:
                raise LabError(f"port {port}: {error.strerror}; set OPENSTACK_LAB_PORT") from None


def start_management(layout: Layout, new: bool) -> None:
    cluster = Cluster(layout)
    if new:
        cluster.create()
    cluster.start()
    say("Kubernetes is up")
    if new:
        clusterctl.write_config(layout)
        capi.install(cluster)
    capi.run(cluster)
    say("Cluster API is up")


def start_cloud(state: State, new: bool) -> None:
    Services(state, new).start()
    if state.settings.boot:
        services.start(state)
    else:
        start_guests(state)


def start_guests(state: State) -> None:
    settings, processes = state.settings, state.processes
    addresses = settings.address("guests-etcd"), settings.address("guests-etcd-peer")
    processes.start("guests-etcd", controlplane.etcd(state.root / "guests-etcd", *addresses))
    processes.wait_ready("guests-etcd")
    ready = state.root / "run" / "guests.ready"
    argv = python.module("guests.main", state.root, ready)
    env = {
        **python.ENV,
        "PYTHONWARNINGS": "ignore:Parsed a serial number",  # Cluster API's CAs have serial 0
    }
    processes.start("guests", Command(argv, env, ready_file=ready))
    processes.wait_ready("guests")


def start(state: State, fresh: bool, boot: bool) -> None:
    settings = Settings.from_environment(boot)
    new = fresh or not state.seeded.exists()
    if not new and state.settings != settings:
        raise LabError("the state was seeded with other settings; use 'up --fresh'")
    state.shut_down()
    if not boot:
        check_ports(settings.ports.values())
    if new:
        state.wipe()
        state.create(settings)
    state.clear_runtime_files()
    try:
        if boot:
            namespace.create(state.processes)
        together(partial(start_cloud, state, new), partial(start_management, Layout(state), new))
        capo = Capo(Cluster(Layout(state)))
        if capo.is_deployed():
            capo.run()
        for name in state.processes.dead():
            state.processes.wait_ready(name)  # fails, with the end of its log
    except BaseException:
        state.shut_down()
        raise
    state.seeded.touch()
    state.ready.touch()


def revive(state: State, names: list[str]) -> None:
    if names:
        say(f"starting {', '.join(names)}")
        together(*(partial(state.processes.revive, name) for name in names))


def main(args: list[str]) -> None:
    state, fresh, boot = State(paths.STATE), "--fresh" in args, "--boot" in args
    with locked(state.root):
        if not fresh and state.seeded.exists() and state.settings.boot != boot:
            how = "without" if boot else "with"
            raise LabError(f"the state was seeded {how} --boot; add --fresh to drop it")
        if fresh or not state.is_up():
            start(state, fresh, boot)
        else:
            namespace.join(state.processes)
            with locked(state.second_lock):
                revive(state, state.processes.dead())
    say("up; next:  " + ("hack/lab exec bash" if boot else 'eval "$(hack/lab env)"'))


if __name__ == "__main__":
    run_main(main)
