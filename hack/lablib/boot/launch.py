"""launch.py STATE SERVER_ID: runs a server's systemd in namespaces, and prints its console.

The user namespace is what keeps a kubelet from changing the host's kernel settings.
"""

import contextlib
import json
import os
import select
import signal
import socket
import sys
import traceback
import tty
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from lablib.boot import cgroups, layout, linux
from lablib.boot.namespace import SWITCH
from lablib.boot.network.ip import ip, tap_name
from lablib.boot.servers import Server
from lablib.console import LabError, run_main
from lablib.state import State

NAMESPACES = (
    linux.NEW_USER
    | linux.NEW_MOUNTS
    | linux.NEW_PID
    | linux.NEW_NETWORK
    | linux.NEW_UTS
    | linux.NEW_IPC
    | linux.NEW_CGROUP
)
DEVICES = {name: f"/dev/{name}" for name in ("null", "zero", "full", "random", "urandom", "tty")}
LINKS = {"ptmx": "pts/ptmx", "fd": "/proc/self/fd"}
REBOOTED = 128 + signal.SIGHUP  # how the kernel ends the init of a namespace that reboots


def fork(job: Callable[[], int]) -> int:
    if pid := os.fork():
        return pid
    code = 1
    try:
        code = job()
    except BaseException:
        traceback.print_exc()
    os._exit(code)


def wait(pid: int) -> int:
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    return 128 - code if code < 0 else code


def become_init(console: str) -> NoReturn:
    """Paths are relative to the server's folder, since the mapped ids cannot reach that."""
    linux.end_with_parent(signal.SIGKILL)
    linux.mount("root", "root", flags=linux.BIND)
    linux.mount("config-drive", "root/config-drive", flags=linux.BIND)
    linux.mount("proc", "root/proc", "proc")
    # In two steps, or no privileged container could mount its own.
    linux.mount("sysfs", "root/sys", "sysfs")
    linux.mount("none", "root/sys", flags=linux.REMOUNT | linux.BIND | linux.READ_ONLY)
    linux.mount("cgroup2", "root/sys/fs/cgroup", "cgroup2")
    linux.mount("tmpfs", "root/run", "tmpfs", options="mode=755")
    linux.mount("tmpfs", "root/dev", "tmpfs", options="mode=755")
    for name, source in {**DEVICES, "kmsg": "/dev/null", "console": console}.items():
        Path("root/dev", name).touch()
        linux.mount(source, f"root/dev/{name}", flags=linux.BIND)
    os.mkdir("root/dev/pts")
    linux.mount("devpts", "root/dev/pts", "devpts", options="newinstance,ptmxmode=666,gid=5")
    for name, target in LINKS.items():
        os.symlink(target, f"root/dev/{name}")
    linux.make_root("root")
    linux.mount("none", "/", flags=linux.RECURSIVE | linux.SHARED)
    socket.sethostname("localhost")
    os.execve("/sbin/init", ["/sbin/init"], {"container": "openstack-lab", "TERM": "dumb"})


def hold_namespaces(server: Server, console: str, parent: socket.socket) -> int:
    (server.cgroup / "cgroup.procs").write_text("0")
    os.chdir(server.folder)
    linux.unshare(NAMESPACES)
    parent.send(b"made")
    if not parent.recv(16):
        return 1
    os.setgroups([])
    os.setresgid(0, 0, 0)
    os.setresuid(0, 0, 0)
    linux.end_with_parent(signal.SIGKILL)
    init = fork(lambda: become_init(console))
    parent.send(str(init).encode())
    return wait(init)


def plug(server: Server, pid: int) -> None:
    """The `network` process connects the other ends."""
    for number, interface in enumerate(json.loads(server.interfaces.read_text())):
        tap, mac, mtu = tap_name(interface["id"]), interface["mac"], interface["mtu"]
        with contextlib.suppress(LabError):  # the kernel takes its time over the last boot's
            ip(SWITCH, f"link delete {tap}")
        peer = f"peer name eth{number} address {mac} mtu {mtu} netns {pid}"
        ip(SWITCH, f"link add {tap} mtu {mtu} type veth {peer}")


def boot(server: Server, screen: int, console: str) -> int:
    cgroups.remove(server.cgroup)
    server.cgroup.mkdir(parents=True)
    for path in (
        server.cgroup,
        server.cgroup / "cgroup.procs",
        server.cgroup / "cgroup.subtree_control",
        console,
    ):
        os.chown(path, layout.FIRST_ID, layout.FIRST_ID)
    child, parent = socket.socketpair()
    holder = fork(lambda: hold_namespaces(server, console, parent))
    parent.close()
    child.recv(16)
    for name in ("uid_map", "gid_map"):
        Path(f"/proc/{holder}/{name}").write_text(f"0 {layout.FIRST_ID} {layout.IDS}")
    plug(server, holder)
    child.send(b"go")
    server.pid_file.write_text(str(int(child.recv(16))))
    while screen in select.select([screen, child.fileno()], [], [])[0]:
        sys.stdout.buffer.write(os.read(screen, 65536))
    return wait(holder)


def main(args: list[str]) -> None:
    server = Server(State(Path(args[0])), args[1])
    screen, console = os.openpty()
    tty.setraw(console)
    while boot(server, screen, os.ttyname(console)) == REBOOTED:
        pass


if __name__ == "__main__":
    run_main(main)
