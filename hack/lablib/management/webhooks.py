"""Points a provider's webhooks at its process, since no Service leads there."""

from lablib.documents import Document
from lablib.management.cluster import Cluster
from lablib.providers import Provider

KINDS = "validatingwebhookconfigurations,mutatingwebhookconfigurations,customresourcedefinitions"
DETACHED = {"name": "detached", "namespace": "lab"}


def _conversion_client(target: Document) -> Document | None:
    client: Document | None = (
        target.get("spec", {}).get("conversion", {}).get("webhook", {}).get("clientConfig")
    )
    return client


def _set_conversion_client(cluster: Cluster, crd: Document, client: Document) -> None:
    changes = {"clientConfig": {"url": None, "service": None} | client}
    cluster.patch(crd, {"spec": {"conversion": {"webhook": changes}}})


def attach(cluster: Cluster, provider: Provider) -> bool:
    """Return whether the provider has any webhook."""
    address = cluster.layout.address(f"{provider.process}-webhook")

    def on_loopback(client: Document) -> Document:
        if "service" not in client:
            return client
        path = client["service"].get("path", "/")
        return {"url": f"https://{address}{path}", "caBundle": cluster.ca_bundle}

    found = False
    for target in cluster.find(KINDS, provider.selector):
        if hooks := target.get("webhooks"):
            found = True
            moved = [hook | {"clientConfig": on_loopback(hook["clientConfig"])} for hook in hooks]
            if moved != hooks:
                cluster.patch(target, {"webhooks": moved})
        elif (client := _conversion_client(target)) and "service" in client:
            if client["service"].items() >= DETACHED.items():  # the new CRD has no conversion
                cluster.patch(target, {"spec": {"conversion": None}})
            else:
                found = True
                _set_conversion_client(cluster, target, on_loopback(client))
        elif client:
            found = True
    return found


def detach_conversions(cluster: Cluster, provider: Provider) -> None:
    """clusterctl merges a new CRD into the old, which may not get both a URL and a Service.

    Conversion fails until `attach`. Switching it off instead would let objects be misread.
    """
    for crd in cluster.find("customresourcedefinitions", provider.selector):
        if _conversion_client(crd):
            _set_conversion_client(cluster, crd, {"service": DETACHED})
