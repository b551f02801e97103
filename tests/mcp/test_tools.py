import asyncio
import re

import pytest

from jujiao.mcp.server import server_for
from tests.support.sites import html, prose

KETTLE = "http://docs.test/kettle.html"


@pytest.fixture(scope="module")
def server(manuals):
    return server_for(manuals, visitor=False)


def test_every_tool_only_reads_and_needs_at_most_one_argument(server):
    tools = asyncio.run(server.list_tools())
    required = {tool.name: tool.input_schema.get("required") for tool in tools}
    assert required == {"search": ["query"], "fetch": ["id"], "news": None}
    assert all(tool.annotations.read_only_hint and tool.output_schema for tool in tools)


def test_a_passage_leads_to_its_section_and_fetch_reads_just_that(server, call):
    (found,) = call(server, "search", query="limescale vinegar")["results"]
    assert (found["title"], found["url"]) == ("Kettle manual", f"{KETTLE}#除垢")
    assert found["text"].startswith("Descaling\n") and found["text"].endswith("overnight.")
    for id in (found["id"], f"{KETTLE}#%E9%99%A4%E5%9E%A2"):
        read = call(server, "fetch", id=id)
        assert read.keys() == {"id", "title", "text", "url", "metadata"}
        assert re.findall("^#+ .*", read["text"], re.M) == ["## Descaling", "### Rinsing"]
        assert "[the parts](http://docs.test/parts.html)" in read["text"]


def test_a_term_is_fetched_with_the_definition_that_it_shares(server, call):
    text = call(server, "fetch", id=f"{KETTLE}#lid")["text"]
    assert "lid" in text and text.endswith("It closes the top.")


@pytest.mark.parametrize(
    ("filters", "numbers"),
    [
        ({"site": "b.test", "after": "2024-01-08"}, [7, 9, 11]),
        ({"site": "http://a.test/", "before": "2024-01-05"}, [0, 2]),
        ({"category": "old pots"}, [4]),
    ],
)
def test_filters_hold_whatever_the_query_ends_with(server, call, filters, numbers):
    results = call(server, "search", query='teapot OR kettle "', **filters)["results"]
    assert {result["title"] for result in results} == {f"Teapot {n}" for n in numbers}


def test_results_that_pass_the_budget_come_with_the_next_call(server, call):
    titles, offset = [], 0
    while offset is not None:
        reply = call(server, "search", query="teapot", max_chars=1500, offset=offset)
        titles += [result["title"] for result in reply["results"]]
        offset = int(re.search(r"offset=(\d+)", reply["note"])[1]) if "note" in reply else None
    assert sorted(titles) == sorted(f"Teapot {n}" for n in range(12))


def test_a_long_page_comes_in_parts_that_make_up_the_whole(server, call, manuals):
    parts = [call(server, "fetch", id=KETTLE, max_chars=3000)]
    while offset := parts[-1]["metadata"].get("next_offset"):
        parts.append(call(server, "fetch", id=KETTLE, max_chars=3000, offset=offset))
    assert "".join(part["text"] for part in parts) == manuals.page(KETTLE).markdown
    assert all(part["text"].endswith("\n\n") for part in parts[:-1])
    assert parts[0]["metadata"]["sections"]["#storing"] == "Storing"


@pytest.mark.parametrize(
    ("tool", "arguments", "reason"),
    [
        ("fetch", {"id": "http://docs.test/none"}, "there is no page"),
        ("fetch", {"id": "javascript:void(0)"}, "not the URL of a page"),
        ("fetch", {"id": KETTLE, "offset": 10**9}, "past the end"),
        ("search", {"query": "tea", "after": "lately"}, "valid date"),
        ("search", {"query": "tea", "site": "a b"}, "not a valid URL"),
        ("search", {"query": "(" * 99 + "tea" + ")" * 99}, "deep"),
    ],
)
def test_a_mistake_is_explained(server, call, tool, arguments, reason):
    assert reason in call(server, tool, **arguments)


def test_news_tells_of_new_pages_and_edits_within_its_budget(collection, serve, call):
    text = prose("notice") + " Bids close on 1 March."
    site = serve({"/": html("Notice", text)})
    collection.crawl(site.url())
    site.pages.update({f"/{n}": html(f"Tender {n}") for n in range(6)})
    site.pages["/"] = html("Notice", text.replace("March", "April"), [*map(str, range(6))])
    collection.refresh(everything=True)
    server = server_for(collection, visitor=True)
    edit = call(server, "news", query="bids", site=site.url())["results"][0]
    assert (edit["change"], edit["id"]) == ("changed", site.url())
    assert "March" in edit["before"] and "April" in edit["text"]
    first = call(server, "news", query="tender", max_chars=1000)
    rest = call(server, "news", query="tender", offset=int(re.search(r"\d+", first["note"])[0]))
    assert len({item["id"] for item in first["results"] + rest["results"]}) == 6
