"""The `jujiao` program: the command line, with the servers that its commands start.

Each server is imported when it is needed, so that the other commands start without it.
"""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from jujiao import cli
from jujiao.cli.serving import Servers

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from jujiao.collection import Collection


def _web(collection: "Collection", host: str, port: int) -> AbstractContextManager[str]:
    from jujiao.web.server import serving

    return serving(collection, host, port, _mcp_over_http)


def _mcp_over_http(collection: "Collection", visitor: bool) -> "ASGIApp":
    from jujiao.mcp.server import http_app

    return http_app(collection, visitor)


def _mcp_over_stdio(collection: "Collection") -> None:
    from jujiao.mcp.server import serve_stdio

    serve_stdio(collection)


def main() -> None:
    cli.main(Servers(_web, _mcp_over_stdio))


if __name__ == "__main__":
    main()
