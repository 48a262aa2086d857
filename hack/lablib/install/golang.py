"""Builds Go programs, with the user's Go if it is new enough."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from lablib import paths
from lablib.console import say
from lablib.install import conda, pins
from lablib.tasks import tool

MODULES = paths.DOWNLOADS / "go"


def numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


class Go:
    def __init__(self, module: Path) -> None:
        """The build cache is inside `module`, and so goes when that is removed."""
        self._module = module
        self._env: dict[str, str | Path] = {
            "CGO_ENABLED": "0",
            "GOCACHE": module / ".cache",
            "GOFLAGS": "-modcacherw",  # so that `rm -r` can remove the cache
            "GOMODCACHE": MODULES,
            "GOROOT": "",
            "GOTOOLCHAIN": "local",
            "GOWORK": "off",
        }
        self._go = self._find()

    def _find(self) -> Path:
        if go := shutil.which("go"):
            version = tool("go env", [go, "env", "GOVERSION"], self._env, cwd=paths.CACHE)
            if numbers(version) >= numbers(pins.OLDEST_GO):
                return Path(go)
        prefix = paths.CACHE / "go"
        conda.install(prefix, [pins.GO])
        return prefix / "bin" / "go"

    def run(self, what: str, *args: str | Path) -> str:
        return tool(what, [self._go, *args], self._env, self._module)

    def build(self, packages: Mapping[Path, str], stamps: str = "") -> None:
        flags = ["-trimpath", "-buildvcs=false", "-gcflags=all=-dwarf=false"]
        for number, (binary, package) in enumerate(packages.items(), 1):
            say(f"building {binary.name} ({number} of {len(packages)}; the first takes minutes)")
            what = f"the build of {binary.name}"
            self.run(what, "build", *flags, f"-ldflags=-s {stamps}", "-o", binary, package)
