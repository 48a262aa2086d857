"""Certificates and keys."""

import datetime
import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

Key = ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey

ADMINISTRATOR = "CN=lab,O=system:masters"
LIFETIME = datetime.timedelta(days=3650)
SIGNS_CERTIFICATES = x509.KeyUsage(
    digital_signature=True,
    content_commitment=False,
    key_encipherment=False,
    data_encipherment=False,
    key_agreement=False,
    key_cert_sign=True,
    crl_sign=False,
    encipher_only=False,
    decipher_only=False,
)


def new_key() -> Key:
    return ec.generate_private_key(ec.SECP256R1())


def key_pem(key: Key) -> bytes:
    return key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )


def _draft(subject: x509.Name, issuer: x509.Name, key: Key) -> x509.CertificateBuilder:
    now = datetime.datetime.now(datetime.UTC)
    return x509.CertificateBuilder(
        issuer_name=issuer,
        subject_name=subject,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now - datetime.timedelta(hours=1),
        not_valid_after=now + LIFETIME,
    ).add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)


@dataclass(frozen=True)
class Identity:
    certificate: x509.Certificate
    key: Key

    @classmethod
    def new_authority(cls, subject: str) -> Self:
        key, name = new_key(), x509.Name.from_rfc4514_string(subject)
        draft = (
            _draft(name, name, key)
            .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
            .add_extension(SIGNS_CERTIFICATES, critical=True)
        )
        return cls(draft.sign(key, hashes.SHA256()), key)

    @classmethod
    def from_pem(cls, certificate: bytes, key: bytes) -> Self:
        loaded = serialization.load_pem_private_key(key, password=None)
        if not isinstance(loaded, Key):
            raise ValueError("the key is neither RSA nor ECDSA")
        return cls(x509.load_pem_x509_certificate(certificate), loaded)

    def issue(
        self, subject: str, address: str | None = None, host_names: Sequence[str] = ()
    ) -> "Identity":
        key = new_key()
        draft = _draft(x509.Name.from_rfc4514_string(subject), self.certificate.subject, key)
        if identifier := self._key_identifier():
            draft = draft.add_extension(identifier, critical=False)
        names: list[x509.GeneralName] = [x509.DNSName(name) for name in host_names]
        names += [x509.IPAddress(ipaddress.ip_address(address))] if address else []
        if names:
            draft = draft.add_extension(x509.SubjectAlternativeName(names), critical=False)
        return Identity(draft.sign(self.key, hashes.SHA256()), key)

    def _key_identifier(self) -> x509.AuthorityKeyIdentifier | None:
        """Copied, not computed: issuers differ in the hash that they use."""
        try:
            own = self.certificate.extensions.get_extension_for_class(x509.SubjectKeyIdentifier)
        except x509.ExtensionNotFound:
            return None
        return x509.AuthorityKeyIdentifier.from_issuer_subject_key_identifier(own.value)

    @property
    def certificate_pem(self) -> bytes:
        return self.certificate.public_bytes(serialization.Encoding.PEM)

    def save(self, directory: Path, name: str) -> None:
        (directory / f"{name}.crt").write_bytes(self.certificate_pem)
        (directory / f"{name}.key").write_bytes(key_pem(self.key))
