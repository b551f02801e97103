import pytest
from hypothesis import given
from hypothesis import strategies as st

from jujiao.core import limits
from jujiao.core.errors import InputError
from jujiao.core.query import AndNode, Filter, Group, NotNode, OrNode, Quoted, Words, parse

a, b, c = map(Words, "abc")


@pytest.mark.parametrize(
    ("query", "items"),
    [
        ("a b OR c", [a, OrNode((b, c))]),
        ("a AND b OR c", [OrNode((AndNode((a, b)), c))]),
        ("a AND (b OR c)", [AndNode((a, Group((OrNode((b, c)),))))]),
        ("a NOT b -c", [a, NotNode(b), NotNode(c)]),
        ('-"a b" "a b"~5', [NotNode(Quoted("a b")), Quoted("a b", 5)]),
        (
            'site:x.cn:80 intitle:"a b"',
            [Filter("site", Words("x.cn:80")), Filter("intitle", Quoted("a b"))],
        ),
        ("a (b c)", [a, b, c]),
        ("a-b --c - a", [Words("a-b"), Words("--c"), Words("-"), a]),
        ("a or b", [a, Words("or"), b]),
        ('a "b c', [a, b, c]),
        ("OR a AND", [Words("OR"), a, Words("AND")]),
        ("a AND OR b", [AndNode((a, Words("OR"))), b]),
    ],
)
def test_parses(query, items):
    assert parse(query) == Group(tuple(items))


def test_chinese_punctuation_is_its_ascii_form():
    typed = "“甲 乙”～３　（丙 ＯＲ 「丁」）　－戊 ｓｉｔｅ：ａ．ｃｎ"
    assert parse(typed) == parse('"甲 乙"~3 (丙 OR "丁") -戊 site:a.cn')


@pytest.mark.parametrize(
    "make",
    [
        lambda past: "a" * (limits.QUERY_LENGTH + past),
        lambda past: (
            "(" * (limits.QUERY_NESTING + past) + "a" + ")" * (limits.QUERY_NESTING + past)
        ),
        lambda past: "NOT " * (limits.QUERY_NESTING + past) + "a",
    ],
)
def test_limits(make):
    assert parse(make(0)).items
    with pytest.raises(InputError, match="the query is"):
        parse(make(1))


PIECES = ["a", "b", " ", " ", "AND", "OR", "NOT", "(", ")", '"', "-", ":", "~", "2", "“"]


def leaves(node):
    match node:
        case Words(text) | Quoted(text):
            return text
        case Filter(name, value):
            return name + value.text
        case NotNode(item):
            return leaves(item)
    return "".join(map(leaves, node.items))


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_anything_parses_and_keeps_its_words(query):
    assert [c for c in leaves(parse(query)) if c in "ab"] == [c for c in query if c in "ab"]
