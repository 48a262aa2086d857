"""The `guests` process: main.py STATE READY_FILE."""

import time
from pathlib import Path

from lablib.console import run_main
from lablib.guests.fleet import Fleet
from lablib.guests.nova import Nova
from lablib.journal import Journal
from lablib.state import State

POLL_SECONDS = 1


def main(args: list[str]) -> None:
    root, ready = map(Path, args)
    state, journal = State(root), Journal()
    nova, fleet = Nova(state), Fleet(state, journal)
    while True:
        with journal.attempt("the poll of Nova"):
            fleet.follow(nova.servers())
            ready.touch()
        time.sleep(POLL_SECONDS)


if __name__ == "__main__":
    run_main(main)
