"""Reads what a server's cloud-config tells kubeadm to do."""

import base64
import gzip
import ipaddress
import zlib
from dataclasses import dataclass

import yaml

from lablib import pki
from lablib.documents import Document

PKI = "/etc/kubernetes/pki/"
KUBEADM_FILES = ("/run/kubeadm/kubeadm.yaml", "/run/kubeadm/kubeadm-join-config.yaml")


@dataclass(frozen=True)
class Init:
    endpoint: str
    configuration: Document
    authority: pki.Identity
    service_account_key: bytes


@dataclass(frozen=True)
class Join:
    endpoint: str
    token: str
    control_plane: bool


def parse(user_data: str) -> Init | Join | None:
    """None unless it is kubeadm cloud-config. Raises if it is, but cannot be followed."""
    files = _files(user_data)
    text = next((files[path] for path in KUBEADM_FILES if path in files), None)
    if text is None:
        return None
    kubeadm = {document["kind"]: document for document in yaml.safe_load_all(text) if document}
    if join := kubeadm.get("JoinConfiguration"):
        discovery = join["discovery"]["bootstrapToken"]
        endpoint = _on_loopback(discovery["apiServerEndpoint"])
        return Join(endpoint, discovery["token"], "controlPlane" in join)
    configuration = kubeadm["ClusterConfiguration"]
    return Init(
        _on_loopback(configuration["controlPlaneEndpoint"]),
        configuration,
        pki.Identity.from_pem(files[PKI + "ca.crt"].encode(), files[PKI + "ca.key"].encode()),
        files[PKI + "sa.key"].encode(),
    )


def _files(user_data: str) -> dict[str, str]:
    try:
        data = base64.b64decode(user_data)
        config = yaml.safe_load(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)
        return {
            entry["path"]: entry["content"] for entry in config["write_files"] if "content" in entry
        }
    except (yaml.YAMLError, zlib.error, EOFError, KeyError, OSError, TypeError, ValueError):
        return {}


def _on_loopback(endpoint: str) -> str:
    host, _, port = endpoint.partition(":")
    try:
        if ipaddress.IPv4Address(host).is_loopback:
            return f"{host}:{int(port or 6443)}"
    except ValueError:
        pass
    raise ValueError(f"endpoint {endpoint} is not a loopback address")
