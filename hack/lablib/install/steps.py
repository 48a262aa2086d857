"""Install steps, which run again only when their inputs change."""

import hashlib
import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from lablib import paths
from lablib.console import say
from lablib.tasks import tool

_one_installer_at_a_time = threading.Lock()


def _stamp(name: str) -> Path:
    return paths.CACHE / f"{name}.done"


def forget(name: str) -> None:
    _stamp(name).unlink(missing_ok=True)


def once(name: str, inputs: Iterable[str], step: Callable[[], object]) -> None:
    # The cache's path counts as an input, because installed programs hold it.
    digest = hashlib.sha256("\0".join([str(paths.CACHE), *inputs]).encode()).hexdigest()
    stamp = _stamp(name)
    if stamp.exists() and stamp.read_text() == digest:
        return
    forget(name)
    say(f"installing {name}")
    step()
    stamp.write_text(digest)
    say(f"installed {name}")


def contents(*sources: Path) -> list[str]:
    """The text of these files, and of the files in these folders, as a step's inputs."""
    files = (file for source in sources for file in [source, *sorted(source.rglob("*"))])
    return [file.read_text() for file in files if file.is_file()]


def installer(requirement: str) -> Path:
    """Put an installer from PyPI into a venv of its own, and return that venv's bin/."""
    name = requirement.partition("==")[0]
    venv = paths.CACHE / name

    def create() -> None:
        tool("python -m venv", [sys.executable, "-m", "venv", "--clear", venv])
        tool(f"pip install {name}", [venv / "bin" / "pip", "install", "-q", requirement])

    with _one_installer_at_a_time:
        once(name, [requirement, sys.version], create)
    return venv / "bin"
