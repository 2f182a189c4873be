"""What serving the local network takes: an address, a secret and a certificate."""

import ipaddress
import os
import secrets
import socket
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

from dartlit.common.atomic import write_atomically

# Reserved for documentation. Connecting a datagram socket only picks a route, and sends nothing.
_ANYWHERE = ("192.0.2.1", 9)
# The longest that Apple's devices accept.
_VALID = timedelta(days=825)
# It is renewed only at a start, so well before it expires.
_RENEWED_WITHIN = timedelta(days=90)


class Lan(NamedTuple):
    address: str
    secret: str
    certificate: Path  # with its key


def open_lan(folder: Path) -> Lan:
    """Both are kept, so that a phone is asked once."""
    folder.mkdir(mode=0o700, exist_ok=True)
    address, secret_file = _local_address(), folder / "secret"
    certificate = folder / f"{address}.pem"
    if not secret_file.exists() or not secret_file.read_text().strip():
        _write_private(secret_file, secrets.token_urlsafe(16).encode())
    if not _stays_valid(certificate):
        _write_private(certificate, _self_signed(address))
    return Lan(address, secret_file.read_text().strip(), certificate)


def _stays_valid(path: Path) -> bool:
    try:
        certificate = x509.load_pem_x509_certificate(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return False
    now = datetime.now(UTC)
    return certificate.not_valid_before_utc <= now < certificate.not_valid_after_utc - _RENEWED_WITHIN


def _write_private(path: Path, content: bytes) -> None:
    usual = os.umask(0o077)
    try:
        write_atomically(path, content)
    finally:
        os.umask(usual)


def _local_address() -> str:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        return "127.0.0.1" if probe.connect_ex(_ANYWHERE) else str(probe.getsockname()[0])


def _self_signed(address: str) -> bytes:
    key, start = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC) - timedelta(days=1)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "dartlit")])
    addresses = [x509.IPAddress(ipaddress.ip_address(name)) for name in {address, "127.0.0.1"}]
    certificate = (
        x509.CertificateBuilder(
            subject, subject, key.public_key(), x509.random_serial_number(), start, start + _VALID
        )
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost"), *addresses]), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + certificate.public_bytes(pem)
