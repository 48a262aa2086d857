"""A booted server's files and its power switch."""

import contextlib
import os
import signal
from pathlib import Path

from lablib import python
from lablib.boot import cgroups
from lablib.console import LabError
from lablib.processes import Command
from lablib.state import State
from lablib.tasks import wait_for

POWER_BUTTON = signal.SIGRTMIN + 4  # to systemd


class Server:
    def __init__(self, state: State, server_id: str) -> None:
        self._state, self._id = state, server_id
        self._process = f"server-{server_id}"
        self.folder = state.root / "servers" / server_id
        self.root = self.folder / "root"
        self.config_drive = self.folder / "config-drive"
        self.interfaces = self.folder / "interfaces.json"
        self.pid_file = self.folder / "init.pid"
        self.console = state.processes.log(self._process)
        self.cgroup = cgroups.of_lab(state.root) / server_id

    def is_running(self) -> bool:
        return self._state.processes.pid(self._process) is not None

    def init_pid(self) -> int:
        if not self.is_running():
            raise LabError(f"server {self._id} is not running")
        return int(self.pid_file.read_text())

    def start(self) -> None:
        self.stop()
        argv = python.module("boot.launch", self._state.root, self._id)
        self._state.processes.spawn(self._process, Command(argv, python.ENV))
        self._state.processes.wait_ready(self._process, self.pid_file.exists)

    def stop(self, grace_seconds: float = 0) -> None:
        if grace_seconds:
            with contextlib.suppress(LabError, ProcessLookupError):
                os.kill(self.init_pid(), POWER_BUTTON)
                wait_for("a shutdown", lambda: not self.is_running(), grace_seconds)
        self._state.processes.stop(self._process)
        cgroups.remove(self.cgroup)
        self.pid_file.unlink(missing_ok=True)

    def freeze(self, frozen: bool) -> None:
        Path(self.cgroup, "cgroup.freeze").write_text(str(int(frozen)))
