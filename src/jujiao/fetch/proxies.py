"""The proxies that the environment names, in `http_proxy` and its like."""

import socket
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from urllib.request import getproxies_environment, proxy_bypass

from yarl import URL

from jujiao.core import limits
from jujiao.core.causes import Cause
from jujiao.core.errors import PageError

_SOCKS_5, _SOCKS_4 = ("socks", "socks5", "socks5h"), ("socks4", "socks4a")
_SOCKS_PORT = 1080


class Proxies:
    """Not aiohttp's `trust_env`, which would also send the logins in ~/.netrc."""

    def __init__(self) -> None:
        self._by_scheme = getproxies_environment()
        self._direct: list[IPv4Network | IPv6Network] = []
        for entry in self._by_scheme.get("no", "").split(","):
            with suppress(ValueError):  # It is a name, which `proxy_bypass` knows.
                self._direct.append(ip_network(entry.strip().strip("[]"), strict=False))

    def for_url(self, url: URL) -> str | None:
        """Return the URL of the proxy to use, or None to connect directly."""
        proxy = self._by_scheme.get(url.scheme) or self._by_scheme.get("all")
        if not proxy or proxy_bypass(url.raw_authority):
            return None
        with suppress(ValueError):  # As in curl, a network holds only hosts written as addresses.
            address = ip_address(url.raw_host or "")
            if any(address in network for network in self._direct):
                return None
        proxy = proxy if "://" in proxy else f"http://{proxy}"
        with suppress(ValueError):
            if URL(proxy).host and URL(proxy).scheme in ("http", "https", *_SOCKS_5, *_SOCKS_4):
                return proxy
        # Without its value, which may hold a password.
        raise PageError(Cause.CONNECTION, "the proxy variable holds no http or socks URL")


def is_socks(proxy: str) -> bool:
    return proxy.lower().startswith("socks")


async def connect_through_socks(proxy: str, host: str, port: int) -> socket.socket:
    """Return a socket that a SOCKS proxy has connected to the host."""
    from python_socks import ProxyError, ProxyType
    from python_socks.async_.asyncio import Proxy

    url = URL(proxy)
    kind = ProxyType.SOCKS4 if url.scheme in _SOCKS_4 else ProxyType.SOCKS5
    # As in a browser, the proxy resolves the name, if its protocol can.
    remote_dns = url.scheme != "socks4"
    client = Proxy(
        kind, url.host or "", url.port or _SOCKS_PORT, url.user, url.password, remote_dns
    )
    try:
        return await client.connect(host, port, limits.SILENCE_SECONDS)
    except ProxyError as error:
        raise PageError(Cause.CONNECTION, f"the proxy answered: {error}") from None
