"""Connections that put up with what browsers put up with, directly or through a SOCKS proxy.

aiohttp has no public hook between the socket and its parser, so this module, and no other,
overrides private parts of it.
"""

import asyncio
import re
from dataclasses import dataclass
from functools import partial
from typing import Any

from aiohttp import ClientRequest, ClientResponse, ClientTimeout, TCPConnector
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection

from jujiao.fetch.proxies import connect_through_socks

_LONGEST_HEAD = 2**18
_END = re.compile(rb"\n\r?\n")
_FOLD = re.compile(rb"\r?\n[ \t]+")
_HEADER = re.compile(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:([^\0\r]*)")
_LENGTH = re.compile(rb"\s*\d{1,18}\s*")


@dataclass(slots=True)
class Framing:
    """How a body's end on the wire differed from what its headers had announced."""

    excess: bytes = b""
    """What came after the `Content-Length`."""
    ended_early: bool = False
    """The connection ended before the body did."""
    inside_chunk: bool = False
    """The last bytes received were not the end of a chunk."""


def _repair_head(head: bytes) -> tuple[bytes, int | None]:
    """Return a response's head with only valid headers, and the length that it gives its body."""
    status, *lines = _FOLD.sub(b" ", head.lstrip()).split(b"\n")
    found = [(match[1], match[2]) for line in lines if (match := _HEADER.match(line))]
    headers = [(name, value) for name, value in found if name.lower() != b"content-length"]
    lengths = [value for name, value in found if name.lower() == b"content-length"]
    length = next(map(int, filter(_LENGTH.fullmatch, lengths)), None)
    if any(name.lower() == b"transfer-encoding" for name, _ in headers):
        length = None
    if length is not None:
        headers.append((b"Content-Length", b"%d" % length))
    return b"\r\n".join([status.rstrip(b"\r"), *map(b":".join, headers), b"", b""]), length


class _RepairingHandler(ResponseHandler):
    """Gives the parser a repaired head, and no more of a body than that head announces."""

    _head: bytes | None = None
    _unread: int | None = None

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        super().__init__(loop)
        self.framing = Framing()

    def set_response_params(self, **options: Any) -> None:
        self._head, self._unread, self.framing = b"", None, Framing()
        super().set_response_params(**options)

    def data_received(self, data: bytes) -> None:
        if not data:  # aiohttp's signal to go on parsing.
            super().data_received(data)
            return
        self.framing.inside_chunk = not data.endswith(b"\r\n")
        head = b""
        if self._head is not None:
            searched = max(0, len(self._head) - 2)
            data = self._head = self._head + data
            if end := _END.search(data, searched):
                head, self._unread = _repair_head(data[: end.start()])
                data = data[end.end() :]
            elif len(data) < _LONGEST_HEAD:
                return
            self._head = None
        if self._unread is not None:
            data, excess = data[: self._unread], data[self._unread :]
            self._unread -= len(data)
            if excess:
                self.framing.excess += excess
                self.force_close()
        if head or data:
            super().data_received(head + data)
        else:
            self.close()  # It may be idle in the pool, and would spoil the next response.

    def connection_lost(self, exc: BaseException | None) -> None:
        """End the body without an error, which would discard what has arrived."""
        payload, self._payload = self._payload, None
        is_open = payload is not None and not payload.is_eof()
        super().connection_lost(exc)
        if payload is not None and is_open and (exc or not payload.is_eof()):
            self.framing.ended_early = True
            payload.feed_eof()


class Response(ClientResponse):
    """Keeps what the connection knows, which is out of reach once a short body has freed it."""

    address: str | None = None
    framing: Framing

    async def start(self, connection: Connection) -> ClientResponse:
        if connection.transport and (peer := connection.transport.get_extra_info("peername")):
            self.address = peer[0]
        assert isinstance(connection.protocol, _RepairingHandler)
        self.framing = connection.protocol.framing
        return await super().start(connection)


class TolerantConnector(TCPConnector):
    """A connector that repairs malformed responses, which aiohttp's parser would refuse."""

    def __init__(self, socks_proxy: str | None, **options: Any) -> None:
        super().__init__(**options)
        self._socks_proxy = socks_proxy
        handler: type[ResponseHandler] = _RepairingHandler
        self._factory = partial(handler, loop=asyncio.get_running_loop())

    async def _create_connection(
        self,
        req: ClientRequest,
        traces: list[Any],
        timeout: ClientTimeout,  # noqa: ASYNC109
    ) -> ResponseHandler:
        if self._socks_proxy is None:
            return await super()._create_connection(req, traces, timeout)
        host, context = req.url.raw_host or "", self._get_ssl_context(req)
        _, handler = await self._wrap_existing_connection(
            self._factory,
            req=req,
            timeout=timeout,
            sock=await connect_through_socks(self._socks_proxy, host, req.port or 0),
            ssl=context,
            server_hostname=host.rstrip(".") if context else None,
        )
        return handler
