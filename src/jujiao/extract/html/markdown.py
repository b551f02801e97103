"""Lines as Markdown, with their headings, lists, quotes, code and tables."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from jujiao.core.printing import markdown_line
from jujiao.extract.html.layout import HEADINGS, Box, Layout, Line

_MAX_INDENT = 24
_MAX_CELL_LINES = 6
_BACKTICKS = re.compile("```+")
_CELLS = frozenset(("td", "th"))
_STRUCTURAL = HEADINGS | _CELLS | {"li", "blockquote"}


@dataclass(slots=True)
class _Place:
    """Where a line stands, in Markdown's terms."""

    indent: str = ""
    heading: str = ""
    item: Box | None = None
    cell: Box | None = None
    table: Box | None = None


_TOP = _Place()


def to_markdown(layout: Layout, numbers: Sequence[int]) -> str:
    """Return the numbered lines as Markdown, or an empty string if they are only paragraphs."""
    lines, places = layout.lines, _places(layout, numbers)
    if all(places[number] is _TOP and not lines[number].is_code for number in numbers):
        return ""
    blocks: list[str] = []
    for table, run in groupby(numbers, lambda number: places[number].table):
        if table:
            blocks.append("\n\n" + "\n".join(_table_rows(run, lines, places)))
        else:
            blocks += _blocks(run, lines, places)
    return "".join(blocks).lstrip("\n")


def _places(layout: Layout, numbers: Sequence[int]) -> list[_Place]:
    """One for each line of the page, and right for those with the numbers."""
    places = [_TOP] * len(layout.lines)
    first, last = (numbers[0], numbers[-1]) if numbers else (0, -1)
    boxes = [
        box
        for box in reversed(layout.boxes)  # Parents come first, and their children overwrite them.
        if box.tag in _STRUCTURAL and box.end > first and box.start <= last
    ]
    cells = [box for box in boxes if box.tag in _CELLS]
    layouts = _layout_tables([c for c in cells if numbers[bisect_left(numbers, c.start)] < c.end])
    for box in boxes:
        outer = places[box.start]
        if box.tag == "li":
            indent = outer.indent + " " * len(_bullet(box))
            place = _Place(indent[-_MAX_INDENT:], "", box, outer.cell, outer.table)
        elif box.tag == "blockquote":
            place = _Place((outer.indent + "> ")[-_MAX_INDENT:], "", None, outer.cell, outer.table)
        elif box.tag in HEADINGS:
            heading = "#" * int(box.tag[1]) + " "
            place = _Place(outer.indent, heading, outer.item, outer.cell, outer.table)
        elif _table_of(box) not in layouts:
            place = _Place("", "", None, box, _table_of(box))
        else:
            continue
        box.fill(places, place)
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


def _blocks(numbers: Iterable[int], lines: list[Line], places: list[_Place]) -> Iterator[str]:
    begun: set[Box] = set()
    in_list = False
    for number in numbers:
        line, place = lines[number], places[number]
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
            yield f"{gap}{lead}{place.heading}{markdown_line(line.text)}"


def _table_rows(numbers: Iterable[int], lines: list[Line], places: list[_Place]) -> Iterator[str]:
    rows: dict[Box | None, dict[int, str]] = {}
    for cell, run in groupby(numbers, lambda number: places[number].cell):
        assert cell is not None
        text = " ".join([lines[number].text for number in run]).replace("\n", " ")
        rows.setdefault(cell.parent, {})[cell.column] = markdown_line(text).replace("|", "\\|")
    columns = 1 + max(max(row) for row in rows.values())
    for number, row in enumerate(rows.values()):
        # Only the heading row must be full.
        width = max(row) + 1 if number else columns
        yield "| " + " | ".join([row.get(column, "") for column in range(width)]) + " |"
        if number == 0:
            yield "|" + " --- |" * columns
