"""`hack/lab deploy`."""

import os
import shlex
from pathlib import Path

import yaml

from lablib import paths
from lablib.console import LabError, run_main, say
from lablib.documents import Document
from lablib.management import clusterctl
from lablib.management.capo import Capo
from lablib.management.cluster import Cluster
from lablib.management.layout import Layout
from lablib.providers import CAPO
from lablib.state import State
from lablib.tasks import locked


def provider_entry(config: Path) -> Document:
    try:
        entries: list[Document] = yaml.safe_load(config.read_text())["providers"]
        (entry,) = (e for e in entries if (e["name"], e["type"]) == (CAPO.name, CAPO.type))
        components = Path(entry["url"].removeprefix("file://"))
    except OSError as error:
        raise LabError(f"{config}: {error.strerror}") from None
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError):
        raise LabError(f"{config} must list one {CAPO.type} named {CAPO.name}") from None
    if not components.is_absolute() or not components.is_file():
        raise LabError(f"{entry['url']} is not the absolute path of a local file")
    return entry


def deploy(layout: Layout, config: Path, binary: Path) -> None:
    entry = provider_entry(config)
    if not binary.is_file() or not os.access(binary, os.X_OK):
        raise LabError(f"{binary} is not an executable file")
    try:
        more_args = shlex.split(os.environ.get("CAPO_LAB_ARGS", ""))
    except ValueError as error:
        raise LabError(f"CAPO_LAB_ARGS: {error}") from None
    say(f"deploying {entry['url']}")
    clusterctl.write_config(layout, [entry])
    Capo(Cluster(layout)).deploy(binary, more_args)
    log = layout.state.processes.log(layout.name(CAPO.process))
    say(f"the provider is ready; its log is {log}")


def main(args: list[str]) -> None:
    config, binary = map(Path, args)
    state = State(paths.STATE)
    with locked(state.root):
        state.require_up()
        deploy(Layout(state), config, binary)


if __name__ == "__main__":
    run_main(main)
