"""The Cluster API providers that the lab runs."""

from dataclasses import dataclass
from pathlib import Path

from lablib import paths
from lablib.install import pins


@dataclass(frozen=True)
class Provider:
    process: str
    name: str  # clusterctl's name for it
    type: str
    role: str  # in clusterctl's flags and file names
    namespace: str

    @property
    def label(self) -> str:
        return self.name if self.role == "core" else f"{self.role}-{self.name}"

    @property
    def selector(self) -> str:
        return f"cluster.x-k8s.io/provider={self.label}"

    @property
    def flag(self) -> str:
        return f"--{self.role}={self.name}"


@dataclass(frozen=True)
class UpstreamProvider(Provider):
    package: str  # in Cluster API's Go module

    @property
    def binary(self) -> Path:
        return paths.CAPI_BIN / self.process

    @property
    def components(self) -> Path:
        release = paths.CAPI_REPOSITORIES / self.label / pins.CAPI_VERSION
        return release / f"{self.role}-components.yaml"


UPSTREAM = (
    UpstreamProvider(
        process="capi",
        name="cluster-api",
        type="CoreProvider",
        role="core",
        namespace="capi-system",
        package="core",
    ),
    UpstreamProvider(
        process="capi-bootstrap",
        name="kubeadm",
        type="BootstrapProvider",
        role="bootstrap",
        namespace="capi-kubeadm-bootstrap-system",
        package="bootstrap/kubeadm",
    ),
    UpstreamProvider(
        process="capi-control-plane",
        name="kubeadm",
        type="ControlPlaneProvider",
        role="control-plane",
        namespace="capi-kubeadm-control-plane-system",
        package="controlplane/kubeadm",
    ),
)
CAPO = Provider(
    process="capo",
    name="openstack",
    type="InfrastructureProvider",
    role="infrastructure",
    namespace="capo-system",
)
