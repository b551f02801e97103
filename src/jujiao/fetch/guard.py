"""The address guard: a page from the web must not steer us into the operator's network."""

import asyncio
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from aiohttp import AddrInfoType, ThreadedResolver
from aiohttp.abc import AbstractResolver, ResolveResult

from jujiao.core.causes import Cause
from jujiao.core.errors import PageError

_NAT64 = IPv6Network("64:ff9b::/96")
# Proxies such as Clash and sing-box answer every DNS query from these, and map the address back to
# the name when it is connected to.
_FAKE_NETWORKS = (
    IPv4Network("198.18.0.0/15"),
    IPv6Network("fc00::/18"),
    IPv6Network("fdfe:dcba:9876::/64"),
)
# Its real address is public, and no page's author can change it.
_KNOWN_PUBLIC_NAME = "example.com"
_LOCAL_SUFFIXES = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa")


class PrivateAddressError(OSError):
    """The guard refused an address. As an OSError, it lets the connector try the host's others."""


def _unwrap(text: str) -> IPv4Address | IPv6Address:
    """Return the address that is really reached: IPv6 has several ways to carry an IPv4 one."""
    address = ip_address(text)
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


@dataclass(frozen=True)
class Guard:
    """Permits public addresses, and the private networks that the operator has `allowed`."""

    allowed: Sequence[IPv4Network | IPv6Network] = ()

    def names(self, text: str) -> bool:
        """Return whether the address is in a network that the operator named as their own."""
        address = _unwrap(text)
        return any(address in network for network in self.allowed)

    def permits(self, text: str) -> bool:
        """Return whether a link may lead the crawler to this IP address."""
        address = _unwrap(text)
        site_local = isinstance(address, IPv6Address) and address.is_site_local
        special = address.is_multicast or address.is_reserved or site_local
        return (address.is_global and not special) or self.names(text)


class GuardedNetwork(AbstractResolver):
    """Resolves names and opens sockets for the requests that the guard must check."""

    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self._fakes: set[str] = set()
        """The addresses that a proxy's DNS has given for names that are not local."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        found = await ThreadedResolver().resolve(host, port, family)
        fakes = {result["host"] for result in found if _looks_fake(result["host"])}
        # Some networks have real machines at such addresses, so DNS must be seen to fake others.
        if (
            fakes
            and not _is_local(host)
            and any(map(_looks_fake, await _addresses(_KNOWN_PUBLIC_NAME)))
        ):
            self._fakes |= fakes
        return found

    async def close(self) -> None:
        pass

    def is_fake(self, address: str | None) -> bool:
        """Return whether the address only stands for a name, and says nothing of its server."""
        return address in self._fakes

    def open_socket(self, info: AddrInfoType) -> socket.socket:
        """Return a socket for a permitted address, or raise PrivateAddressError.

        The check is made on the very address that is connected to, since DNS could give an
        earlier check another answer.
        """
        family, kind, protocol, _, target = info
        address = str(target[0])
        if not (self.guard.permits(address) or self.is_fake(address)):
            raise PrivateAddressError(f"{address} is not a public address")
        return socket.socket(family, kind, protocol)

    async def check_for_proxy(self, host: str) -> None:
        """Raise PageError unless a proxy may be asked to connect to this host.

        The host is judged by what it resolves to here. Behind many proxies no outside name has a
        true address, and then only plainly local names are refused.
        """
        addresses = await _addresses(host)
        if host not in addresses:
            addresses = [address for address in addresses if not _looks_fake(address)]
        if not addresses and _is_local(host):
            raise PageError(Cause.PRIVATE_ADDRESS, host)
        for address in addresses:
            if not self.guard.permits(address):
                raise PageError(Cause.PRIVATE_ADDRESS, address)


async def _addresses(host: str) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except socket.gaierror:
        return []
    return [str(target[0]) for *_, target in found]


def _looks_fake(text: str) -> bool:
    address = ip_address(text)
    return any(address in network for network in _FAKE_NETWORKS)


def _is_local(host: str) -> bool:
    name = host.rstrip(".")
    return "." not in name or name.endswith(_LOCAL_SUFFIXES)
