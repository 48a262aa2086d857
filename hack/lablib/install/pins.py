"""Pinned versions. The others are in requirements*.txt and gotools/go.mod."""

import re

from lablib import paths

GO_MODULE = paths.SOURCES / "gotools"
REQUIREMENTS = (paths.SOURCES / "requirements.txt", paths.SOURCES / "requirements-lint.txt")
REQUIREMENTS_PYTHON = (3, 11)

# From PyPI.
UV = "uv==0.13.15"
RATTLER = "py-rattler==0.30.0"

# From conda-forge.
MYSQL = "mysql-server=8.4.2"
PROGRAMS = (
    "etcd=3.4.16",
    "kubernetes-client=1.34.3",
    "kubernetes-server=1.34.3",
    "shellcheck=0.11.0",
)
TERRAFORM = ("opentofu=1.11.5", "terraform-provider-openstack=1.31.0")
MANUAL = ("lychee=0.23.0", "mdbook=0.5.2")
S3 = "seaweedfs=4.18"
PYTHON = "python=3.11.17"
GO = "go-nocgo=1.26.3"

# The suite of the booted lab's packages. A mirror keeps only one version of each.
DEBIAN = "bookworm"


def _from_go_mod(name: str) -> str:
    text = (GO_MODULE / "go.mod").read_text()
    return str(re.findall(rf"(?m)^\s*{re.escape(name)} (\S+)", text)[0])


CAPI_MODULE = "sigs.k8s.io/cluster-api"
CAPI_VERSION = _from_go_mod(CAPI_MODULE)
OLDEST_GO = _from_go_mod("go")
