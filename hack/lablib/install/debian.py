"""Makes Debian roots with mmdebstrap."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from lablib.install import pins
from lablib.tasks import tool

LEFT_OUT = ("doc", "info", "locale", "man")


def bootstrap(root: Path, variant: str, packages: Sequence[str]) -> None:
    """The variant `extract` only unpacks the packages and their dependencies."""
    shutil.rmtree(root, ignore_errors=True)
    root.parent.mkdir(parents=True, exist_ok=True)
    options = [
        f"--variant={variant}",
        f"--include={','.join(packages)}",
        "--dpkgopt=force-unsafe-io",
    ]
    # A mirror's snapshot may be older than its Release file allows.
    options.append('--aptopt=Acquire::Check-Valid-Until "false"')
    mirror = os.environ.get("OPENSTACK_LAB_DEBIAN_MIRROR", "").split()
    # In a mount namespace, so that even a killed run leaves nothing mounted.
    argv = ["unshare", "--mount", "mmdebstrap", *options, pins.DEBIAN, str(root), *mirror]
    tool(f"Debian's {packages[0]} and more", argv)
    for name in LEFT_OUT:
        shutil.rmtree(root / "usr/share" / name, ignore_errors=True)
