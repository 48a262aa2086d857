"""The files, addresses and ids of the booted lab."""

import os
from pathlib import Path

from lablib import paths

SOURCES = paths.SOURCES / "boot"
CACHE = paths.CACHE / "boot"
PROGRAMS = CACHE / "programs"
TOOLS = CACHE / "tools"  # a Debian root with no more than the programs that `tool` runs
DISTROLESS = CACHE / "distroless"  # and one with only what the provider needs
REGISTRY = CACHE / "registry"

# The lab's own addresses, which are all that lies beyond the external network.
OUTSIDE = "192.0.2.1"
OUTSIDE_IPV6 = "2001:db8::1"
EXTERNAL_IPV6_RANGE = "2001:db8:0:1::/64"
EXTERNAL_RANGES = ("198.51.100.0/24", "203.0.113.0/24")
REGISTRY_HOST = "registry.lab.test"
DESIGNATE_DOMAIN = "dns.lab.test"  # names below it are asked of Designate
PROXY_PORT = 3128

# The ids of a server's user namespace, on the host.
FIRST_ID, IDS = 100_000, 65_536

VERSIONS = (os.environ.get("OPENSTACK_LAB_KUBERNETES") or "1.33.4,1.34.3").split(",")


def node_image(version: str) -> Path:
    return CACHE / f"node-v{version}.tar"


def tool(name: str) -> list[str | Path]:
    """Runs a program with Debian's own libraries, so that the host need not install it."""
    folders = [*TOOLS.glob("lib/*-linux-gnu"), *TOOLS.glob("usr/lib/*-linux-gnu")]
    (loader,) = folders[0].glob("ld-linux*")
    (program,) = TOOLS.glob(f"usr/*bin/{name}")
    return [loader, "--library-path", ":".join(map(str, folders)), program]
