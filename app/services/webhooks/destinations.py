"""Where a webhook may be sent. Nothing here opens a connection to a receiver."""

import asyncio
import socket
import threading
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from app.engine.facts.phrases import say
from app.engine.model.refusals import Malformed

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], Awaitable[Sequence[str]]]

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Not public, though `is_global` says so in some or all releases of Python.
_SPECIAL = [
    ip_network("168.63.129.16/32"),  # Azure's host agent
    ip_network("192.0.0.0/24"),  # protocol assignments
    ip_network("192.88.99.0/24"),  # 6to4 relays
    ip_network("2002::/16"),  # 6to4, which can wrap any IPv4 address
    ip_network("3fff::/20"),  # documentation
]


class RefusedDestination(Exception):
    """The host has an address that this server does not send to."""


class UnknownHost(Exception):
    """The host has no address."""


def is_allowed(address: Address, *, allow_private: bool) -> bool:
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        address = IPv4Address(address.packed[-4:])
    if address.is_multicast or address.is_unspecified:
        return False
    if allow_private:
        return True
    routable = address.version == 4 or address in _GLOBAL_UNICAST
    return routable and address.is_global and not any(address in network for network in _SPECIAL)


def check_url(text: str, *, allow_private: bool) -> None:
    """Refuses what can be told with no look-up. No refusal repeats the URL, which may be a secret."""
    try:
        url = httpx.URL(text)
        host = _host(url)
        # As the resolver will: it refuses a label that is empty or too long.
        host.encode("idna")
    except (httpx.InvalidURL, ValueError):
        raise Malformed("url", say("url_unreadable")) from None
    if url.scheme not in ("http", "https") or not url.raw_host or any(map(str.isspace, text)):
        raise Malformed("url", say("url_incomplete"))
    if url.port is not None and not 0 < url.port < 65_536:
        raise Malformed("url", say("url_port"))
    if url.userinfo:
        raise Malformed("url", say("url_has_user"))
    name = host.rstrip(".")
    address = _literal("127.0.0.1" if name.rpartition(".")[2] == "localhost" else name)
    if address is not None and not is_allowed(address, allow_private=allow_private):
        detail = "That is not a public address. Private ones need the server's ROLLBOOK_WEBHOOK_ALLOW_PRIVATE."
        raise Malformed("url", detail, code="destination_refused")


async def checked_addresses(url: httpx.URL, resolve: Resolver, *, allow_private: bool) -> list[Address]:
    """Connect to these and never to the name: a second look-up could give another answer."""
    host = _host(url)
    literal = _literal(host)
    try:
        addresses = [literal] if literal is not None else [ip_address(found) for found in await resolve(host)]
    except (OSError, ValueError):
        raise UnknownHost from None
    if not addresses:
        raise UnknownHost
    if not all(is_allowed(address, allow_private=allow_private) for address in addresses):
        raise RefusedDestination
    return list(dict.fromkeys(addresses))


async def look_up(host: str) -> list[str]:
    """On a thread of its own. A look-up cannot be cancelled, so a slow one would hold up a pool, or the exit."""
    found: Future[list[str]] = Future()

    def ask() -> None:
        if found.set_running_or_notify_cancel():
            try:
                found.set_result([str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)])
            except Exception as error:
                found.set_exception(error)

    threading.Thread(target=ask, name="rollbook-look-up", daemon=True).start()
    return await asyncio.wrap_future(found)


def masked(text: str) -> str:
    """The end of a long path tells two webhooks on one host apart, and gives little away."""
    url = httpx.URL(text)
    path = url.raw_path.partition(b"?")[0].decode()
    return f"{url.scheme}://{url.netloc.decode()}/…{path[-4:] if len(path) >= 64 else ''}"


def _host(url: httpx.URL) -> str:
    return url.raw_host.decode("ascii")


def _literal(host: str) -> Address | None:
    try:
        # inet_aton also reads the old spellings that a resolver accepts, such as 127.1 and 0x7f000001.
        return IPv6Address(host) if ":" in host else IPv4Address(socket.inet_aton(host))
    except (OSError, ValueError):
        return None
