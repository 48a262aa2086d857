"""Installs and runs Cluster API's core and kubeadm providers."""

from functools import partial

from lablib import paths
from lablib.install import pins
from lablib.management import clusterctl, managers
from lablib.management.cluster import Cluster
from lablib.providers import UPSTREAM
from lablib.tasks import together

# Outside a Pod, controller-runtime cannot find the namespace for its lease.
ARGS = ("--leader-elect=false", "--diagnostics-address=0")


def install(cluster: Cluster) -> None:
    cluster.kubectl("apply", "-f", paths.CONF / "cert-manager-crds.yaml")
    flags = [f"{provider.flag}:{pins.CAPI_VERSION}" for provider in UPSTREAM]
    clusterctl.init(cluster, *flags)
    cluster.restart_controller_manager()


def run(cluster: Cluster) -> None:
    together(*(partial(managers.run, cluster, each, each.binary, ARGS) for each in UPSTREAM))
