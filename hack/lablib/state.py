"""A state directory."""

import dataclasses
import json
import shutil
from pathlib import Path

from lablib.boot import cgroups
from lablib.boot.namespace import HOLDER
from lablib.console import LabError
from lablib.processes import Processes
from lablib.settings import Settings
from lablib.tasks import locked


class State:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.processes = Processes(root)
        self.clouds = root / "clouds.yaml"
        self.seeded = root / "seeded"  # the first `up` reached its end
        self.ready = root / "run" / "ready"  # so did the latest, and no `down` followed
        # The second cluster has its own lock, so that its slow commands hold up no others.
        self.second_lock = root.with_name(f"{root.name}-second")
        self._marker = root / ".openstack-lab"  # guards `wipe` against a mistyped path
        self._settings = root / "settings.json"

    @property
    def settings(self) -> Settings:
        """What the state was created with, or else would be."""
        if not self._settings.exists():
            return Settings.from_environment()
        return Settings(**json.loads(self._settings.read_text()))

    def create(self, settings: Settings) -> None:
        if self.root.exists() and any(self.root.iterdir()):
            raise LabError(f"{self.root} is not empty")
        self.root.mkdir(parents=True, exist_ok=True)
        self.root.chmod(0o700)
        self._marker.touch()
        for name in ("etc", "log", "pids"):
            (self.root / name).mkdir()
        self._settings.write_text(json.dumps(dataclasses.asdict(settings), indent=1))

    def clear_runtime_files(self) -> None:
        for name in ("run", "tmp"):
            shutil.rmtree(self.root / name, ignore_errors=True)
            (self.root / name).mkdir()

    def is_up(self) -> bool:
        running = self.processes.running()
        return self.ready.exists() and (HOLDER in running if self.settings.boot else bool(running))

    def require_up(self) -> None:
        if not self.is_up():
            raise LabError("not up; run 'hack/lab up'")

    def shut_down(self) -> None:
        self.ready.unlink(missing_ok=True)
        with locked(self.second_lock):
            self.processes.stop_all()
        cgroups.remove(cgroups.of_lab(self.root))

    def wipe(self) -> None:
        if self._marker.exists():
            shutil.rmtree(self.root)
