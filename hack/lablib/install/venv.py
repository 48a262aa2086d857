"""Installs the Python packages: the OpenStack services and the linters."""

import sys
from pathlib import Path

from lablib import paths
from lablib.install import conda, pins, steps
from lablib.tasks import tool


def install() -> None:
    inputs = [requirements.read_text() for requirements in pins.REQUIREMENTS]
    # The venv links to an interpreter, which the user may have removed since.
    if not paths.PYTHON.exists():
        steps.forget("python-packages")
    steps.once("python-packages", inputs, _create)


def _interpreter() -> Path:
    if sys.version_info[:2] == pins.REQUIREMENTS_PYTHON:
        return Path(sys.executable).resolve()
    prefix = paths.CACHE / "python"
    conda.install(prefix, [pins.PYTHON])
    return prefix / "bin" / "python"


def _create() -> None:
    uv = steps.installer(pins.UV) / "uv"
    env = {"UV_CACHE_DIR": str(paths.DOWNLOADS / "uv"), "UV_PYTHON_DOWNLOADS": "never"}
    tool("uv venv", [uv, "venv", "--clear", "--python", _interpreter(), paths.VENV], env)
    sync: list[str | Path] = [uv, "pip", "sync", "--python", paths.PYTHON, *pins.REQUIREMENTS]
    tool("the Python packages", sync, env)
