"""`hack/lab delays`: makes the lab as slow as a real cloud. Each use reads the setting anew."""

import json
import time

from lablib import paths
from lablib.console import LabError

NAMES = ("load-balancer", "change", "server", "volume", "boot")
FILE = paths.STATE / "delays.json"


def write(settings: list[str]) -> None:
    pairs = [setting.partition("=") for setting in settings]
    if not all(name in NAMES and value.isdecimal() for name, _, value in pairs):
        raise LabError(f"a delay is NAME=SECONDS, and the names are {', '.join(NAMES)}")
    draft = FILE.with_suffix(".new")  # renamed into place, since the services may be reading
    draft.write_text(json.dumps({name: int(value) for name, _, value in pairs}))
    draft.replace(FILE)


def seconds(name: str) -> int:
    return int(json.loads(FILE.read_text()).get(name, 0)) if FILE.exists() else 0


def wait(name: str) -> None:
    time.sleep(seconds(name))
