"""Runs a provider's Deployment as a process, since there is no kubelet."""

import re
from collections.abc import Sequence
from pathlib import Path

from lablib.console import LabError
from lablib.documents import Document
from lablib.management import webhooks
from lablib.management.cluster import Cluster
from lablib.processes import Command
from lablib.providers import Provider

TOKEN_LIFETIME = "8760h"


def run(
    cluster: Cluster,
    provider: Provider,
    binary: Path,
    args: Sequence[str],
    webhook_args: Sequence[str] = (),
) -> None:
    """`args` follow the container's own, and so do `webhook_args` if there are webhooks."""
    layout, part = cluster.layout, provider.process
    deployment = _deployment(cluster, provider)
    pod = deployment["spec"]["template"]["spec"]
    container = _manager_container(pod)
    env = _environment(container, deployment["metadata"])
    own_args = [*container.get("command", [])[1:], *container.get("args", [])]
    health = layout.address(f"{part}-health")
    argv = [str(binary), *(_expand(arg, env) for arg in own_args), f"--health-addr={health}"]
    if webhooks.attach(cluster, provider):
        argv += [
            f"--webhook-port={layout.port(f'{part}-webhook')}",
            # The API server's certificate is for 127.0.0.1 too.
            f"--webhook-cert-dir={cluster.api.certificates}",
            *webhook_args,
        ]
    env["KUBECONFIG"] = str(_kubeconfig(cluster, provider, pod))
    cluster.run(part, Command([*argv, *args], env, ready_url=f"http://{health}/readyz"))


def _deployment(cluster: Cluster, provider: Provider) -> Document:
    deployments = cluster.find("deployments", provider.selector)
    if [found["metadata"]["namespace"] for found in deployments] != [provider.namespace]:
        raise LabError(f"{provider.label} must have one Deployment, in {provider.namespace}")
    return deployments[0]


def _manager_container(pod: Document) -> Document:
    containers: list[Document] = pod["containers"]
    for container in containers:
        if container["name"] == "manager":
            return container
    raise LabError("the Deployment has no container named manager")


def _environment(container: Document, deployment: Document) -> dict[str, str]:
    pod_fields = {
        "metadata.name": f"{deployment['name']}-lab",
        "metadata.namespace": deployment["namespace"],
        "metadata.uid": deployment["uid"],
    }
    if container.get("envFrom"):
        raise LabError("cannot resolve the container's envFrom")
    env: dict[str, str] = {}
    for variable in container.get("env", []):
        name = variable["name"]
        if "valueFrom" not in variable:
            env[name] = _expand(variable.get("value", ""), env)
        elif (field := variable["valueFrom"].get("fieldRef", {}).get("fieldPath")) in pod_fields:
            env[name] = pod_fields[field]
        else:
            raise LabError(f"cannot resolve the container's variable {name}")
    return env


def _expand(text: str, env: dict[str, str]) -> str:
    """Replace $(NAME), as a kubelet does."""
    return re.sub(r"\$\((\w+)\)", lambda match: env.get(match[1], match[0]), text)


def _kubeconfig(cluster: Cluster, provider: Provider, pod: Document) -> Path:
    account, namespace = pod.get("serviceAccountName", "default"), provider.namespace
    token = cluster.kubectl(
        "create", "token", account, "-n", namespace, "--duration", TOKEN_LIFETIME
    )
    path = cluster.layout.home / f"{provider.process}.kubeconfig"
    cluster.write_kubeconfig(path, {"token": token.strip()}, namespace)
    return path
