"""One bounded HTTP request. Redirects are the caller's, since each hop must be checked."""

import asyncio
import socket
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from urllib.request import getproxies_environment, proxy_bypass

import aiohttp
from aiohttp.http_exceptions import HttpProcessingError
from yarl import URL

from jujiao.core import limits
from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.pages import TRANSFER_HEADERS, Capture
from jujiao.core.settings import Login
from jujiao.fetch.connector import TolerantConnector
from jujiao.fetch.guard import Guard, PrivateAddressError
from jujiao.fetch.replies import Reply

AGENT = "Jujiao"
USER_AGENT = f"{AGENT}/{version('jujiao')} (focused web crawler)"
_HEADERS = {
    "User-Agent": USER_AGENT,
    "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
    "Accept-Encoding": "gzip, deflate",
}
# A session's cookie has no place in an archive.
_DROPPED_HEADERS = {*TRANSFER_HEADERS, "set-cookie"}
# These steer the crawl, and may hold a login's value by chance, as `/en/` holds `en`.
_STEERING_HEADERS = {
    "content-type",
    "etag",
    "last-modified",
    "location",
    "retry-after",
    "x-robots-tag",
}
_HEADER_BYTES = 64 * 2**10
_LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


@dataclass(frozen=True, slots=True)
class Request:
    """A URL to GET, and the terms on which to get it."""

    url: str
    trusted: bool = False
    """The operator named this site, so its address may be any."""
    headers: tuple[tuple[str, str], ...] = ()
    login: Login | None = None
    cut_at: int | None = None
    """Keep this many bytes of a body of any type, instead of refusing a long one."""


class Client:
    """Sends GET requests, within the limits on time and size and behind the address guard."""

    def __init__(self, guard: Guard, wanted: Callable[[str | None], bool]) -> None:
        """`wanted` says which content types are worth their download."""
        self.guard = guard
        self._wanted = wanted
        self._proxies = getproxies_environment()
        self._jars: dict[str, aiohttp.CookieJar] = {}
        self._sessions: dict[tuple[str, bool], aiohttp.ClientSession] = {}

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def get(self, request: Request) -> Reply:
        """Send the request and return the reply. Raises PageError if no usable reply came."""
        try:
            async with asyncio.timeout(limits.FETCH_SECONDS):
                return await self._get(request)
        except (aiohttp.ClientError, HttpProcessingError, OSError, ValueError) as error:
            raise _explain(error) from None

    async def _get(self, request: Request) -> Reply:
        url = URL(request.url, encoded=True)
        proxy = self._proxy_for(url)
        if proxy and not request.trusted:
            await self._check_for_proxy(url.raw_host or "")
        session = self._session(request.login, guarded=not (request.trusted or proxy))
        secrets = _headers_of(request.login)
        started = time.monotonic()
        async with session.get(
            url, headers=dict(request.headers) | secrets, proxy=proxy, allow_redirects=False
        ) as response:
            latency = time.monotonic() - started
            body = await self._body(response, request.cut_at)
            headers = tuple(_kept_headers(response, secrets.values()))
            capture = Capture(request.url, body, headers, response.status, time.time())
            assert isinstance(response, _Response)
            address = None if proxy else response.address
            return Reply(capture, latency, address, "set-cookie" in response.headers)

    async def _body(self, response: aiohttp.ClientResponse, cut_at: int | None) -> bytes:
        if not 200 <= response.status < 300:
            return b""
        too_large = PageError(Cause.TOO_LARGE, f"over {limits.BODY_BYTES // 2**20} MiB")
        if cut_at is None:
            if not self._wanted(response.headers.get("content-type")):
                raise PageError(Cause.UNSUPPORTED, ascii(response.content_type))
            if (response.content_length or 0) > limits.BODY_BYTES:
                raise too_large
        body = bytearray()
        started = time.monotonic()
        async for chunk in response.content.iter_any():
            body += chunk
            if cut_at is not None and len(body) >= cut_at:
                return bytes(body[:cut_at])
            if cut_at is None and len(body) > limits.BODY_BYTES:
                raise too_large
            allowed = limits.TRICKLE_SECONDS + len(body) / limits.TRICKLE_BYTES_A_SECOND
            if time.monotonic() - started > allowed:
                raise PageError(Cause.TIMEOUT, "the body only trickles in")
        return bytes(body)

    def _session(self, login: Login | None, guarded: bool) -> aiohttp.ClientSession:
        """Return the pool of connections for this kind of request.

        Pools are apart so that no guarded request reuses a trusted connection, and so that a
        login's cookies stay its own.
        """
        owner = login.site if login else ""
        if (owner, guarded) not in self._sessions:
            # `unsafe` lets a site that is named by its address have cookies too.
            jar = self._jars.setdefault(owner, aiohttp.CookieJar(unsafe=True, quote_cookie=False))
            # Looked up at each connection, since a change of settings replaces the guard.
            check = (lambda info: self.guard.open_socket(info)) if guarded else None
            self._sessions[owner, guarded] = _new_session(jar, check)
        return self._sessions[owner, guarded]

    def _proxy_for(self, url: URL) -> str | None:
        # Not aiohttp's `trust_env`, which would also send the logins in ~/.netrc.
        proxy = self._proxies.get(url.scheme) or self._proxies.get("all")
        if not proxy or proxy_bypass(url.raw_authority):
            return None
        return proxy if "://" in proxy else f"http://{proxy}"

    async def _check_for_proxy(self, host: str) -> None:
        """The proxy makes the connection, so the host is judged by what it resolves to here."""
        try:
            found = await asyncio.get_running_loop().getaddrinfo(host.strip("[]"), None)
        except socket.gaierror:
            # Behind many proxies no outside name resolves; only plainly local ones are refused.
            name = host.rstrip(".")
            if "." in name and not name.endswith(_LOCAL_SUFFIXES):
                return
            raise PageError(Cause.PRIVATE_ADDRESS, host) from None
        for *_, target in found:
            if not self.guard.permits(str(target[0])):
                raise PageError(Cause.PRIVATE_ADDRESS, str(target[0]))


