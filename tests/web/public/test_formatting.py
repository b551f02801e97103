"""A saved copy, and Markdown in any reader, show the page's characters and nothing active."""

from html import escape

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from jujiao.collection.formats import as_markdown
from jujiao.core.exports import Exported
from jujiao.web.public.formatting import as_html
from tests.support.documents import assert_sections_cover, read_page

READER = MarkdownIt().enable(["table", "strikethrough"])
PIECES = [*"\\`*_~<>&[]()!#|-+=:;.1a中 \n\u200b", "&amp;", "](", "__", "1. ", "```", "<b>", "@a.b"]
TEXT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)
WRAPPERS = [
    *(f"<{tag}>{{0}}</{tag}>" for tag in "p h2 blockquote pre code sup b".split()),
    "<ul><li>{0}</li></ul>",
    "<ol><li>{0}</li><li>{0}</li></ol>",
    "<dl><dt id=t>t{0}</dt><dd>{0}</dd></dl>",
    "<table><tr><td>{0}</td><td rowspan=2>x</td></tr><tr><td>y</td></tr></table>",
    '<a href="/(a&amp;amp;#`">{0}</a>',
    '<a href="#b">{0}</a>',
    '<a href="mailto:c">{0}</a>',
    '{0}<img src="i" alt="[`*">',
    "{0}<br>",
]
HTML = st.recursive(
    TEXT.map(escape),
    lambda inner: st.builds(
        str.format, st.sampled_from(WRAPPERS), st.lists(inner, min_size=1, max_size=3).map("".join)
    ),
    max_leaves=8,
)


def characters(text):
    return "".join(text.split())


def shown(html):
    return characters(LexborHTMLParser(str(html)).body.text())


@settings(max_examples=300)
@given(st.lists(HTML, max_size=4).map("".join))
@example(r"<p>Use __name__, *.alert and *.crit, and ('\') here.</p><p>3. Then stop.</p>")
@example("<ul><li>" * 30 + "a_b_ *c*")
def test_a_saved_copy_and_rendered_markdown_have_the_characters_of_the_page(html):
    page = read_page(f"<section><h1>Title</h1><h2>Part</h2>{html}</section>")
    if not page.markdown:
        return
    assert shown(READER.render(page.markdown)) == characters(page.text)
    assert shown(as_html(page.markdown, page.text)) == characters(page.text)
    if page.sections:
        assert_sections_cover(page)


@given(TEXT, st.lists(TEXT, max_size=4).map("\n".join))
def test_an_export_of_plain_text_has_its_characters(title, text):
    [markdown] = as_markdown([Exported("http://a.test/", f"T{title}", text)])
    assert shown(READER.render(markdown)) == characters(f"T{title}URL: http://a.test/{text}")


@pytest.mark.parametrize("text", ["Use __name__ here", "*.alert and *.crit*", r"('\')", "3. Stop"])
def test_markdown_that_would_drop_characters_is_not_shown(text):
    assert as_html(f"## Part\n\n{text}", f"Part\n{text}") is None


def test_only_web_links_are_active_and_nothing_is_requested():
    markdown = (
        '[a](http://a.test/"x) [b](javascript:go()) [c](/admin) [d](//a.test) [e](file:///etc) '
        '![f"](http://a.test/f.png) <img src=x> <http://a.test/>'
    )
    tree = LexborHTMLParser(str(as_html(markdown, "")))
    assert [link.attributes["href"] for link in tree.css("[href]")] == ["http://a.test/%22x"]
    assert not tree.css("img, [src]")
    assert tree.css_first("[role=img]").attributes["aria-label"] == 'f"'
