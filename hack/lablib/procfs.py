"""What Linux tells about a process."""

import contextlib
import re
from pathlib import Path

PROC = Path("/proc")
# Positions in /proc/PID/stat, counted from after the program's name.
STATE, SESSION, START_TIME = 0, 3, 19


def _stat(pid: int) -> list[str] | None:
    try:
        return (PROC / str(pid) / "stat").read_text().rpartition(")")[2].split() or None
    except OSError:
        return None


def identity(pid: int) -> str | None:
    """Tells a live process from every other that had or will have its PID."""
    stat = _stat(pid)
    if stat is None or (stat[STATE] == "Z" and not _has_other_threads(pid)):
        return None
    boot = (PROC / "sys/kernel/random/boot_id").read_text().strip()
    return f"{stat[START_TIME]} {boot}"


def _has_other_threads(pid: int) -> bool:
    """A killed process keeps its ports until its last thread is gone."""
    try:
        return len(list((PROC / str(pid) / "task").iterdir())) > 1
    except OSError:
        return False


def session_memory_mib(leader: int) -> int:
    """The proportional set size of a process and its workers."""
    kib = 0
    for entry in PROC.glob("[0-9]*"):
        stat = _stat(int(entry.name))
        if stat and int(stat[SESSION]) == leader:
            with contextlib.suppress(OSError):
                sizes = re.findall(r"(?m)^Pss: +(\d+)", (entry / "smaps_rollup").read_text())
                kib += sum(map(int, sizes))
    return kib // 1024