class _Response(aiohttp.ClientResponse):
    """Notes the peer's address, which is gone once a short body has freed the connection."""

    address: str | None = None

    async def start(self, connection: aiohttp.connector.Connection) -> aiohttp.ClientResponse:
        if connection.transport and (peer := connection.transport.get_extra_info("peername")):
            self.address = peer[0]
        return await super().start(connection)


def _headers_of(login: Login | None) -> dict[str, str]:
    if login is None:
        return {}
    cookies = "; ".join(f"{name}={value}" for name, value in login.cookies.items())
    return login.headers | ({"Cookie": cookies} if cookies else {})


def _kept_headers(
    response: aiohttp.ClientResponse, secrets: Collection[str]
) -> Iterator[tuple[str, str]]:
    for raw_name, raw_value in response.raw_headers:
        name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
        # Some servers send a request's headers back.
        is_echo = any(secret in value for secret in secrets if secret)
        if name.lower() in _STEERING_HEADERS or not (is_echo or name.lower() in _DROPPED_HEADERS):
            yield name, value


def _new_session(
    cookies: aiohttp.CookieJar, open_socket: aiohttp.SocketFactoryType | None
) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=TolerantConnector(limit=0, keepalive_timeout=4, socket_factory=open_socket),
        cookie_jar=cookies,
        headers=_HEADERS,
        response_class=_Response,
        timeout=aiohttp.ClientTimeout(
            sock_connect=limits.SILENCE_SECONDS, sock_read=limits.SILENCE_SECONDS
        ),
        max_line_size=_HEADER_BYTES,
        max_field_size=_HEADER_BYTES,
    )


def _explain(error: Exception) -> PageError:
    match error:
        case TimeoutError():
            return PageError(Cause.TIMEOUT)
        case aiohttp.ClientConnectorCertificateError():
            reason = getattr(error.certificate_error, "verify_message", "")
            return PageError(Cause.CERTIFICATE, reason)
        case aiohttp.ClientConnectorDNSError():
            return PageError(Cause.DNS, error.host)
        case aiohttp.ClientConnectorError(os_error=PrivateAddressError()):
            return PageError(Cause.PRIVATE_ADDRESS, error.host)
        case aiohttp.ClientHttpProxyError():
            return PageError(Cause.CONNECTION, f"the proxy answered {error.status}")
        case aiohttp.ClientConnectorError(os_error=ConnectionRefusedError()):
            return PageError(Cause.CONNECTION, f"refused by {error.host}:{error.port}")
        case aiohttp.ClientConnectionError() | OSError():
            return PageError(Cause.CONNECTION, str(error)[:200])
    return PageError(Cause.BAD_RESPONSE, type(error).__name__)
