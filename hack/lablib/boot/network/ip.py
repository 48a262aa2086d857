"""Runs ip and nft in a network namespace of the lab."""

import json
import subprocess

from lablib.boot import layout
from lablib.console import LabError
from lablib.documents import Document
from lablib.tasks import Argv


def tap_name(port_id: str) -> str:
    return f"tap{port_id[:11]}"


def bridge_name(network_id: str) -> str:
    return f"br{network_id[:11]}"


def inside(namespace: str, argv: Argv) -> Argv:
    return ["nsenter", f"--net=/run/netns/{namespace}", *argv]


def run(namespace: str, argv: Argv, text: str = "") -> str:
    done = subprocess.run(inside(namespace, argv), input=text, capture_output=True, text=True)
    if done.returncode:
        raise LabError(f"in {namespace}, {argv[-3:]}: {done.stderr}{text}")
    return done.stdout


def ip(namespace: str, *lines: str) -> None:
    if lines:
        run(namespace, ["ip", "-batch", "-"], "\n".join(lines))


def links(namespace: str) -> dict[str, Document]:
    """By name, with their addresses."""
    found = json.loads(run(namespace, ["ip", "-json", "address"]))
    return {link["ifname"]: link for link in found}


def nft(namespace: str, rules: str) -> None:
    """Replaces every rule at once."""
    run(namespace, [*layout.tool("nft"), "-f", "-"], f"flush ruleset\n{rules}\n")
