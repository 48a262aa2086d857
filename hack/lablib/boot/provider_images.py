"""`hack/lab images`: puts the provider's image and Cluster API's in the lab's registry."""

import json
import re
import tempfile
from pathlib import Path

from lablib import paths
from lablib.boot import layout
from lablib.boot.images import Store
from lablib.boot.registry import own_store
from lablib.console import LabError, run_main, say
from lablib.install.capi import WEBHOOK_HOST_VARIABLE
from lablib.providers import UPSTREAM
from lablib.state import State
from lablib.tasks import locked, tool

CHECKOUT = paths.SOURCES.parents[1]
IMAGE = "localhost/capo-rs"  # hack/release's default
# No registry can be reached, so Debian's packages of the same libraries stand in for this.
BASE = "gcr.io/distroless/cc-debian12:nonroot"


def add_provider(store: Store, binary: Path) -> None:
    """Follows the Dockerfile's last stage."""
    stage = "FROM " + (CHECKOUT / "Dockerfile").read_text().rpartition("\nFROM ")[2]
    layers, config = [], {}
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "image")
        tool("hack/image-root", [CHECKOUT / "hack/image-root", binary, built])
        for line in stage.splitlines():
            match line.split(maxsplit=1):
                case ["FROM", base] if base == BASE:
                    layers.append(store.layer({".": layout.DISTROLESS}))
                case ["COPY", "--from=build /image/ /"]:
                    layers.append(store.layer({".": built}))
                case ["USER", user]:
                    config["User"] = user
                case ["ENTRYPOINT" | "CMD" as key, words]:
                    config[key.capitalize()] = json.loads(words)
                case _:
                    raise LabError(f"cannot follow the Dockerfile's line {line!r}")
    store.add(IMAGE, layers, **config)


def add_cluster_api(store: Store) -> None:
    for provider in UPSTREAM:
        (image,) = re.findall(r"(?m)^ +image: (\S+)$", provider.components.read_text())
        settings = {"User": "65532", "Env": [f"{WEBHOOK_HOST_VARIABLE}=0.0.0.0"]}
        store.add_programs(image, {"/manager": provider.binary}, **settings)


def main(args: list[str]) -> None:
    state = State(paths.STATE)
    with locked(state.root):
        state.require_up()
        if not state.settings.boot:
            raise LabError("only a lab with --boot has a registry")
        add_provider(own_store(state.root), Path(args[0]))
        add_cluster_api(own_store(state.root))
    say(f"the registry has {IMAGE}, under any tag")


if __name__ == "__main__":
    run_main(main)
