import asyncio
import os
import shutil

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from jujiao import Collection
from tests.support.running import JUJIAO, start
from tests.support.sites import html

pytestmark = pytest.mark.slow

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@pytest.fixture(scope="module")
def running(manuals, tmp_path_factory):
    """A copy of the collection under `up`, and the URL of its MCP endpoint."""
    folder = shutil.copytree(manuals.folder, tmp_path_factory.mktemp("up") / "copy")
    with Collection(folder) as collection, start("up", "--dir", folder, "--port", 0) as up:
        try:
            yield collection, up.stderr.readline().split()[-1] + "mcp"
        finally:
            up.terminate()
        assert "Traceback" not in up.stderr.read()


def with_token(collection, url):
    headers = {"Authorization": f"Bearer {collection.steering.token()}"}
    return streamable_http_client(url, http_client=httpx2.AsyncClient(headers=headers))


def test_the_command_follows_a_running_crawler(running, call, serve):
    arguments = ["mcp", "--dir", str(running[0].folder)]
    command = StdioServerParameters(command=JUJIAO, args=arguments, env=dict(os.environ))
    assert call(command, "search", query="zeppelin")["results"][0]["title"] == "Payroll"

    async def until_found():
        async with Client(command) as client:

            async def found():
                reply = await client.call_tool("search", {"query": "gramophone"})
                return reply.structured_content["results"]

            assert not await found()
            running[0].add(serve({"/": html("Gramophone")}).url())
            while not await found():  # noqa: ASYNC110
                await asyncio.sleep(0.5)

    asyncio.run(asyncio.wait_for(until_found(), 90))


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_over_http_a_visitor_sees_no_private_page_and_no_path(running, call, mode):
    collection, url = running
    assert call(url, "search", mode, query="zeppelin") == {"results": []}
    assert "there is no page" in call(url, "fetch", mode, id="http://intranet.test/")
    (found,) = call(url, "search", mode, query="samovar")["results"]
    read = call(url, "fetch", mode, id=found["id"])
    assert read["text"].startswith("## Tap") and "secret-folder" not in f"{found}{read}"
    assert call(with_token(collection, url), "search", mode, query="zeppelin")["results"]


def test_over_http_the_gate_comes_first(running, call):
    collection, url = running
    assert httpx2.post(url, json=PING, headers={"Origin": "http://other.test"}).status_code == 403
    assert httpx2.post(url, json=PING, headers={"Host": "rebound.test"}).status_code == 400
    assert httpx2.get(url).status_code == 405
    collection.add(private=True)
    try:
        assert httpx2.post(url, json=PING).json() == {"error": "this needs the operator's token"}
        assert call(with_token(collection, url), "search", query="teapot")["results"]
    finally:
        collection.add(private=False)
