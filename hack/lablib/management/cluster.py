"""The management cluster's own processes, and kubectl against it."""

import base64
import json
from pathlib import Path

from lablib import controlplane, paths, pki
from lablib.documents import Document, write_yaml
from lablib.management.layout import Layout
from lablib.processes import Command
from lablib.tasks import tool

TIMEOUT_SECONDS = 240  # for one run of kubectl or clusterctl
CONTROLLERS = "garbagecollector,namespace,serviceaccount,clusterrole-aggregation"


def _encoded(path: str | Path) -> str:
    return base64.b64encode(Path(path).read_bytes()).decode()


class Cluster:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.processes = layout.state.processes
        self.api = controlplane.ApiServer(
            layout.home / "pki", "127.0.0.1", layout.port("kube-apiserver")
        )

    @property
    def ca_bundle(self) -> str:
        return _encoded(self.api.ca)

    def create(self) -> None:
        authority = pki.Identity.new_authority("CN=lab-ca")
        self.api.write_certificates(authority, pki.key_pem(pki.new_key()))
        certificate, key = map(_encoded, self.api.administrator)
        user = {"client-certificate-data": certificate, "client-key-data": key}
        self.write_kubeconfig(self.layout.kubeconfig, user, "default")

    def write_kubeconfig(self, path: Path, user: Document, namespace: str) -> None:
        name = self.layout.name("lab")
        cluster = {"server": self.api.url, "certificate-authority-data": self.ca_bundle}
        context = {"cluster": name, "user": name, "namespace": namespace}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": name, "cluster": cluster}],
            "users": [{"name": name, "user": user}],
            "contexts": [{"name": name, "context": context}],
            "current-context": name,
        }
        write_yaml(path, config)

    def run(self, part: str, command: Command) -> None:
        """Start a process, in place of one that is running, and wait until it is ready."""
        name = self.layout.name(part)
        self.processes.stop(name)
        self.processes.start(name, command)
        self.processes.wait_ready(name)

    def start(self) -> None:
        layout = self.layout
        etcd = layout.address("etcd")
        self.run("etcd", controlplane.etcd(layout.home / "etcd", etcd, layout.address("etcd-peer")))
        apiserver = self.api.command(
            etcd,
            "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
            f"--audit-policy-file={paths.CONF}/audit-policy.yaml",
            f"--audit-log-path={layout.audit_log}",
            "--audit-log-maxsize=100000",  # MB: a rotation would upset a count of lines
        )
        self.run("kube-apiserver", apiserver)
        self.restart_controller_manager()

    def restart_controller_manager(self) -> None:
        """A running garbage collector takes up to 30 s to notice a new CRD."""
        argv: list[str | Path] = [
            paths.KUBE_CONTROLLER_MANAGER,
            f"--kubeconfig={self.layout.kubeconfig}",
            f"--controllers={CONTROLLERS}",
            "--leader-elect=false",
            "--bind-address=127.0.0.1",
            "--secure-port=0",
            "--kube-api-qps=200",
            "--kube-api-burst=400",
        ]
        self.run("kube-controller-manager", Command(argv))

    def kubectl(self, *args: str | Path) -> str:
        env = {"KUBECONFIG": self.layout.kubeconfig, "HOME": self.layout.home}
        return tool(f"kubectl {args[0]}", [paths.KUBECTL, *args], env, seconds=TIMEOUT_SECONDS)

    def find(self, kinds: str, selector: str) -> list[Document]:
        listing = self.kubectl("get", kinds, "--all-namespaces", "-l", selector, "-o", "json")
        return list(json.loads(listing)["items"])

    def patch(self, target: Document, changes: Document) -> None:
        name = target["metadata"]["name"]
        self.kubectl("patch", target["kind"], name, "--type=merge", "-p", json.dumps(changes))
