"""Installs conda-forge packages, with micromamba if the user has it and else with py-rattler."""

import shutil
import threading
from collections.abc import Sequence
from pathlib import Path

from lablib import paths
from lablib.install import pins, steps
from lablib.tasks import tool

DOWNLOADS = paths.DOWNLOADS / "conda"

_downloads_in_use = threading.Lock()


def install(prefix: Path, specs: Sequence[str]) -> None:
    with _downloads_in_use:
        steps.once(prefix.name, specs, lambda: _create(prefix, specs))


def _create(prefix: Path, specs: Sequence[str]) -> None:
    shutil.rmtree(prefix, ignore_errors=True)
    what = f"conda-forge's {', '.join(specs)}"
    if micromamba := shutil.which("micromamba"):
        options = ["--quiet", "--yes", "--override-channels", "--channel=conda-forge"]
        argv = [micromamba, "create", *options, f"--prefix={prefix}", *specs]
        tool(what, argv, {"MAMBA_ROOT_PREFIX": DOWNLOADS})
    else:
        python = steps.installer(pins.RATTLER) / "python"
        script = Path(__file__).with_name("with_rattler.py")
        tool(what, [python, "-P", script, prefix, DOWNLOADS / "rattler", *specs])
