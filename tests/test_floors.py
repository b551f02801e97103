"""Quality on the public data sets stays near the figures in the docs.

Each floor is a little under what its part of the data gives. Raise it with the figure.
"""

from statistics import mean

import pytest

from benchmarks import extraction, portals, retrieval, simulation
from benchmarks.data import rows
from benchmarks.webs import Web

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("name", "floor"), [("en-cranfield", 0.38), ("zh-dureader-search", 0.735)])
def test_ranking(shared_data, name, floor):
    documents, questions = retrieval.read_set(shared_data / "retrieval" / name)
    rankings, _ = retrieval.by_jujiao(documents, questions, embed=False)
    assert mean(map(retrieval.ndcg, rankings, (each.grades for each in questions))) >= floor


@pytest.mark.parametrize(("name", "floor"), [("news", 0.965), ("articles", 0.9), ("forums", 0.825)])
def test_extraction(shared_data, name, floor):
    scores = []
    for row in rows(shared_data / "extraction" / f"{name}.jsonl.xz"):
        _, text = extraction.jujiao(extraction.Sample(row["url"], row["html"], row["text"]))
        scores.append(extraction.overlap(text, row["text"]))
    assert extraction.f1(scores) >= floor


@pytest.mark.parametrize(("name", "floor"), [("en-wikispeedia", 0.52), ("zh-mdn", 0.73)])
def test_harvest(shared_data, name, floor):
    web = Web.load(shared_data, name)
    pages = simulation.WebPages(web)
    crawls = [crawl for crawl in web.crawls[::3] if 110 < crawl.budget < 300]
    rates = [web.harvest(c, simulation.simulate(pages, c, "learned").fetched) for c in crawls]
    assert mean(rates) >= floor


def test_a_topic_in_the_other_language_on_the_portals(shared_data, embedding_model):
    with portals.served(shared_data) as web:
        task = next(task for task in web.tasks if task.language == "other")
        score = portals.score(web, task)
    assert portals.f1(score.precision, score.recall) >= 0.58
    assert portals.f1(score.marked_precision, score.marked_recall) >= 0.65
