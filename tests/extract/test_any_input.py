"""Whatever comes in, `read` gives a well-formed page or a `PageError`."""

import json
from contextlib import suppress
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from jujiao.core import limits
from jujiao.core.errors import PageError
from jujiao.core.urls import id_of
from jujiao.extract.filetypes import ROW_TYPE
from tests.support.documents import URL, make_docx, make_pdf, read_page

TAGS = "a div p h1 li ol table tr td pre nav main section title script noscript frameset blockquote"
ATTRIBUTES = ["", " href", " href=x", " href=?", " class=comment", " hidden", " colspan=²", "/"]
FRAGMENTS = st.one_of(
    st.builds("<{}{}>".format, st.sampled_from(TAGS.split()), st.sampled_from(ATTRIBUTES)),
    st.builds("</{}>".format, st.sampled_from(TAGS.split())),
    st.builds("<meta http-equiv=refresh content='{}'>".format, st.text("0.;, url=x", max_size=9)),
    st.sampled_from(["Forum", "A sentence that is long enough to count as prose.", "中文", "<!--"]),
    st.text(max_size=5),
)
KEYS = st.sampled_from(["@type", "@graph", "@id", "name", "author", "offers", "text", "fields"])
JSON = st.recursive(
    st.none() | st.floats() | st.sampled_from(["", "x", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)


def check(body, content_type):
    with suppress(PageError):
        page = read_page(body, content_type=content_type)
        texts = [page.title, page.text, page.markdown, page.aside, page.author]
        "".join(texts + [field.value for field in page.fields]).encode()
        ids = [link.id for link in page.links]
        assert len({id_of(URL), *ids}) == len(ids) + 1


@pytest.mark.parametrize("content_type", ["text/html", "text/xml", "text/markdown", "text/plain"])
@given(st.lists(FRAGMENTS, max_size=30))
def test_tag_soup(content_type, fragments):
    check("".join(fragments), content_type)


@given(JSON)
def test_any_json(value):
    check(f'<script type="application/ld+json">{json.dumps(value)}</script>', "text/html")
    check(json.dumps(value), ROW_TYPE)


@pytest.mark.parametrize(
    "file", [make_pdf(["摘要", "Text"]), make_docx("Text")], ids=["pdf", "docx"]
)
@given(st.integers(0, 1200), st.binary(min_size=1, max_size=4))
def test_damaged_documents(file, position, junk):
    check(file[:position] + junk + file[position + len(junk) :], None)


@given(st.lists(st.tuples(st.sampled_from(["p", "div", "li", "h2"]), st.integers(1, 20))))
def test_no_sentence_of_a_plain_page_is_lost_or_repeated(blocks):
    sentences = [f"{'word ' * length}<{n}>." for n, (_, length) in enumerate(blocks)]
    html = "".join(
        f"<{tag}>{escape(s)}</{tag}>" for (tag, _), s in zip(blocks, sentences, strict=True)
    )
    page = read_page(html)
    assert sorted(page.text.splitlines() + page.aside.splitlines()) == sorted(sentences)


@pytest.mark.parametrize("opening", ["<div>", "<div></b>", "<ul><li>", "<span>", "<table><tr><td>"])
@pytest.mark.parametrize("depth", [limits.HTML_NESTING - 1, 20 * limits.HTML_NESTING])
def test_a_deep_page_keeps_its_text_and_links(opening, depth):
    page = read_page(opening * depth + 'The <a href="x">bottom</a> of it.')
    assert (page.text, len(page.links)) == ("The bottom of it.", 1)


@pytest.mark.parametrize("tag", ["font", "FONT"])
def test_a_flattened_page_keeps_its_words_whole(tag):
    page = read_page("<div>" * 20 * limits.HTML_NESTING + f"<{tag}>搜索</{tag}>引擎")
    assert page.text == "搜索引擎"


@pytest.mark.parametrize("text", [r"See \<img src=x> here.", "[a]: http://a.test/", "* * *", "___"])
def test_text_stays_text_in_markdown(text):
    page = read_page(
        f"<h2>Heading</h2><p>A first sentence.</p><p>{escape(text)}</p><p>The end.</p>"
    )
    assert f"<p>{escape(text)}</p>" in MarkdownIt().render(page.markdown)
