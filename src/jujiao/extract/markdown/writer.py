"""Lines as Markdown, with their headings, lists, quotes, code and tables."""

import re
from collections.abc import Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from jujiao.core.pages import Section
from jujiao.core.printing import escape_line_start, markdown_heading, markdown_line
from jujiao.extract.html.code_blocks import language_of_code
from jujiao.extract.html.layout import Box, Layout, boxes_around, text_of
from jujiao.extract.links import Resolver
from jujiao.extract.markdown.inline import Destinations, inline_markdown
from jujiao.extract.markdown.places import TOP, Place, Placed, place_lines
from jujiao.extract.markdown.sections import Outline, fragment_of_heading, fragment_of_term
from jujiao.extract.markdown.tables import table_markdown

_CODE_WRAPPERS = 7
"""A highlighter with a gutter wraps code in up to six elements, and any may name the language."""
_FENCES = re.compile("```+")
_LETTER = re.compile(r"[^\W\d_]")


class Written(NamedTuple):
    """The fields of a `Page` that hold its main text."""

    text: str
    markdown: str
    """Empty if it would be only plain paragraphs."""
    sections: tuple[Section, ...]


def write(layout: Layout, numbers: Sequence[int], resolver: Resolver) -> Written:
    """Return the lines with these ascending numbers as text, as Markdown and in sections."""
    text = text_of([layout.lines[number] for number in numbers])
    writer = _Writer(Destinations(resolver))
    markdown = writer.markdown(place_lines(layout, numbers))
    return Written(text, markdown, writer.outline.sections(text, markdown))


class _Writer:
    def __init__(self, destinations: Destinations) -> None:
        self.outline = Outline()
        self._destinations = destinations
        self._begun: set[Box] = set()

    def markdown(self, placed: list[Placed]) -> str:
        blocks: list[str] = []
        in_text = in_markdown = index = 0
        is_plain, in_list = True, False
        outline, destinations = self.outline, self._destinations
        while index < len(placed):
            number, line, place = placed[index]
            first, index = index, index + 1
            gap, lead = "\n\n", place.indent
            if place.container and place.container not in self._begun:
                gap, lead = "\n" if in_list and place.in_list else gap, self._begin(place)
            in_list = place.in_list
            gap = gap if blocks else ""
            if number >= outline.next_end:
                outline.leave(number, (in_text, in_markdown + len(gap)))
            if place.block:
                while index < len(placed) and placed[index][2].block is place.block:
                    index += 1
                group = placed[first:index]
                body = self._block(place.block, group, (in_text, in_markdown + len(gap)))
                body = body.replace("\n", "\n" + place.indent) if place.indent else body
                in_text += sum([len(line.text) + 1 for _, line, _ in group if line.text])
            else:
                body = escape_line_start(inline_markdown(line, destinations))
                in_text += len(line.text) + 1 if line.text else 0
            if is_plain:
                is_plain = place is TOP and (not line.spans or body == markdown_line(line.text))
            blocks.append(block := f"{gap}{lead}{body}")
            in_markdown += len(block)
        return "" if is_plain else "".join(blocks)

    def _block(self, box: Box, group: list[Placed], offsets: tuple[int, int]) -> str:
        lines = [line for _, line, _ in group]
        if box.tag == "pre":
            return _fenced(box, text_of(lines))
        texts = [inline_markdown(line, self._destinations) for line in lines]
        if positions := [place.position for _, _, place in group if place.position]:
            return table_markdown(zip(positions, texts, strict=True))
        title, markdown = " ".join(text_of(lines).split()), " ".join(texts)
        if box.tag != "dt":
            level = int(box.tag[1])
            if title:
                self.outline.heading(level, title, fragment_of_heading(box), offsets)
        elif _LETTER.search(title) and (fragment := fragment_of_term(box)):
            level = self.outline.definition(box, title, fragment, offsets)
        else:
            return escape_line_start(markdown)
        return markdown_heading(level, markdown)

    def _begin(self, place: Place) -> str:
        """Return the start of a container's first line, with a bullet for each item that is new."""
        lead = ""
        while place.outer and place.container and place.container not in self._begun:
            self._begun.add(place.container)
            lead, place = place.marker + lead, place.outer
        return place.indent + lead


def _fenced(pre: Box, code: str) -> str:
    wrappers = takewhile(
        lambda box: box.end - box.start <= pre.end - pre.start + 1, boxes_around(pre)
    )
    elements = [box.node for box in islice(wrappers, _CODE_WRAPPERS) if box.node is not None]
    language = language_of_code([*islice(elements[0].iter(), 2), *elements])
    fence = max(_FENCES.findall(code), default="``") + "`"
    return f"{fence}{language}\n{code}\n{fence}"
