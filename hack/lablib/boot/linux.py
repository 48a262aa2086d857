"""The system calls for namespaces, which Python 3.11 lacks."""

import ctypes
import os
import platform
from pathlib import Path

NEW_MOUNTS, NEW_CGROUP, NEW_UTS, NEW_IPC = 0x20000, 0x2000000, 0x4000000, 0x8000000
NEW_USER, NEW_PID, NEW_NETWORK = 0x10000000, 0x20000000, 0x40000000
READ_ONLY, REMOUNT, BIND, RECURSIVE, PRIVATE, SHARED = 1, 0x20, 0x1000, 0x4000, 0x40000, 0x100000

_DETACH = 2
_SET_PARENT_DEATH_SIGNAL = 1
_PIVOT_ROOT = {"x86_64": 155, "aarch64": 41}
_libc = ctypes.CDLL(None, use_errno=True)


def _call(name: str, *args: int | str | Path) -> None:
    encoded = [arg if isinstance(arg, int) else os.fsencode(arg) for arg in args]
    if getattr(_libc, name)(*encoded):
        number = ctypes.get_errno()
        raise OSError(number, f"{name}{args}: {os.strerror(number)}")


def unshare(kinds: int) -> None:
    _call("unshare", kinds)


def join(namespace: Path) -> None:
    with namespace.open() as handle:
        _call("setns", handle.fileno(), 0)


def mount(
    source: str | Path, target: str | Path, kind: str = "", flags: int = 0, options: str = ""
) -> None:
    _call("mount", source, target, kind, flags, options)


def make_root(folder: str) -> None:
    """The old root is then out of reach."""
    os.chdir(folder)
    _call("syscall", _PIVOT_ROOT[platform.machine()], ".", ".")
    _call("umount2", ".", _DETACH)
    os.chdir("/")


def end_with_parent(signal: int) -> None:
    _call("prctl", _SET_PARENT_DEATH_SIGNAL, signal, 0, 0, 0)
