"""The HTTP server, on a thread beside whatever else the process does."""

import os
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address

import uvicorn

from jujiao.collection import Collection
from jujiao.core import limits
from jujiao.core.errors import JujiaoError
from jujiao.web.agents import McpFactory
from jujiao.web.app import create_app

_GRACE_SECONDS = 5
_POLL_SECONDS = 0.01
# A search gives up the interpreter's lock several times, and each time waits this long to get it
# back from a busy thread, such as a slow query or the indexer. Python's default is 5 ms.
_SWITCH_SECONDS = 0.0005


@contextmanager
def serving(
    collection: Collection, host: str, port: int, mcp: McpFactory | None = None
) -> Iterator[str]:
    """Serve while inside. Yields the URL of the search page; port 0 takes any free port."""
    with _listen(host, port) as listener, collection.kept_up(), _short_thread_switches():
        address, port = listener.getsockname()[:2]
        config = uvicorn.Config(
            create_app(collection, exposed=not ip_address(address).is_loopback, mcp=mcp),
            # Of uvicorn's two parsers, this one bounds the size of a request's head.
            http="h11",
            h11_max_incomplete_event_size=limits.REQUEST_HEAD_BYTES,
            ws="none",
            lifespan="off",
            # An access log would keep the visitors' queries.
            access_log=False,
            log_level="error",
            server_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(
            target=server.run, args=([listener],), name="jujiao-web", daemon=True
        )
        thread.start()
        try:
            while not server.started:
                thread.join(_POLL_SECONDS)
                if not thread.is_alive():
                    raise JujiaoError("the web server could not start")
            yield _url(address, port)
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def _short_thread_switches() -> Iterator[None]:
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except (OSError, TypeError) as error:
        code = getattr(error, "errno", None) or 0
        reason = os.strerror(code) if code > 0 else "no such host"
        raise JujiaoError(
            f"cannot listen on {host} port {port}: {reason}; choose another --host or --port"
        ) from None
    # Otherwise each answer's body waits some 40 ms for its head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(address: str, port: int) -> str:
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{address}]:{port}/" if ":" in address else f"http://{address}:{port}/"
