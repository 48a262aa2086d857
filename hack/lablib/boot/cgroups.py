"""The cgroups of the booted servers. They have no controllers: systemd only needs one to own."""

import hashlib
from pathlib import Path

from lablib.tasks import wait_for


def mount_point() -> Path | None:
    mounts = (line.split() for line in Path("/proc/self/mounts").read_text().splitlines())
    return next((Path(mount[1]) for mount in mounts if mount[2] == "cgroup2"), None)


def of_lab(state_root: Path) -> Path:
    name = f"openstack-lab-{hashlib.sha256(bytes(state_root)).hexdigest()[:8]}"
    return (mount_point() or Path("/sys/fs/cgroup")) / name


def remove(cgroup: Path) -> None:
    """Ends what is left inside, which only the lab can have put there."""
    if not cgroup.exists():
        return
    (cgroup / "cgroup.kill").write_text("1")
    events = cgroup / "cgroup.events"
    wait_for(f"the end of {cgroup.name}", lambda: "populated 0" in events.read_text(), patient=True)
    for procs in sorted(cgroup.rglob("cgroup.procs"), key=lambda path: -len(path.parts)):
        procs.parent.rmdir()
