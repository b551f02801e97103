import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from jujiao.collection.formats import as_markdown
from jujiao.core.exports import Exported


def shown(page):
    return LexborHTMLParser(MarkdownIt().render("".join(as_markdown([page])))).body


@pytest.mark.parametrize(
    "line",
    [
        "<img src=x onerror=alert(1)>",
        r"\<img src=x> \\<b>",
        "![a](http://a.test/x)",
        "[a]: http://a.test/x",
        "# Another page",
        "  ```",
        "---",
        "* * *",
        "> 1 < 2 in snake_case",
    ],
)
def test_plain_text_stays_one_paragraph_in_markdown(line):
    body = shown(Exported("http://a.test/", "Title", line))
    assert [node.tag for node in body.iter()] == ["h1", "ul", "p", "hr"]
    assert body.css_first("body > p").text() == line.strip()


def test_a_name_that_is_no_web_url_stays_one_link_in_markdown():
    body = shown(Exported("doi:1><img src=x", "Title"))
    assert body.css_first("li").html.count("<a ") == 1
    assert not body.css("img")
