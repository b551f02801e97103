"""The searcher against scans that are too simple to be wrong."""

import random
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opencc import OpenCC

from jujiao.core.query import category_filter
from tests.support.narrowing import broad_queries, check_narrowing, varied_docs
from tests.support.searching import doc, marked, names, searcher_of

WORDS = (
    "南京 市长 长江 大桥 研究 生命 起源 的 是 什么 和服 务 网络 软件 头发 发展 干 后面 着".split()
)
WORDS += "，。："
TO_TAIWAN = OpenCC("s2tw").convert
_random = random.Random(1)
TEXTS = {f"p{n}": "".join(_random.choices(WORDS, k=25)) for n in range(40)}


@pytest.fixture(scope="module")
def chinese(tmp_path_factory):
    # Every other page is in traditional characters, and some have the text only as an aside.
    written = [(name, TO_TAIWAN(t) if n % 2 else t) for n, (name, t) in enumerate(TEXTS.items())]
    docs = [doc(name, aside=text) if "7" in name else doc(name, text) for name, text in written]
    return searcher_of(tmp_path_factory.mktemp("index"), docs)


@settings(max_examples=150)
@given(st.sampled_from(list(TEXTS.values())), st.integers(0, 30), st.integers(1, 9), st.booleans())
def test_any_chinese_text_is_found_in_either_script(chinese, text, start, length, traditional):
    piece = text[start : start + length].strip("，。：")
    if not piece:
        return
    holders = {name for name, text in TEXTS.items() if piece in text}
    typed = TO_TAIWAN(piece) if traditional else piece
    assert holders <= set(names(chinese.search(typed, limit=40), partial=False))
    quoted = chinese.search(f"“{typed}”", limit=40)
    assert holders <= set(names(quoted, partial=False))
    assert all(marked(hit) for hit in quoted.hits)
    if piece.isalpha() and len(piece) <= 2:
        assert holders == set(names(quoted))


VOCABULARY = ["cat", "dog", "fox", "owl", "琥", "珀"]
PAGES = {
    f"http://{_random.choice('ab')}.test/{n}": _random.choices(VOCABULARY, k=_random.randint(1, 6))
    for n in range(30)
}
word = st.sampled_from(VOCABULARY)


def phrase(words):
    def test(url, page):
        return any(page[at : at + len(words)] == words for at in range(len(page)))

    return '"' + " ".join(words) + '"', test


def near(words, gap):
    def test(url, page):
        places = [[at for at, own in enumerate(page) if own == word] for word in words]
        return all(any(abs(i - j) <= gap + 1 for i in a for j in b) for a, b in pairwise(places))

    return f'"{" ".join(words)}"~{gap}', test


def joined(operator, parts):
    combine = any if operator == " OR " else all
    text = "(" + operator.join(text for text, _ in parts) + ")"
    return text, lambda url, page: combine(test(url, page) for _, test in parts)


def negated(sign, part):
    return f"{sign}({part[0]})", lambda url, page: not part[1](url, page)


expression = st.recursive(
    word.map(lambda word: (word, lambda url, page: word in page))
    | st.builds(phrase, st.lists(word, min_size=1, max_size=3))
    | st.builds(near, st.lists(word, min_size=2, max_size=3, unique=True), st.integers(1, 3))
    | st.just(("site:a.test", lambda url, page: "//a." in url)),
    lambda inner: (
        st.builds(
            joined, st.sampled_from([" AND ", " OR ", " "]), st.lists(inner, min_size=2, max_size=3)
        )
        | st.builds(negated, st.sampled_from(["-", "NOT "]), inner)
    ),
    max_leaves=8,
)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    docs = [doc(url, " ".join(words)) for url, words in PAGES.items()]
    return searcher_of(tmp_path_factory.mktemp("index"), docs)


@settings(max_examples=200)
@given(expression)
def test_full_hits_are_those_of_a_naive_evaluator(small, expression):
    query, test = expression
    results = small.search(query, limit=len(PAGES))
    assert set(names(results, partial=False)) == {url for url in PAGES if test(url, PAGES[url])}
    assert results.total == len(results.hits)


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    return searcher_of(tmp_path_factory.mktemp("index"), varied_docs())


@settings(max_examples=25)
@given(broad_queries, st.booleans())
def test_any_facet_cluster_or_related_term_gives_the_hits_that_it_promised(varied, query, hidden):
    check_narrowing(varied, query, hidden)


def test_each_category_has_as_many_pages_as_the_directory_says(varied):
    for name, count in varied.category_counts().items():
        assert varied.search(category_filter(name)).total == count


PIECES = [*'"()-:~ 　_.', *VOCABULARY, "OR ", "NOT ", "\ud800", "\0", "0001", "9999", "c++", "ﷺ"]
PIECES += [
    f" {name}:"
    for name in ("site", "before", "after", "intitle", "intext", "keyterm", "lang", "category")
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=12).map("".join))
def test_nothing_typed_is_an_error(small, query):
    results = small.search(query, limit=3, facets=True, explain=True)
    assert len(results.hits) == min(results.total, 3)
    assert len(small.suggest(query, 3)) <= 3
