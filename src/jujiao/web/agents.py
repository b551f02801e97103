"""`/mcp`, where the MCP server answers behind the same gate as the API."""

from collections.abc import Callable
from dataclasses import dataclass

from fastapi.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

from jujiao.collection import Collection
from jujiao.web.visits import Visit

McpFactory = Callable[[Collection, bool], ASGIApp]
"""Makes the application for one request to a collection, given whether it is a visitor's."""


@dataclass(frozen=True)
class McpEndpoint:
    """Hands each request to an MCP server that sees only what its sender may."""

    _factory: McpFactory

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        visit: Visit = scope["state"]["visit"]
        # The first call imports the SDK, which takes a second.
        app = await run_in_threadpool(self._factory, visit.collection, visit.visitor)
        await app(scope, receive, send)
