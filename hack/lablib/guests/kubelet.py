"""Writes what kubeadm and a kubelet would: kubeadm-config, a Node and its static Pods."""

from dataclasses import dataclass

from lablib.documents import Document
from lablib.guests.workload import Workload

CONTROL_PLANE_ROLE = "node-role.kubernetes.io/control-plane"
STATIC_PODS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler")
PODS = "namespaces/kube-system/pods"
HEALTHY = {
    "Ready": "True",
    "MemoryPressure": "False",
    "DiskPressure": "False",
    "PIDPressure": "False",
}


@dataclass
class Guest:
    server_id: str
    name: str
    workload: str
    control_plane: bool
    version: str = ""
    cluster_configuration: str = ""  # only where `kubeadm init` runs
    reported_up: bool = False

    @property
    def provider_id(self) -> str:
        return f"openstack:///{self.server_id}"

    @property
    def static_pods(self) -> dict[str, str]:
        """Each Pod's name and component."""
        return {f"{part}-{self.name}": part for part in STATIC_PODS if self.control_plane}


def report_up(workload: Workload, guest: Guest, kubelet_port: int) -> None:
    if guest.cluster_configuration:
        data = {"ClusterConfiguration": guest.cluster_configuration}
        config_map = {"metadata": {"name": "kubeadm-config"}, "data": data}
        workload.create_if_absent("namespaces/kube-system/configmaps", config_map)
    status = {
        "conditions": [{"type": kind, "status": value} for kind, value in HEALTHY.items()],
        "nodeInfo": {"kubeletVersion": guest.version},
        # The API server dials this for a port-forward. Nothing listens there.
        "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": kubelet_port}},
    }
    workload.create_if_absent("nodes", _node(guest) | {"status": status})
    if not _owns_node(workload, guest):
        raise ValueError(f"Node {guest.name} belongs to another server")
    workload.set_status_if_present(f"nodes/{guest.name}", status)
    for name, component in guest.static_pods.items():
        workload.create_if_absent(PODS, _pod(guest, name, component))
    _report_pods(workload, guest, "True")


def report_down(workload: Workload, guest: Guest) -> None:
    """Creates nothing, since Cluster API may have deleted the Node already."""
    if _owns_node(workload, guest):
        conditions = [{"type": kind, "status": "Unknown"} for kind in HEALTHY]
        workload.set_status_if_present(f"nodes/{guest.name}", {"conditions": conditions})
        _report_pods(workload, guest, "Unknown")


def _owns_node(workload: Workload, guest: Guest) -> bool:
    node = workload.get(f"nodes/{guest.name}")
    return node is not None and node["spec"].get("providerID") == guest.provider_id


def _report_pods(workload: Workload, guest: Guest, ready: str) -> None:
    status = {"phase": "Running", "conditions": [{"type": "Ready", "status": ready}]}
    for name in guest.static_pods:
        workload.set_status_if_present(f"{PODS}/{name}", status)


def _node(guest: Guest) -> Document:
    node: Document = {"metadata": {"name": guest.name}, "spec": {"providerID": guest.provider_id}}
    if guest.control_plane:
        node["metadata"]["labels"] = {CONTROL_PLANE_ROLE: ""}
        node["spec"]["taints"] = [{"key": CONTROL_PLANE_ROLE, "effect": "NoSchedule"}]
    return node


def _pod(guest: Guest, name: str, component: str) -> Document:
    return {
        "metadata": {
            "name": name,
            "labels": {"tier": "control-plane", "component": component},
            "annotations": {"kubernetes.io/config.mirror": guest.server_id},  # a drain skips it
        },
        "spec": {"nodeName": guest.name, "containers": [{"name": component, "image": component}]},
    }
