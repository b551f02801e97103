"""Headings in documents that do not mark them, and sections in Markdown that we did not write."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from jujiao.core.pages import Section
from jujiao.extract.cleaning import clean_line
from jujiao.extract.markdown.sections import Outline
from jujiao.extract.wrapping import columns_of

_HEADING_COLUMNS = 70
_NUMERAL = "[一二三四五六七八九十百零〇]{1,5}"
_NUMBERED = re.compile(
    rf"(?P<h2>第(?:{_NUMERAL}|\d{{1,3}})(?:章|编|篇|部分)"
    r"|(?i:chapter|part|appendix) [\dA-Z]{1,4}\b)"
    rf"|(?P<h3>第(?:{_NUMERAL}|\d{{1,3}})节|{_NUMERAL}、|\d\d? (?=[A-Z][a-z]))"
    rf"|(?P<h4>[（(]{_NUMERAL}[）)]|\d\d?\.\d\d?\.? (?=[^\W\da-z]))"
    r"|(?P<h5>\d\d?\.\d\d?\.\d\d?\.? (?=[^\W\da-z]))"
)
# A sentence, a label, or a line of a table of contents with its page.
_NO_HEADING = re.compile(r"[。；;，]|[.,:：]$|[\s.…·]\d+$")
_MARKDOWN_HEADING = re.compile(
    r"^ {0,3}(?P<fence>```+|~~~+)(?s:.*?)(?:^ {0,3}(?P=fence)|\Z)"
    r"|^(?P<signs>#{1,6}) +(?P<title>.+)"
    r"|^(?P<underlined>[^\s#>|-].*)\n(?P<rule>=+|-{2,}) *$",
    re.MULTILINE,
)


def heading_tag(paragraph: str) -> str | None:
    """Return `h2` to `h5` for a paragraph that is numbered as a heading is: 一、, 第二章, 3.1."""
    match = _NUMBERED.match(paragraph)
    if match and columns_of(paragraph) <= _HEADING_COLUMNS and not _NO_HEADING.search(paragraph):
        return match.lastgroup
    return None


def sections_of_markdown(text: str, markdown: str) -> tuple[Section, ...]:
    """Return a section for each heading in the Markdown that is also a line of the text."""
    headings = list(_markdown_headings(markdown))
    starts: dict[str, list[int]] = defaultdict(list)
    titles = {title for _, title, _ in headings}
    for line in re.finditer(".+", text) if titles else ():
        if line[0] in titles:
            starts[line[0]].append(line.start())
    outline, done = Outline(), 0
    for level, title, in_markdown in headings:
        if (index := bisect_left(starts[title], done)) < len(starts[title]):
            outline.heading(level, title, "", (starts[title][index], in_markdown))
            done = starts[title][index] + 1
    return outline.sections(text, markdown)


def _markdown_headings(markdown: str) -> Iterator[tuple[int, str, int]]:
    """Yield each heading's level, text and offset. A full parse would take a second a megabyte."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt()
    for match in _MARKDOWN_HEADING.finditer(markdown):
        if not match["fence"]:
            [inline] = parser.parseInline(match["title"] or match["underlined"])
            shown = (t.content for t in inline.children or () if t.type in ("text", "code_inline"))
            level = len(match["signs"]) if match["signs"] else 1 + (match["rule"][0] == "-")
            yield level, clean_line("".join(shown)), match.start()
