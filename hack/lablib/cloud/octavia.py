"""`hack/lab octavia`: another Octavia API on the same database, with other settings."""

import os
from pathlib import Path

from lablib import paths
from lablib.cloud import commands
from lablib.console import LabError, run_main
from lablib.state import State


def main(args: list[str]) -> None:
    port, settings = args[0], Path(args[1])
    if not port.isdecimal() or not settings.is_file():
        raise LabError("octavia takes a port, and a file with settings for octavia.conf")
    state = State(paths.STATE)
    state.require_up()
    command = commands.api(state, "octavia", int(port))
    argv = [*command.argv, "--config-file", settings.absolute()]
    os.chdir(state.root)
    env = {key: str(value) for key, value in command.env.items()} | {"OPENSTACK_LAB_OVN": "1"}
    os.execve(argv[0], list(map(str, argv)), env)


if __name__ == "__main__":
    run_main(main)
