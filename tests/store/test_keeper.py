"""The process that does the upkeep when many pages wait for it."""

import os

import pytest

from tests.support.running import eventually, start, workers_of, write_rows
from tests.support.sites import prose

KEEPER = "jujiao.collection.keeper"


@pytest.fixture
def weigh(collection, tmp_path):
    """Gives a site of many pages a new weight, so that all of them wait for the index."""
    rows = [{"url": f"rows.test/{n}", "text": f"otter {prose(n, 5)}"} for n in range(250)]
    collection.import_paths(write_rows(tmp_path / "rows.jsonl", rows))
    return lambda weight: collection.add(f"rows.test {weight}")


def test_the_index_keeps_up_when_the_keeper_dies_or_cannot_start(collection, weigh, problems):
    def score():
        eventually(lambda: not collection.status().unindexed)
        return collection.search("otter").hits[0].score

    scores = [score()]
    weigh(2)
    with collection.kept_up():
        scores.append(score())
        (keeper,) = workers_of(os.getpid(), KEEPER)
        keeper.kill()
        weigh(3)
        (collection.folder / "synonyms.txt").write_bytes(b"\xff\0\xff\xff\xff")
        scores.append(score())
    assert scores[0] < scores[1] < scores[2]
    assert workers_of(os.getpid(), KEEPER) == []
    assert ["the earlier settings still hold" in problem for problem in problems] == [True]


def test_the_keeper_does_not_outlive_a_killed_server(collection, weigh):
    weigh(2)
    with start("serve", "--port", 0, "--dir", collection.folder) as server:
        eventually(lambda: workers_of(server.pid, KEEPER))
        server.kill()
    eventually(lambda: not workers_of(server.pid, KEEPER), seconds=10)
    assert collection.search("otter").total == 250


def test_the_upkeep_goes_on_until_its_last_user_leaves(collection, weigh):
    first = collection.kept_up()
    first.__enter__()
    with collection.kept_up():
        first.__exit__(None, None, None)
        weigh(2)
        eventually(lambda: not collection.status().unindexed)
