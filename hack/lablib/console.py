"""Progress and failure messages."""

import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path

STARTED = time.monotonic()


class LabError(Exception):
    """A failure that the user sees as a message, without a traceback."""


def say(text: str) -> None:
    sys.stderr.write(f"[{time.monotonic() - STARTED:5.1f}s] {text}\n")


def tail(log: Path) -> str:
    return "\n".join([*log.read_text(errors="replace").splitlines()[-25:], f"(from {log})"])


def run_main(main: Callable[[list[str]], None]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that clean-up code runs
    try:
        main(sys.argv[1:])
    except LabError as error:
        sys.exit(f"lab: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
