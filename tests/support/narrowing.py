"""Seeded pages and queries on which every way to narrow a search is checked against its promise."""

import random
from dataclasses import replace
from datetime import date

from hypothesis import strategies as st

from jujiao.core.query import narrowed, word_filter
from jujiao.core.urls import id_of
from tests.support.searching import doc

_WORDS = "ssh server servers key port tunnel backup mail proxy 防火墙 服务器 备份".split()
_SITES = [
    "a.test",
    "www.a.test",
    "docs.a.test",
    "a.test:8080",
    "b.test",
    "x.y.b.test",
    "127.0.0.1:81",
]
_CATEGORIES = ["net", "Net", "net/ssh keys", "網絡", "网络", "“双碳”政策"]

broad_queries = st.lists(
    st.sampled_from(
        [*_WORDS, "absent", "the", '"ssh server"', "-mail", "OR", "NOT", '"', "site:test"]
    ),
    min_size=1,
    max_size=4,
).map(" ".join)


def varied_docs(count=70):
    """Pages on nested sites, some hidden and some copies of others that differ from them."""
    rng, docs = random.Random(1), []
    for number in range(count):
        words = rng.choices(_WORDS, range(len(_WORDS), 0, -1), k=rng.randint(2, 6))
        page = doc(
            f"http://{rng.choice(_SITES)}/{number}",
            " ".join(words),
            title=rng.choice(words),
            keywords=(words[-1], " ".join(words[:2])),
            language=rng.choice(["en", "zh", "zh-CN", ""]),
            filetype=rng.choice(["html", "pdf"]),
            published=rng.choice([None, date(2023, 12, 31), date(2024, 1, 1), date.max]),
            categories=tuple(rng.sample(_CATEGORIES, rng.randint(0, 2))),
            hidden=number % 7 == 3,
        )
        if number % 7 == 6:
            docs[-1] = replace(docs[-1], copies=(page.page.url,))
            page = replace(page, original=docs[-1].id)
        docs.append(page)
    return docs


def check_narrowing(searcher, query, hidden):
    def groups(results):
        assert results.total == len(results.hits)
        return {min(map(id_of, (hit.url, *hit.copies))): hit.url for hit in results.hits}

    def kept_by(addition):
        kept = groups(searcher.search(narrowed(query, addition), limit=1000, hidden=hidden))
        assert kept.keys() <= before.keys()
        return {before[group] for group in kept}

    results = searcher.search(query, limit=1000, hidden=hidden, facets=True, clusters=True)
    before = groups(results)
    for value in (value for values in results.facets.values() for value in values):
        assert len(kept_by(value.query)) == value.count, value
    best = {hit.url for hit in results.hits[:50]}
    for cluster in results.clusters:
        assert kept_by(cluster.query) & best == set(cluster.urls), cluster
    for term in results.related:
        assert kept_by(word_filter("intext", term)), term
    if not hidden:
        assert searcher.search(query, hidden=True).total == results.total + results.hidden
