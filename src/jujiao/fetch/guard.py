"""The address guard: a page from the web must not steer us into the operator's network."""

import socket
from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from aiohttp import AddrInfoType

_NAT64 = IPv6Network("64:ff9b::/96")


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

    def open_socket(self, info: AddrInfoType) -> socket.socket:
        """Return a socket for a permitted address, or raise PrivateAddressError.

        The check is made on the very address that is connected to, since DNS could give an
        earlier check another answer.
        """
        family, kind, protocol, _, target = info
        if not self.permits(str(target[0])):
            raise PrivateAddressError(f"{target[0]} is not a public address")
        return socket.socket(family, kind, protocol)
