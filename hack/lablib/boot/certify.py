"""`hack/lab certify`: a stand-in for cert-manager, whose controller cannot be built here.

It gives each Certificate its Secret, and puts the CA wherever an annotation asks for it.
"""

import base64
import json
import tempfile

from lablib import paths, pki
from lablib.console import run_main, say
from lablib.documents import Document
from lablib.management.webhooks import KINDS
from lablib.tasks import tool

INJECT = "cert-manager.io/inject-ca-from"


class Cluster:
    def __init__(self, kubeconfig: str) -> None:
        self._kubeconfig = kubeconfig

    def kubectl(self, *args: str) -> str:
        return tool("kubectl", [paths.KUBECTL, f"--kubeconfig={self._kubeconfig}", *args])

    def all(self, kinds: str) -> list[Document]:
        return list(json.loads(self.kubectl("get", kinds, "-A", "-o", "json"))["items"])

    def apply(self, document: Document) -> None:
        with tempfile.NamedTemporaryFile("w") as file:
            json.dump(document, file)
            file.flush()
            self.kubectl("apply", "-f", file.name)


def secret(certificate: Document, authority: pki.Identity) -> Document:
    spec = certificate["spec"]
    issued = authority.issue("CN=webhook", host_names=spec["dnsNames"])
    files = {
        "tls.crt": issued.certificate_pem,
        "tls.key": pki.key_pem(issued.key),
        "ca.crt": authority.certificate_pem,
    }
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "type": "kubernetes.io/tls",
        "metadata": {"name": spec["secretName"], "namespace": certificate["metadata"]["namespace"]},
        "stringData": {name: content.decode() for name, content in files.items()},
    }


def webhooks(target: Document) -> list[str]:
    """Their JSON pointers."""
    if "webhook" in target.get("spec", {}).get("conversion", {}):
        return ["/spec/conversion/webhook"]
    return [f"/webhooks/{index}" for index in range(len(target.get("webhooks", [])))]


def main(args: list[str]) -> None:
    cluster, authority = Cluster(args[0]), pki.Identity.new_authority("CN=lab-webhooks")
    issued = set()
    for certificate in cluster.all("certificates.cert-manager.io"):
        if not certificate["metadata"].get("deletionTimestamp"):
            cluster.apply(secret(certificate, authority))
            issued.add("{namespace}/{name}".format(**certificate["metadata"]))
    bundle = base64.b64encode(authority.certificate_pem).decode()
    for target in cluster.all(KINDS):
        if target["metadata"].get("annotations", {}).get(INJECT) in issued:
            patch = [
                {"op": "add", "path": f"{hook}/clientConfig/caBundle", "value": bundle}
                for hook in webhooks(target)
            ]
            name = target["metadata"]["name"]
            cluster.kubectl("patch", target["kind"], name, "--type=json", "-p", json.dumps(patch))
    say(f"issued {', '.join(sorted(issued))}")


if __name__ == "__main__":
    run_main(main)
