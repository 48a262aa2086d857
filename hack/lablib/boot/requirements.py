"""What the booted lab needs of its host."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from lablib.boot import cgroups, layout
from lablib.console import LabError

PROGRAMS = {"mmdebstrap": "mmdebstrap", "ip": "iproute2", "nsenter": "util-linux"}
# The lab loads no module, so each is loaded or built in already.
MODULES = (
    "bridge",
    "br_netfilter",
    "nf_conntrack",
    "nf_nat",
    "nf_tables",
    "overlay",
    "veth",
    "vxlan",
)


def _has_module(name: str) -> bool:
    if Path("/sys/module", name).exists():
        return True
    if not Path("/proc/modules").exists():
        return True  # a kernel without modules lists only some of what is built in
    built_in = Path("/lib/modules", os.uname().release, "modules.builtin")
    return built_in.exists() and f"/{name}.ko" in built_in.read_text()


def _missing() -> list[str]:
    missing = [f"{name} (package {of})" for name, of in PROGRAMS.items() if not shutil.which(name)]
    missing += [f"the kernel module {name}" for name in MODULES if not _has_module(name)]
    if os.geteuid() != 0:
        missing.append("root")
    elif subprocess.run(["unshare", "--user", "--net", "true"], capture_output=True).returncode:
        missing.append("user and network namespaces")
    if not cgroups.mount_point():
        missing.append("a mounted cgroup2 file system")
    return missing


def check() -> None:
    if not all(re.fullmatch(r"1\.\d+\.\d+", version) for version in layout.VERSIONS):
        raise LabError("OPENSTACK_LAB_KUBERNETES is a comma-separated list such as 1.33.4,1.34.3")
    if missing := _missing():
        raise LabError(f"--boot needs {'; '.join(missing)}")
