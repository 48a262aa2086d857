"""Lets Octavia run its amphora flows against real Neutron with no amphora.

Octavia's own no-op network driver invents the VIP port, so no floating IP could
point at it. The real network driver works once "attaching" a port to the absent
amphora marks the port in Neutron, which is all that Compute adds.
"""

import datetime
import types

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ed25519
from cryptography.hazmat.primitives.serialization import Encoding
from octavia.certificates.common.local import LocalCert
from octavia.common import clients
from octavia.compute.drivers.noop_driver import driver as noop

from lablib import delays


def add_delays():
    """Holds up each request that the worker gets."""
    from octavia.controller.queue.v2.endpoints import Endpoints

    def delayed(name, method):
        def call(*args, **kwargs):
            delays.wait("load-balancer" if name == "create_load_balancer" else "change")
            return method(*args, **kwargs)

        return call

    for name, method in list(vars(Endpoints).items()):
        if name.startswith(("create_", "update_", "delete_", "batch_")):
            setattr(Endpoints, name, delayed(name, method))


def neutron():
    return clients.NeutronAuth.get_neutron_client().network


class Compute(noop.NoopComputeDriver):
    def attach_network_or_port(self, compute_id, network_id=None, ip_address=None, port_id=None):
        port = neutron().update_port(port_id, device_id=compute_id)
        return types.SimpleNamespace(
            net_id=port.network_id, port_id=port.id, fixed_ips=port.fixed_ips
        )

    def detach_port(self, compute_id, port_id):
        neutron().update_port(port_id, device_id="")

    def delete(self, compute_id):
        for port in list(neutron().ports(device_id=compute_id)) if compute_id else []:
            self.detach_port(compute_id, port.id)


class Certificates:
    """No amphora will use its certificate, but Octavia reads the expiry date."""

    def generate_cert_key_pair(self, *args, **kwargs):
        key = ed25519.Ed25519PrivateKey.generate()
        name = x509.Name.from_rfc4514_string("CN=amphora")
        now = datetime.datetime.now(datetime.UTC)
        certificate = x509.CertificateBuilder(
            issuer_name=name,
            subject_name=name,
            public_key=key.public_key(),
            serial_number=1,
            not_valid_before=now,
            not_valid_after=now + datetime.timedelta(days=3650),
        ).sign(key, None)
        return LocalCert(certificate=certificate.public_bytes(Encoding.PEM), private_key=b"unused")
