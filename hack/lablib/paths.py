"""Where the lab's sources, cache and state are."""

import os
from pathlib import Path

SOURCES = Path(__file__).resolve().parent
CONF = SOURCES / "conf"

_BASE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "openstack-lab"
CACHE = Path(os.environ.get("OPENSTACK_LAB_CACHE") or _BASE / "cache").resolve()
STATE = Path(os.environ.get("OPENSTACK_LAB_STATE") or _BASE / "state").resolve()

DOWNLOADS = CACHE / "downloads"
VENV = CACHE / "venv"
PYTHON = VENV / "bin" / "python"
SCHEMAS = CACHE / "schemas"
USER_BIN = CACHE / "bin"

PROGRAMS = CACHE / "programs"
TERRAFORM = CACHE / "terraform"
MANUAL = CACHE / "manual"
S3 = CACHE / "seaweedfs"
ETCD = PROGRAMS / "bin" / "etcd"
KUBECTL = PROGRAMS / "bin" / "kubectl"
KUBE_APISERVER = PROGRAMS / "bin" / "kube-apiserver"
KUBE_CONTROLLER_MANAGER = PROGRAMS / "bin" / "kube-controller-manager"
OWN_MYSQLD = os.environ.get("OPENSTACK_LAB_MYSQLD")
MYSQLD = Path(OWN_MYSQLD).absolute() if OWN_MYSQLD else PROGRAMS / "bin" / "mysqld"

CAPI_BIN = CACHE / "capi" / "bin"
CAPI_REPOSITORIES = CACHE / "capi" / "repositories"
CLUSTERCTL = USER_BIN / "clusterctl"
