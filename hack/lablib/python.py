"""How the lab runs its own modules with the Python that has the pinned packages."""

from pathlib import Path

from lablib import paths

ENV = {
    "OPENSTACK_LAB_CACHE": str(paths.CACHE),
    "PYTHONPATH": str(paths.SOURCES.parent),
    "PYTHONPYCACHEPREFIX": str(paths.CACHE / "pyc"),
    "PYTHONUNBUFFERED": "1",
}


def module(name: str, *args: str | Path) -> list[str | Path]:
    return [paths.PYTHON, "-P", "-m", f"lablib.{name}", *args]
