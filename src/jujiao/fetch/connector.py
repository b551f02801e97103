"""Connections that accept the malformed response headers which browsers accept."""

import asyncio
import re
from functools import partial
from typing import Any

from aiohttp import TCPConnector
from aiohttp.client_proto import ResponseHandler

_LONGEST_HEAD = 2**18
_END = re.compile(rb"\n\r?\n")
_FOLD = re.compile(rb"\r?\n[ \t]+")
_HEADER = re.compile(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:([^\0\r]*)")


def repair_head(head: bytes) -> bytes:
    """Return a response's head with only valid headers, of which at most one gives the length."""
    status, *lines = _FOLD.sub(b" ", head.lstrip()).split(b"\n")
    headers = [(found[1], found[2]) for line in lines if (found := _HEADER.match(line))]
    names = {name.lower() for name, _ in headers}
    lengths = [h for h in headers if h[0].lower() == b"content-length"]
    headers = [header for header in headers if header not in lengths]
    if b"transfer-encoding" not in names:
        headers += [header for header in lengths if header[1].strip().isdigit()][:1]
    return b"\r\n".join([status.rstrip(b"\r"), *map(b":".join, headers), b"", b""])


class _RepairingHandler(ResponseHandler):
    """Holds back each response's head until it is whole, and gives the parser a repaired one."""

    _head: bytes | None = None

    def set_response_params(self, **options: Any) -> None:
        self._head = b""
        super().set_response_params(**options)

    def data_received(self, data: bytes) -> None:
        if self._head is not None and data:
            searched = max(0, len(self._head) - 2)
            data = self._head = self._head + data
            if end := _END.search(data, searched):
                data = repair_head(data[: end.start()]) + data[end.end() :]
            elif len(data) < _LONGEST_HEAD:
                return
            self._head = None
        super().data_received(data)


class TolerantConnector(TCPConnector):
    """A connector that repairs malformed headers, which aiohttp's parser would refuse."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # aiohttp has no public hook between the socket and its parser.
        handler: type[ResponseHandler] = _RepairingHandler
        self._factory = partial(handler, loop=asyncio.get_running_loop())
