import asyncio
import json

import pytest
from mcp import Client

from jujiao import Collection
from tests.support.running import write_rows
from tests.support.sites import prose

MANUAL = f"""<title>Kettle manual</title><main><h1 id="top">Kettle manual</h1><p>{prose("top")}</p>
<h2 id="filling">Filling</h2>{"".join(f"<p>{prose(n)}</p>" for n in range(40))}
<h2 id="除垢">Descaling</h2><p>{prose("lead")}</p><p>Vinegar dissolves "limescale" overnight.</p>
<h3 id="rinsing">Rinsing</h3><p>Rinse twice, as <a href="parts.html">the parts</a> need.</p>
<h2 id="storing">Storing</h2><p>{prose("storing")}</p>
<dl><dt id="lid">lid</dt><dt id="cap">cap</dt><dd>It closes the top.</dd>
<dt id="spout">spout</dt><dd>It pours.</dd></dl></main>"""
ROWS = [
    {
        "url": f"http://{'ab'[n % 2]}.test/{n}",
        "title": f"Teapot {n}",
        "text": f"A teapot holds tea. {prose(n, 300)}",
        "published": f"2024-01-{n + 1:02}",
    }
    for n in range(12)
]


@pytest.fixture(scope="package")
def manuals(tmp_path_factory):
    """A collection with a manual on the web, a local one, a private page and some teapots."""
    folder = tmp_path_factory.mktemp("secret-folder")
    (folder / "site").mkdir()
    (folder / "site" / "kettle.html").write_text(MANUAL, "utf-8")
    (folder / "urn.html").write_text(
        '<title>Urn</title><h2 id="tap">Tap</h2><p>The samovar has <a href="b.html">a tap</a>.</p>'
    )
    payroll = {"url": "http://intranet.test/", "title": "Payroll", "text": "Zeppelin salaries."}
    with Collection(folder / "collection") as collection:
        collection.add(
            logins=[{"site": "http://intranet.test/"}], categories=[{"name": "old pots"}]
        )
        collection.import_paths(folder / "site", base_url="http://docs.test/")
        collection.import_paths(
            write_rows(folder / "a.jsonl", [*ROWS, payroll]), folder / "urn.html"
        )
        collection.steering.file("http://a.test/4", ["old pots"])
        yield collection


@pytest.fixture
def call():
    """Calls a tool with the SDK's client. Gives the reply, or the text of its error."""

    async def ask(server, tool, arguments, mode):
        async with Client(server, mode=mode) as client:
            return await client.call_tool(tool, arguments)

    def call(server, tool, mode="auto", **arguments):
        result = asyncio.run(ask(server, tool, arguments, mode))
        (item,) = result.content
        if result.is_error:
            return item.text
        assert json.loads(item.text) == result.structured_content
        assert len(item.text) <= arguments.get("max_chars", 20_000)
        return result.structured_content

    return call
