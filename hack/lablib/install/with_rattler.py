"""with_rattler.py PREFIX DOWNLOADS SPEC...: runs in the venv that holds py-rattler."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def create(prefix: Path, downloads: Path, specs: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)


if __name__ == "__main__":
    asyncio.run(create(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
    os._exit(0)  # rattler's threads can crash an interpreter that is shutting down
