"""Waiting for conditions, running tools, and doing jobs side by side."""

import contextlib
import fcntl
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from lablib.console import LabError, say

Argv = Sequence[str | Path]

POLL_SECONDS = 0.1
PROGRESS_SECONDS = 20

_abandoned = threading.Event()


class AbandonedError(Exception):
    """Ends a job because a job beside it failed."""


def wait_for(
    what: str, ready: Callable[[], bool], seconds: float = 300, *, patient: bool = False
) -> None:
    """Poll until `ready`. A patient wait, as in a clean-up, outlasts another job's failure."""
    began = reported = time.monotonic()
    while not ready():
        now = time.monotonic()
        if now - began > seconds:
            raise LabError(f"timed out waiting for {what}")
        if now - reported > PROGRESS_SECONDS:
            say(f"  waiting for {what} ({now - began:.0f} s)")
            reported = now
        if _abandoned.is_set() and not patient:
            raise AbandonedError
        time.sleep(POLL_SECONDS)


def together(*jobs: Callable[[], object]) -> None:
    """Run the jobs side by side. The first failure ends the others at their next wait."""
    with ThreadPoolExecutor(len(jobs)) as pool:
        try:
            for future in as_completed([pool.submit(job) for job in jobs]):
                if not isinstance(future.exception(), AbandonedError):
                    future.result()
        except BaseException:
            _abandoned.set()
            raise
    if _abandoned.is_set():
        raise AbandonedError


def tool(
    what: str,
    argv: Argv,
    env: Mapping[str, str | Path] | None = None,
    cwd: Path | None = None,
    seconds: float = 3600,
) -> str:
    """Run a program to its end, in the user's environment plus `env`, and return its output."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        child = subprocess.Popen(
            argv,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            process_group=0,
        )
        try:
            wait_for(what, lambda: child.poll() is not None, seconds)
        finally:
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)
        output.seek(0)
        errors.seek(0)
        if child.returncode:
            raise LabError(f"{what} failed:\n{(output.read() + errors.read())[-4000:]}")
        return output.read()


@contextlib.contextmanager
def locked(directory: Path) -> Iterator[None]:
    """Keep other lab commands out of a directory, which need not exist."""
    directory.parent.mkdir(parents=True, exist_ok=True)
    with directory.with_name(f"{directory.name}.lock").open("w") as handle:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"waiting for another lab command that uses {directory}")
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
