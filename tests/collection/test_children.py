"""The processes that do the upkeep when many pages wait, and searches when many come at once."""

import os
import threading

import pytest

from jujiao import Collection, InputError
from tests.support.running import eventually, start, workers_of, write_rows
from tests.support.sites import html, prose

DEPUTY = "jujiao.collection.child"


@pytest.fixture
def weigh(collection, tmp_path):
    """Gives a site of many pages a new weight, so that all of them wait for the index."""
    rows = [{"url": f"rows.test/{n}", "text": f"otter {prose(n, 5)}"} for n in range(250)]
    collection.import_paths(write_rows(tmp_path / "rows.jsonl", rows))
    return lambda weight: collection.add(f"rows.test {weight}")


def test_the_index_keeps_up_when_the_deputy_dies_or_cannot_start(collection, weigh, problems):
    def score():
        eventually(lambda: not collection.status().unindexed)
        return collection.search("otter").hits[0].score

    scores = [score()]
    weigh(2)
    with collection.kept_up():
        scores.append(score())
        (deputy,) = workers_of(os.getpid(), DEPUTY)
        deputy.kill()
        weigh(3)
        (collection.folder / "synonyms.txt").write_bytes(b"\xff\0\xff\xff\xff")
        scores.append(score())
    assert scores[0] < scores[1] < scores[2]
    assert workers_of(os.getpid(), DEPUTY) == []
    assert ["the earlier settings still hold" in problem for problem in problems] == [True]


def test_the_deputy_does_not_outlive_a_killed_server(collection, weigh):
    weigh(2)
    with start("serve", "--port", 0, "--dir", collection.folder) as server:
        eventually(lambda: workers_of(server.pid, DEPUTY))
        server.kill()
    eventually(lambda: not workers_of(server.pid, DEPUTY), seconds=10)
    assert collection.search("otter").total == 250


def test_the_upkeep_goes_on_until_its_last_user_leaves(collection, weigh):
    first = collection.kept_up()
    first.__enter__()
    with collection.kept_up():
        first.__exit__(None, None, None)
        weigh(2)
        eventually(lambda: not collection.status().unindexed)


@pytest.fixture
def handed_over(collection, monkeypatch):
    """Holds up one search in this process, so that the others meet it and go to a child."""
    held, release, here = threading.Event(), threading.Event(), []
    overflow = collection._services._search_pool
    search_here = overflow._search_here

    def spy(request, visitor):
        here.append(request.query)
        if request.query == "held":
            held.set()
            release.wait()
        return search_here(request, visitor)

    def search(query, **options):
        """Its results, once a child has given them."""
        here.clear()
        results = collection.search(query, **options)
        return not here and results

    monkeypatch.setattr(overflow, "_search_here", spy)
    monkeypatch.setattr(overflow, "_most", 1)
    threading.Thread(target=collection.search, args=("held",)).start()
    held.wait()
    monkeypatch.setattr("jujiao.collection.search_pool._CROWDED", 2)
    yield lambda query, **options: eventually(lambda: search(query, **options))
    release.set()


def test_a_child_answers_as_its_parent_would(collection, serve, handed_over):
    site, inside = serve({"/": html("水獭 otter")}), serve({"/": html("Payroll otter")})
    assert handed_over("otter").total == 0
    collection.crawl(site.url(), inside.url(), logins=[{"site": inside.name}])
    with Collection(collection.folder) as alone:
        for visitor, total in (False, 2), (True, 1):
            options = {"visitor": visitor, "facets": True, "explain": True}
            assert handed_over("otter", **options) == alone.search("otter", **options)
            assert handed_over("otter", **options).total == total


def test_a_bad_query_costs_no_child_and_a_dead_child_no_search(collection, weigh, handed_over):
    handed_over("otter")
    (deputy,) = workers_of(os.getpid(), DEPUTY)
    with pytest.raises(InputError, match="nested"):
        collection.search("(" * 40 + "otter" + ")" * 40)
    assert workers_of(os.getpid(), DEPUTY) == [deputy]
    deputy.kill()
    assert collection.search("otter").total == handed_over("otter").total == 250
    collection.close()
    assert workers_of(os.getpid(), DEPUTY) == []
