"""etcd and kube-apiserver, as the management and workload clusters both run them."""

from dataclasses import dataclass
from pathlib import Path

from lablib import paths, pki
from lablib.processes import Command


def etcd(data: Path, client_address: str, peer_address: str) -> Command:
    client, peer = f"http://{client_address}", f"http://{peer_address}"
    return Command(
        [
            paths.ETCD,
            f"--data-dir={data}",
            f"--listen-client-urls={client}",
            f"--advertise-client-urls={client}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
            "--logger=zap",
            "--unsafe-no-fsync",
        ],
        ready_url=f"{client}/health",
    )


@dataclass(frozen=True)
class ApiServer:
    certificates: Path
    host: str
    port: int

    @property
    def url(self) -> str:
        return f"https://{self.host}:{self.port}"

    @property
    def ca(self) -> Path:
        return self.certificates / "ca.crt"

    @property
    def administrator(self) -> tuple[str, str]:
        return str(self.certificates / "admin.crt"), str(self.certificates / "admin.key")

    def write_certificates(self, authority: pki.Identity, service_account_key: bytes) -> None:
        self.certificates.mkdir(parents=True, exist_ok=True)
        self.ca.write_bytes(authority.certificate_pem)
        authority.issue("CN=kube-apiserver", self.host).save(self.certificates, "tls")
        authority.issue(pki.ADMINISTRATOR).save(self.certificates, "admin")
        (self.certificates / "sa.key").write_bytes(service_account_key)

    def command(self, etcd_address: str, *args: str) -> Command:
        return Command(
            [
                paths.KUBE_APISERVER,
                f"--etcd-servers=http://{etcd_address}",
                f"--bind-address={self.host}",
                f"--advertise-address={self.host}",
                f"--secure-port={self.port}",
                "--endpoint-reconciler-type=none",  # the others refuse a loopback address
                "--service-cluster-ip-range=192.0.2.0/24",
                # Reach a Service by its endpoints, of which there are none, not its cluster IP.
                "--enable-aggregator-routing",
                "--authorization-mode=RBAC",
                "--allow-privileged=true",
                f"--client-ca-file={self.ca}",
                f"--tls-cert-file={self.certificates}/tls.crt",
                f"--tls-private-key-file={self.certificates}/tls.key",
                "--service-account-issuer=https://lab.invalid",
                f"--service-account-key-file={self.certificates}/sa.key",
                f"--service-account-signing-key-file={self.certificates}/sa.key",
                *args,
            ],
            ready_url=f"{self.url}/readyz",
            ready_ca=self.ca,
        )
