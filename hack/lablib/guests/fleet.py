"""Keeps the guests and their workload clusters in step with Nova's servers."""

import dataclasses
import json

import yaml

from lablib.guests import kubelet, userdata
from lablib.guests.boot import Boots
from lablib.guests.kubelet import Guest
from lablib.guests.nova import Server
from lablib.guests.userdata import Init, Join
from lablib.guests.workload import Workload
from lablib.journal import Journal
from lablib.state import State


class Fleet:
    def __init__(self, state: State, journal: Journal) -> None:
        self._state = state
        self._journal = journal
        self._boots = Boots(state)
        self._file = state.root / "guests.json"
        self._saved = self._file.read_text() if self._file.exists() else "{}"
        saved = json.loads(self._saved)
        self._guests = {item["server_id"]: Guest(**item) for item in saved.get("guests", [])}
        self._workloads = {
            name: Workload(state, name, endpoint)
            for name, endpoint in saved.get("workloads", {}).items()
        }
        self._plans: dict[str, Init | Join | None] = {}

    def follow(self, servers: dict[str, Server]) -> None:
        # Deletions go first, because they free endpoints.
        in_use = {guest.workload for guest in self._guests.values() if guest.server_id in servers}
        for workload in list(self._workloads.values()):
            with self._journal.attempt(workload.name):
                if workload.name in in_use:
                    workload.keep_running()
                else:
                    self._destroy(workload)
        for guest in [guest for guest in self._guests.values() if guest.server_id not in servers]:
            with self._journal.attempt(guest.name):
                self._report(guest, up=False)
                del self._guests[guest.server_id]
        self._plans = {key: plan for key, plan in self._plans.items() if key in servers}
        for server in servers.values():
            with self._journal.attempt(f"{server.name} ({server.id})"):
                if server.active and server.id not in self._guests:
                    self._boot(server)
                if server.id in self._guests:
                    self._report(self._guests[server.id], up=server.active)
        self._save()

    def _save(self) -> None:
        text = json.dumps(
            {
                "guests": [dataclasses.asdict(guest) for guest in self._guests.values()],
                "workloads": {name: each.endpoint for name, each in self._workloads.items()},
            }
        )
        if text != self._saved:
            draft = self._file.with_suffix(".new")  # renamed into place, to survive a kill
            draft.write_text(text)
            draft.replace(self._file)
            self._saved = text

    def _plan(self, server: Server) -> Init | Join | None:
        if server.id not in self._plans:
            self._plans[server.id] = None  # so that user data that raises is read only once
            self._plans[server.id] = userdata.parse(server.user_data)
        return self._plans[server.id]

    def _at(self, endpoint: str) -> Workload | None:
        return next((each for each in self._workloads.values() if each.endpoint == endpoint), None)

    def _boot(self, server: Server) -> None:
        plan = self._plan(server)
        if not self._boots.has_ended(server, is_first=isinstance(plan, Init)):
            return
        match plan:
            case Init() as init:
                self._init(server, init)
            case Join() as join:
                workload = self._at(join.endpoint)
                if not workload:
                    raise LookupError(f"no cluster is at {join.endpoint}")
                workload.check_token(join.token)
                # A join does not tell the version, and Cluster API accepts an empty one.
                guest = Guest(server.id, server.name, workload.name, join.control_plane)
                self._guests[server.id] = guest
                self._save()

    def _init(self, server: Server, init: Init) -> None:
        workload = self._at(init.endpoint)
        if workload and not workload.has_authority_of(init):
            raise LookupError(f"another cluster still has servers and is at {init.endpoint}")
        if not workload:
            workload = Workload(self._state, f"workload-{server.id[:8]}", init.endpoint)
            workload.write_certificates(init)
            self._workloads[workload.name] = workload
            self._journal.note(workload.name, f"serves {init.endpoint}")
        version = str(init.configuration.get("kubernetesVersion", ""))
        configuration = yaml.safe_dump(init.configuration)
        guest = Guest(server.id, server.name, workload.name, True, version, configuration)
        self._guests[server.id] = guest
        self._save()
        workload.keep_running()

    def _report(self, guest: Guest, up: bool) -> None:
        if guest.reported_up == up:
            return
        workload = self._workloads[guest.workload]
        if up:
            kubelet.report_up(workload, guest, self._state.settings.ports["kubelet"])
        else:
            kubelet.report_down(workload, guest)
        guest.reported_up = up
        self._journal.note(guest.name, "up" if up else "down")

    def _destroy(self, workload: Workload) -> None:
        workload.destroy()
        del self._workloads[workload.name]
        self._guests = {
            key: guest for key, guest in self._guests.items() if guest.workload != workload.name
        }
        self._save()
        self._journal.note(workload.name, "is gone with its last server")
