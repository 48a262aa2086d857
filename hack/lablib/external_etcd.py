"""`hack/lab external-etcd`: tells each kubeadm control plane that its etcd is external.

It reaches a local etcd by a port-forward, and the lab has no kubelet to serve one.
"""

import base64
import re
import sys

import yaml

from lablib import pki
from lablib.console import LabError, run_main
from lablib.documents import Document

CLUSTER_LABEL = "cluster.x-k8s.io/cluster-name"
ETCD_PATH = ("spec", "kubeadmConfigSpec", "clusterConfiguration", "etcd")
TEMPLATE_ETCD_PATH = ("spec", "template", *ETCD_PATH)
EXTERNAL = """\
endpoints:
- https://127.0.0.1:0
caFile: /etc/kubernetes/pki/etcd/ca.crt
certFile: /etc/kubernetes/pki/apiserver-etcd-client.crt
keyFile: /etc/kubernetes/pki/apiserver-etcd-client.key
"""


def _compose(text: str) -> yaml.Node:
    node = yaml.compose(text)
    assert node, "the text holds a document"
    return node


def _put(parent: yaml.Node, key: str, value: yaml.Node, *, replacing: tuple[str, ...]) -> None:
    kept = [pair for pair in parent.value if pair[0].value not in replacing]
    parent.value = [*kept, (yaml.ScalarNode("tag:yaml.org,2002:str", key), value)]


def _mapping(parent: yaml.Node, key: str) -> yaml.MappingNode:
    for name, value in parent.value:
        if name.value == key and isinstance(value, yaml.MappingNode):
            return value
    created = yaml.MappingNode("tag:yaml.org,2002:map", [])
    _put(parent, key, created, replacing=(key,))
    return created


def with_external_etcd(text: str, path: tuple[str, ...]) -> str:
    """Edits YAML nodes, not values, so that each scalar keeps its quoting and so its type."""
    root = etcd = _compose(text)
    for key in path:
        etcd = _mapping(etcd, key)
    _put(etcd, "external", _compose(EXTERNAL), replacing=("external", "local"))
    return str(yaml.serialize(root, allow_unicode=True, width=sys.maxsize))


def blueprint_with_external_etcd(text: str) -> str:
    root = _compose(text)
    endpoints = _compose("endpoints: ['https://127.0.0.1:0']")
    _put(_mapping(root, "spec"), "externalEtcd", endpoints, replacing=("externalEtcd",))
    return str(yaml.serialize(root, allow_unicode=True, width=sys.maxsize))


def cluster_name(control_plane: Document, documents: list[Document]) -> str:
    metadata = control_plane["metadata"]
    for cluster in documents:
        if (
            cluster.get("kind") == "Cluster"
            and cluster["metadata"].get("namespace") == metadata.get("namespace")
            and cluster.get("spec", {}).get("controlPlaneRef", {}).get("name") == metadata["name"]
        ):
            return str(cluster["metadata"]["name"])
    if name := metadata.get("labels", {}).get(CLUSTER_LABEL):
        return str(name)
    raise LabError(f"no Cluster refers to KubeadmControlPlane {metadata['name']}")


def secrets(cluster: str, namespace: str | None) -> list[Document]:
    authority = pki.Identity.new_authority("CN=etcd-ca")
    client = authority.issue("CN=etcd-client")
    contents = {
        # Given the authority's key, the bootstrap provider would write it to a file with no path.
        "etcd": {"tls.crt": authority.certificate_pem},
        "apiserver-etcd-client": {
            "tls.crt": client.certificate_pem,
            "tls.key": pki.key_pem(client.key),
        },
    }
    return [
        {
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {
                "name": f"{cluster}-{purpose}",
                **({"namespace": namespace} if namespace else {}),
                "labels": {CLUSTER_LABEL: cluster},
            },
            "type": "cluster.x-k8s.io/secret",
            "data": {key: base64.b64encode(pem).decode() for key, pem in data.items()},
        }
        for purpose, data in contents.items()
    ]


def rewrite(manifest: str) -> str:
    texts = re.split(r"(?m)^---[ \t]*\n", manifest)
    loaded = [yaml.safe_load(text) for text in texts]
    documents = [document if isinstance(document, dict) else {} for document in loaded]
    output: list[str] = []
    for text, document in zip(texts, documents, strict=True):
        kind, metadata = document.get("kind"), document.get("metadata", {})
        namespace = metadata.get("namespace")
        if kind == "KubeadmControlPlane":
            output += map(yaml.safe_dump, secrets(cluster_name(document, documents), namespace))
            output.append(with_external_etcd(text, ETCD_PATH))
        elif kind == "KubeadmControlPlaneTemplate":
            output.append(with_external_etcd(text, TEMPLATE_ETCD_PATH))
        elif kind == "OpenStackBlueprint":
            output += map(yaml.safe_dump, secrets(metadata["name"], namespace))
            output.append(blueprint_with_external_etcd(text))
        elif kind == "Cluster" and document.get("spec", {}).get("topology"):
            output += map(yaml.safe_dump, secrets(metadata["name"], namespace))
            output.append(text)
        else:
            output.append(text)
    return "---\n".join(output)


def main(_args: list[str]) -> None:
    try:
        sys.stdout.write(rewrite(sys.stdin.read()))
    except (yaml.YAMLError, AttributeError, KeyError) as error:
        raise LabError(f"the input is not a Kubernetes manifest: {error}") from None


if __name__ == "__main__":
    run_main(main)
