"""The log of a process that follows the cloud."""

import contextlib
import re
import time
from collections.abc import Iterator


class Journal:
    def __init__(self) -> None:
        self._problems: dict[str, str] = {}

    def note(self, subject: str, text: str) -> None:
        print(time.strftime("%H:%M:%S"), subject, text, flush=True)

    @contextlib.contextmanager
    def attempt(self, subject: str) -> Iterator[None]:
        """Contain any failure, so that the rest goes on. One that repeats is logged once."""
        try:
            yield
        except Exception as error:
            problem = re.sub(r" at 0x\w+|changes-since=\S+", "", f"{type(error).__name__}: {error}")
            if self._problems.get(subject) != problem:
                self.note(subject, f"is not done: {problem[:400]}")
            self._problems[subject] = problem
        else:
            self._problems.pop(subject, None)
