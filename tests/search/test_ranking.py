"""The order of hits, their count, duplicates and hidden pages."""

import json
from datetime import UTC, date, datetime

import pytest

from jujiao.index.tantivy import reader
from tests.support.searching import doc, names, searcher_of, url_of

FILLER = "lorem ipsum dolor " * 30


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ({"title": "web crawler"}, {"title": "other things"}),
        ({"anchors": "web crawler"}, {}),
        ({"weight": 2}, {}),
        ({}, {"weight": 0.5}),
        ({"weight": 1000}, {"weight": 100}),
        ({"importance": 0.9}, {"importance": 0.1}),
        ({"relevance": 0.9}, {"relevance": 0.4}),
        ({}, {"text": FILLER, "aside": "web crawler"}),
        ({"text": "red web crawler blue"}, {"text": "web red blue crawler"}),
        ({"text": "web crawler " + FILLER}, {}),
        ({"title": "Web crawler — a guide"}, {"title": "Guide — a web crawler"}),
    ],
)
def test_what_raises_a_page(tmp_path, better, worse):
    usual = {"text": FILLER + "web crawler"}
    docs = [doc("worse", **usual | worse), doc("better", **usual | better)]
    results = searcher_of(tmp_path, docs).search("web crawler", explain=True)
    assert names(results) == ["better", "worse"]
    assert results.hits[0].score > results.hits[1].score
    for hit in results.hits:
        assert sum(hit.explanation.values()) == pytest.approx(hit.score, rel=1e-4)


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    docs = [
        doc(f"{n}", "cat " * (n % 7 + 1) + "dog " * (n % 2) + FILLER * (n < 3) + "owl" * (n < 3),
            published=date(2000 + n, 1, 1) if n % 5 else None)
        for n in range(130)
    ]  # fmt: skip
    return searcher_of(tmp_path_factory.mktemp("index"), docs)


@pytest.mark.parametrize("sort", ["relevance", "date"])
@pytest.mark.parametrize(("query", "total"), [("cat owl", 130), ("cat dog", 65), ("-owl", 127)])
def test_paging_is_consistent(many, query, total, sort):
    whole = many.search(query, limit=1000, sort=sort)
    pages = [many.search(query, limit=17, offset=at, sort=sort) for at in range(0, 140, 17)]
    assert [name for page in pages for name in names(page)] == names(whole)
    assert {page.total for page in pages} == {many.search(query, limit=0).total} == {total}
    assert len(set(names(whole))) == total


def test_full_hits_come_before_partial_ones(many):
    assert [hit.partial for hit in many.search("cat owl").hits] == [False] * 3 + [True] * 7


def test_by_date_the_newest_is_first(many):
    dates = [hit.published or "" for hit in many.search("cat", limit=130, sort="date").hits]
    assert dates == sorted(dates, reverse=True)
    assert (dates[0], dates[-1]) == ("2129-01-01", "")


def test_by_date_an_undated_page_stands_where_it_was_first_seen(tmp_path):
    def noon(day):
        return datetime(2024, 3, day, 12, tzinfo=UTC).timestamp()

    docs = [
        doc("old", "cat", published=date(2024, 3, 1), first_seen=noon(9)),
        doc("undated", "cat", first_seen=noon(5)),
        doc("same day, later", "cat", published=date(2024, 3, 5), first_seen=noon(5) + 1),
        doc("newest", "cat", first_seen=noon(8)),
    ]
    results = searcher_of(tmp_path, docs).search("cat", sort="date")
    assert names(results) == ["newest", "same day, later", "undated", "old"]


@pytest.mark.parametrize("noun", ["paper", "page", "article", "discussion"])
def test_any_noun_may_be_a_query_s_subject(tmp_path, noun):
    docs = [
        doc("glass", f"Recycling glass saves sand. Recycling pays, says a {noun}.", title="Glass"),
        doc("right", f"A {noun} is pulped. Recycling makes a new {noun}.", title=f"Old {noun}s"),
        doc("other", "Recycling cans is easy."),
    ]
    assert names(searcher_of(tmp_path, docs).search(f"{noun} recycling"))[0] == "right"


def test_results_are_json(many):
    hit = json.loads(json.dumps(many.search("owl", facets=True).as_json()))["hits"][0]
    ((start, end),) = hit["highlights"]
    assert (hit["snippet"][start:end], hit["partial"], hit["copies"]) == ("owl", False, [])


ORIGINAL, MIRROR, REPRINT = "http://a.test/", "http://b.test/", "http://c.test/"


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("story", ORIGINAL),
        ("story site:b.test", MIRROR),
        ("story -site:a.test -site:b.test", REPRINT),
        ("byline", REPRINT),
        ("story byline", REPRINT),
        ("story absent", ORIGINAL),
    ],
)
def test_a_group_shows_once_as_its_original_if_that_matches(tmp_path, query, shown):
    original = doc(ORIGINAL, "story " + FILLER, copies=(MIRROR, REPRINT))
    mirror = doc(MIRROR, "story story", original=original.id)
    reprint = doc(REPRINT, "story byline", original=original.id)
    results = searcher_of(tmp_path, [original, mirror, reprint]).search(query, facets=True)
    (hit,) = results.hits
    assert (results.total, hit.url) == (1, shown)
    assert sorted([hit.url, *hit.copies]) == [ORIGINAL, MIRROR, REPRINT]
    assert [value.count for value in results.facets["filetype"]] == [1]


def test_many_copies_crowd_nothing_out(tmp_path):
    urls = tuple(url_of(f"copy{n}") for n in range(150))
    original = doc("original", "cat cat", copies=urls)
    copies = [doc(url, "cat cat", original=original.id) for url in urls]
    others = [doc(f"other{n}", "cat " + FILLER) for n in range(12)]
    searcher = searcher_of(tmp_path, [*copies, original, *others])
    results = searcher.search("cat")
    assert (results.total, len(results.hits), names(results)[0]) == (13, 10, "original")
    assert searcher.search("cat", limit=0).total == 13


def test_very_many_groups_are_estimated_closely(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "EXACT_GROUPS", 51)
    originals = [doc(f"{n}", "cat", copies=(url_of(f"copy{n}"),)) for n in range(200)]
    copies = [doc(page.copies[0], "cat", original=page.id) for page in originals]
    results = searcher_of(tmp_path, originals + copies).search("cat", facets=True)
    assert results.total == pytest.approx(200, rel=0.05)
    assert results.facets["site"][0].count == pytest.approx(200, rel=0.05)


def test_hidden_pages_are_counted_and_shown_on_request(tmp_path):
    searcher = searcher_of(tmp_path, [doc("on", "cat"), doc("off", "cat cat", hidden=True)])
    results = searcher.search("cat", facets=True)
    assert (names(results), results.total, results.hidden) == (["on"], 1, 1)
    assert results.facets["site"][0].count == 1
    results = searcher.search("cat", hidden=True)
    assert ([hit.hidden for hit in results.hits], results.hidden) == ([True, False], 0)


def test_a_prior_counts_the_same_whether_or_not_all_pages_share_it(tmp_path):
    def score(name, own, other):
        docs = [doc("cat", "cat", weight=own), doc("dog", "dog", weight=other)]
        return searcher_of(tmp_path / name, docs).search("cat").hits[0].score

    assert score("shared", 3, 3) == pytest.approx(score("apart", 3, 1), rel=1e-5)
    assert score("heavy", 3, 3) == pytest.approx(score("plain", 1, 1) * 3**0.4, rel=1e-5)
