"""Serving a home network: this machine's address there, and a certificate for it."""

import os
import socket
import sys
import tempfile
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import IPv4Address, IPv4Network, ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

# The likeliest in a home comes first.
_PRIVATE = [IPv4Network(network) for network in ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12")]
# Containers, virtual machines and VPNs, which no phone reaches.
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vboxnet", "podman", "cni", "lxc", "lxd", "tun", "utun", "wg")
_SIOCGIFADDR = 0x8915 if sys.platform == "linux" else 0xC0206921
# Apple's devices refuse a certificate that lasts over 825 days.
_LIFE, _RENEWED_WITH = timedelta(days=800), timedelta(days=7)


def home_address() -> str | None:
    """Read from the interfaces, so that nothing is sent."""
    return best_address(_interfaces(), _default_routes())


def best_address(interfaces: dict[str, IPv4Address], routed: set[str]) -> str | None:
    ranked = [
        (name not in routed, rank, address)
        for name, address in interfaces.items()
        for rank, network in enumerate(_PRIVATE)
        if address in network and not name.startswith(_VIRTUAL)
    ]
    return str(min(ranked)[2]) if ranked else None


def _interfaces() -> dict[str, IPv4Address]:
    if sys.platform == "win32":
        return {}
    from fcntl import ioctl

    found = {}
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
        for _, name in socket.if_nameindex():
            # It fails for one with no IPv4 address.
            with suppress(OSError):
                found[name] = IPv4Address(ioctl(handle, _SIOCGIFADDR, name.encode().ljust(256, b"\0"))[20:24])
    return found


def _default_routes() -> set[str]:
    try:
        rows = [line.split() for line in Path("/proc/net/route").read_text().splitlines()]
    except OSError:
        return set()
    return {row[0] for row in rows if row[1:2] == ["00000000"]}


def certify(path: Path, address: str) -> str:
    """Leaves a key and a certificate for the address in that file, and returns the certificate's SHA-256.

    One that still serves is kept, since every phone would have to accept another.
    """
    name = x509.IPAddress(ip_address(address))
    return (_kept(path, name) or _made(path, name)).fingerprint(hashes.SHA256()).hex(":").upper()


def _kept(path: Path, name: x509.IPAddress) -> x509.Certificate | None:
    try:
        pem = path.read_bytes()
        serialization.load_pem_private_key(pem, None)
        certificate = x509.load_pem_x509_certificate(pem)
        names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except (FileNotFoundError, ValueError, TypeError, x509.ExtensionNotFound):
        return None
    lasts = certificate.not_valid_after_utc > datetime.now(UTC) + _RENEWED_WITH
    return certificate if lasts and name in names else None


def _made(path: Path, name: x509.IPAddress) -> x509.Certificate:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"Rollbook at {name.value}")])
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        # A phone's clock may be behind.
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + _LIFE)
        .add_extension(x509.SubjectAlternativeName([name]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    # Only its owner can read a temporary file.
    with tempfile.NamedTemporaryFile(dir=path.parent, suffix=path.name, delete=False) as file:
        file.write(secret + certificate.public_bytes(pem))
    os.replace(file.name, path)
    return certificate
