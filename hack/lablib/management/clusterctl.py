"""The lab's clusterctl configuration, and clusterctl against a management cluster."""

from collections.abc import Sequence
from pathlib import Path

from lablib import paths
from lablib.documents import Document, write_yaml
from lablib.management.cluster import TIMEOUT_SECONDS, Cluster
from lablib.management.layout import Layout
from lablib.providers import UPSTREAM
from lablib.tasks import tool


def write_config(layout: Layout, more_providers: Sequence[Document] = ()) -> None:
    upstream = [
        {"name": provider.name, "type": provider.type, "url": str(provider.components)}
        for provider in UPSTREAM
    ]
    config = {
        "providers": [*upstream, *more_providers],
        "cert-manager": {"externallyProvisioned": True},  # or clusterctl downloads it
        "overridesFolder": str(layout.state.root / "overrides"),  # not the user's own
        "CLUSTER_TOPOLOGY": "true",
        "EXP_KUBEADM_BOOTSTRAP_FORMAT_IGNITION": "true",
    }
    write_yaml(layout.clusterctl_config, config)


def init(cluster: Cluster, *flags: str) -> None:
    # An earlier init's check of cert-manager leaves this terminating, which hangs the next.
    cluster.kubectl("delete", "namespace", "cert-manager-test", "--ignore-not-found")
    run(cluster, "init", *flags)


def run(cluster: Cluster, *args: str) -> None:
    layout = cluster.layout
    env: dict[str, str | Path] = {
        "OPENSTACK_LAB_STATE": layout.state.root,
        "KUBECONFIG": layout.kubeconfig,
        "XDG_CONFIG_HOME": layout.home,
    }
    argv: list[str | Path] = [paths.CLUSTERCTL, "--config", layout.clusterctl_config, *args]
    tool(f"clusterctl {args[0]}", argv, env, seconds=TIMEOUT_SECONDS)
