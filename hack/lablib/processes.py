"""The named processes of a state directory, which outlive the command that starts them."""

import contextlib
import http.client
import json
import os
import re
import signal
import ssl
import subprocess
import urllib.error
import urllib.request
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from lablib import paths, procfs
from lablib.console import LabError, tail
from lablib.tasks import Argv, wait_for

STARTERS = r"guests|network|nova-compute\d+"  # these start processes themselves


@dataclass(frozen=True)
class Command:
    argv: Argv
    env: Mapping[str, str | Path] = field(default_factory=dict)
    ready_url: str | None = None
    ready_ca: Path | None = None
    ready_file: Path | None = None

    def is_ready(self) -> bool:
        if self.ready_file:
            return Path(self.ready_file).exists()
        return self.ready_url is None or _answers(self.ready_url, self.ready_ca)


def _answers(url: str, ca: Path | None) -> bool:
    tls = ssl.create_default_context(cafile=ca) if ca else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
    )
    try:
        opener.open(url, timeout=30).close()
    except urllib.error.HTTPError as error:
        return error.code == http.client.MULTIPLE_CHOICES  # OpenStack's list of API versions
    except (OSError, http.client.HTTPException):
        return False
    return True


class Processes:
    def __init__(self, root: Path) -> None:
        self._root = root

    def log(self, name: str) -> Path:
        return self._root / "log" / f"{name}.log"

    def _record(self, name: str) -> Path:
        return self._root / "pids" / name

    def _saved(self, name: str) -> Path:
        return self._root / "run" / f"{name}.command"

    def pid(self, name: str) -> int | None:
        """The recorded PID, if that is still the process that the lab started."""
        try:
            pid, identity = self._record(name).read_text().strip().split(" ", 1)
        except (FileNotFoundError, ValueError):
            return None
        return int(pid) if procfs.identity(int(pid)) == identity else None

    def _recorded(self) -> list[str]:
        return sorted(record.name for record in self._root.glob("pids/*"))

    def running(self) -> dict[str, int]:
        return {name: pid for name in self._recorded() if (pid := self.pid(name))}

    def daemons(self) -> list[str]:
        """The names that should be running."""
        return sorted(saved.stem for saved in self._root.glob("run/*.command"))

    def dead(self) -> list[str]:
        return [name for name in self.daemons() if not self.pid(name)]

    def command(self, name: str) -> Command:
        return Command(**json.loads(self._saved(name).read_text()))

    def spawn(self, name: str, command: Command) -> subprocess.Popen[bytes]:
        # Built from nothing, so that no proxy or real cloud's settings leak in.
        env: dict[str, str | Path] = {
            "PATH": f"{paths.VENV}/bin:/usr/bin:/bin",
            "HOME": self._root,
            "TMPDIR": self._root / "tmp",
            "XDG_CACHE_HOME": self._root / "tmp",
            "LANG": "C.UTF-8",
            **command.env,
        }
        with self.log(name).open("ab") as log:
            try:
                child = subprocess.Popen(
                    command.argv,
                    cwd=self._root,
                    env=env,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            except OSError as error:
                raise LabError(f"cannot start {name}: {error}") from None
        self._record(name).write_text(f"{child.pid} {procfs.identity(child.pid)}\n")
        return child

    def start(self, name: str, command: Command) -> None:
        """Start a daemon, and save its command for `hack/lab start`."""
        self._saved(name).write_text(json.dumps(asdict(command), default=str))
        if command.ready_file:
            Path(command.ready_file).unlink(missing_ok=True)
        self.spawn(name, command)

    def revive(self, name: str) -> None:
        if not self.pid(name):
            self.start(name, self.command(name))
        self.wait_ready(name)

    def wait_ready(self, name: str, ready: Callable[[], bool] | None = None) -> None:
        is_ready = ready or self.command(name).is_ready

        def alive_and_ready() -> bool:
            if not self.pid(name):
                raise LabError(f"{name} exited:\n{tail(self.log(name))}")
            return is_ready()

        wait_for(name, alive_and_ready)

    def run_to_end(self, name: str, command: Command) -> None:
        child = self.spawn(name, command)
        wait_for(name, lambda: child.poll() is not None, seconds=900)
        self._record(name).unlink()
        if child.returncode:
            raise LabError(f"{name} failed:\n{tail(self.log(name))}")

    def stop(self, *names: str, how: signal.Signals = signal.SIGKILL) -> None:
        for pid in filter(None, map(self.pid, names)):
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, how)
        wait_for(
            f"the end of {', '.join(names)}",
            lambda: not any(map(self.pid, names)),
            seconds=60,
            patient=True,
        )
        for name in names:
            self._record(name).unlink(missing_ok=True)

    def forget(self, name: str) -> None:
        self.stop(name)
        self._saved(name).unlink(missing_ok=True)

    def stop_all(self) -> None:
        """Kill everything but the databases, which hold the state and so shut down cleanly."""
        starters = [name for name in self._recorded() if re.fullmatch(STARTERS, name)]
        self.stop(*starters)  # first, or what they start meanwhile would stay
        databases = [name for name in self._recorded() if name.endswith(("mysql", "etcd"))]
        self.stop(*(name for name in self._recorded() if name not in databases))
        self.stop(*databases, how=signal.SIGTERM)
