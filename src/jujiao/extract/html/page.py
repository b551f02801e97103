"""Reads an HTML page, by putting together what the other modules find in it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from jujiao.core.causes import Cause
from jujiao.core.pages import Page
from jujiao.extract.directives import AGENTS, obey
from jujiao.extract.html.bylines import find_author, find_published
from jujiao.extract.html.content import Content, find_content
from jujiao.extract.html.error_pages import error_cause
from jujiao.extract.html.formulas import formulas_to_tex
from jujiao.extract.html.forums import is_thread
from jujiao.extract.html.head import Head, read_head
from jujiao.extract.html.layout import Layout, lay_out, text_of
from jujiao.extract.html.parsing import parse
from jujiao.extract.html.titles import Title, find_title
from jujiao.extract.language import language_of
from jujiao.extract.links import Resolver, anchor_links, bare_links, embedded_links, one_per_target
from jujiao.extract.markdown.writer import write
from jujiao.extract.records import find_fields

if TYPE_CHECKING:
    from jujiao.core.settings import Wrapper

_STUB_WIDTH = 300
"""A page with less text than this may be no more than a note that it has moved."""
_BLANK_WIDTH = 50
_FORWARD_SECONDS = 10
_LINES_BEFORE_TITLE = 2
_LINES_AFTER_TITLE = 10
_LINES_AT_END = 3


class Analysis(NamedTuple):
    """What is known of a page once its title and main text are found."""

    tree: LexborHTMLParser
    head: Head
    layout: Layout
    title: Title
    content: Content


def analyze(url: str, source: str) -> Analysis:
    """Parses a page, and finds its title and its main text."""
    tree = parse(source)
    head = read_head(tree)
    formulas_to_tex(tree)
    layout = lay_out(tree.body or tree.root)
    title = find_title(head, layout)
    content = find_content(layout, title.line, is_thread(url, head, layout))
    return Analysis(tree, head, layout, title, content)


def read_html(
    url: str, source: str, encoding: str, latest: date, wrappers: Sequence["Wrapper"]
) -> Page:
    """Reads all that a page has. `latest` is the last day on which it can have been published."""
    tree, head, layout, title, content = analyze(url, source)
    base = (head.base and Resolver(url, encoding).url(head.base)) or url
    resolver = Resolver(base, encoding)
    text, markdown, sections = write(layout, content.numbers, resolver)
    width = sum([line.width for line in layout.lines[:_STUB_WIDTH]])
    is_stub, is_blank = width < _STUB_WIDTH, width < _BLANK_WIDTH
    refresh = head.refresh if head.refresh and (is_blank or not head.refresh.in_noscript) else None
    onward = one_per_target(bare_links([refresh.href] if refresh else [], resolver), url)
    anchors = anchor_links(layout, set(content.numbers), resolver)
    nearby = _byline_candidates(layout, title, content)
    page = Page(
        url,
        title=title.text,
        text=text,
        markdown=markdown,
        sections=sections,
        aside=text_of(content.aside),
        language=language_of(f"{title.text}\n{text}", head.language),
        author=find_author(head, nearby),
        published=find_published(head, nearby, latest),
        canonical=head.canonical and resolver.url(head.canonical),
        fields=find_fields(url, tree, head, wrappers),
        links=one_per_target(chain(onward, anchors, embedded_links(tree, resolver)), url),
    )
    forwards = is_stub and onward and refresh and refresh.seconds <= _FORWARD_SECONDS
    if withheld := error_cause(page) or (Cause.FORWARDS if forwards else None):
        page = replace(page, withheld=withheld)
    return obey(page, head.meta(*AGENTS))


def _byline_candidates(layout: Layout, title: Title, content: Content) -> list[str]:
    """The lines around the title or the text's start, and the last, where notices are signed."""
    start = title.line
    if start is None:
        start = content.numbers[0] if content.numbers else 0
    after = layout.lines[start + (title.line is not None) : start + _LINES_AFTER_TITLE]
    before = layout.lines[max(0, start - _LINES_BEFORE_TITLE) : start]
    lines = (*after, *before, *content.main[-_LINES_AT_END:])
    return [line.text for line in lines if not line.is_code]
