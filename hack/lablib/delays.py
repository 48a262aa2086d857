"""`hack/lab delays`: makes the lab as slow as a real cloud. Each use reads the setting anew."""

import json
import time
from pathlib import Path

from lablib import paths
from lablib.console import LabError

NAMES = ("load-balancer", "change", "server", "volume", "boot")
FILE = "delays.json"


def write(settings: list[str]) -> None:
    pairs = [setting.partition("=") for setting in settings]
    if not all(name in NAMES and value.isdecimal() for name, _, value in pairs):
        raise LabError(f"a delay is NAME=SECONDS, and the names are {', '.join(NAMES)}")
    file = paths.STATE / FILE
    draft = file.with_suffix(".new")  # renamed into place, since the services may be reading
    draft.write_text(json.dumps({name: int(value) for name, _, value in pairs}))
    draft.replace(file)


def seconds(name: str, state: Path = paths.STATE) -> int:
    file = state / FILE
    return int(json.loads(file.read_text()).get(name, 0)) if file.exists() else 0


def wait(name: str) -> None:
    time.sleep(seconds(name))
