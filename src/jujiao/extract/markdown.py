"""Lines as Markdown, with their headings, lists, quotes, code and tables."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from jujiao.extract.layout import HEADINGS, Box, Line

_MAX_INDENT = 24
_MAX_CELL_LINES = 6
_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|\](?=\()")
_BLOCK_SIGN = re.compile(r"#+(?: |$)|>|[-+*] |```|~~~|[-=]+$")
_BACKTICKS = re.compile("`{3,}")
_STRUCTURAL = HEADINGS | {"li", "blockquote", "td", "th"}


@dataclass(slots=True)
class _Place:
    """Where a box stands, in Markdown's terms."""

    indent: str = ""
    heading: str = ""
    item: Box | None = None
    cell: Box | None = None
    table: Box | None = None


_TOP = _Place()


def to_markdown(lines: Sequence[Line]) -> str:
    """Empty if the lines are only paragraphs, which the plain text holds as well."""
    places = _places(_boxes_of(lines))
    if all(places[line.box] is _TOP and not line.is_code for line in lines):
        return ""
    blocks: list[str] = []
    for table, run in groupby(lines, lambda line: places[line.box].table):
        if table:
            blocks.append("\n\n" + "\n".join(_table_rows(list(run), places)))
        else:
            blocks += _blocks(run, places)
    return "".join(blocks).lstrip("\n")


def _boxes_of(lines: Sequence[Line]) -> list[Box]:
    """Parents before their children."""
    boxes: dict[Box, None] = {}
    for line in lines:
        box: Box | None = line.box
        new = []
        while box and box not in boxes:
            new.append(box)
            box = box.parent
        while new:
            boxes[new.pop()] = None
    return list(boxes)


def _places(boxes: Sequence[Box]) -> dict[Box | None, _Place]:
    places: dict[Box | None, _Place] = {None: _TOP}
    layouts = _layout_tables([box for box in boxes if box.tag in ("td", "th")])
    for box in boxes:
        place = places[box.parent]
        if box.tag in _STRUCTURAL:
            if box.tag == "li":
                indent = place.indent + " " * len(_bullet(box))
                place = _Place(indent[-_MAX_INDENT:], "", box, place.cell, place.table)
            elif box.tag == "blockquote":
                place = _Place(
                    (place.indent + "> ")[-_MAX_INDENT:], "", None, place.cell, place.table
                )
            elif box.tag in HEADINGS:
                heading = "#" * int(box.tag[1]) + " "
                place = _Place(place.indent, heading, place.item, place.cell, place.table)
            elif _table_of(box) not in layouts:
                place = _Place("", "", None, box, _table_of(box))
        places[box] = place
    return places


def _layout_tables(cells: list[Box]) -> set[Box | None]:
    """A table with a long cell, or with only one, lays out a page and holds no data."""
    counts = Counter(map(_table_of, cells))
    long = {_table_of(cell) for cell in cells if cell.end - cell.start > _MAX_CELL_LINES}
    return long | {table for table, count in counts.items() if count == 1}


def _table_of(cell: Box) -> Box | None:
    return cell.parent and cell.parent.parent


def _bullet(item: Box) -> str:
    """Markdown numbers a list by itself."""
    return "1. " if item.parent and item.parent.tag == "ol" else "- "


def _blocks(lines: Iterator[Line], places: dict[Box | None, _Place]) -> Iterator[str]:
    begun: set[Box] = set()
    in_list = False
    for line in lines:
        place = places[line.box]
        gap, lead = "\n\n", place.indent
        if place.item and place.item not in begun:
            begun.add(place.item)
            bullet = _bullet(place.item)
            gap, lead = "\n" if in_list else gap, lead[: -len(bullet)] + bullet
        in_list = place.item is not None
        if line.is_code:
            fence = max(_BACKTICKS.findall(line.text), default="``") + "`"
            yield gap + lead + f"{fence}\n{line.text}\n{fence}".replace("\n", "\n" + place.indent)
        else:
            yield gap + lead + place.heading + _escape(line.text)


def _table_rows(lines: list[Line], places: dict[Box | None, _Place]) -> Iterator[str]:
    rows: dict[Box | None, dict[int, str]] = {}
    for cell, run in groupby(lines, lambda line: places[line.box].cell):
        assert cell is not None
        text = " ".join([line.text for line in run]).replace("\n", " ")
        rows.setdefault(cell.parent, {})[cell.column] = _escape(text).replace("|", "\\|")
    columns = 1 + max(max(row) for row in rows.values())
    for number, row in enumerate(rows.values()):
        # Only the heading row must be full.
        width = max(row) + 1 if number else columns
        yield "| " + " | ".join([row.get(column, "") for column in range(width)]) + " |"
        if number == 0:
            yield "|" + " --- |" * columns


def _escape(text: str) -> str:
    """A page's text must not turn into HTML, links or structure."""
    if "<" in text or "](" in text:
        text = _MARKUP.sub(r"\\\g<0>", text)
    return "\\" + text if text[0] in "#>-+*`~=" and _BLOCK_SIGN.match(text) else text
