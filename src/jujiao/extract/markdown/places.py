"""Where each line stands in Markdown's terms: in which list item, quote, heading, code or cell."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter

from jujiao.extract.html.layout import HEADINGS, Box, Layout, Line, boxes_around
from jujiao.extract.markdown.inline import alt_of
from jujiao.extract.markdown.tables import CELLS, Position, data_cells, table_of

_MAX_INDENT = 18
"""Lists and quotes are nested no further, since Markdown readers drop what is 20 levels deep."""
_MAX_HEADING_LINES = 3
"""A longer heading is one that was never closed."""
_MAX_CAPTION_LINES = 2
_CONTAINERS = frozenset(("li", "blockquote"))
_STRUCTURAL = HEADINGS | CELLS | _CONTAINERS | {"pre", "dt"}


@dataclass(slots=True, eq=False)
class Place:
    indent: str = ""
    container: Box | None = None
    """The innermost list item or quote."""
    marker: str = ""
    """What begins that container: a bullet, a number or `>`."""
    outer: "Place | None" = None
    """The place of the container itself."""
    in_list: bool = False
    block: Box | None = None
    """The heading, term, `pre` or table whose lines are written together."""
    position: Position | None = None


TOP = Place()
Placed = tuple[int, Line, Place]
"""A line after its number. A line of images alone has the number of the line that follows it."""


def place_lines(layout: Layout, numbers: Sequence[int]) -> list[Placed]:
    """Return the numbered lines, and the images that stand alone among them, with their places."""
    if not numbers:
        return []
    first, last = numbers[0], numbers[-1]
    boxes = [
        box
        for box in reversed(layout.boxes)  # Parents come first, and their children overwrite them.
        if box.tag in _STRUCTURAL and box.end > first and box.start <= last
    ]
    pictures = _pictures_among(layout, numbers)
    cells = {box for box in boxes if box.tag in CELLS and _holds_any(box, numbers)}
    cells |= {box for _, line in pictures for box in boxes_around(line.box) if box.tag in CELLS}
    positions = data_cells(cells)

    places = [TOP] * len(layout.lines)
    by_box: dict[Box, Place] = {}
    for box in boxes:
        by_box[box] = place = _inside(box, places[box.start], positions)
        box.fill(places, place)
    placed = [(number, layout.lines[number], places[number]) for number in numbers]
    if not pictures:
        return placed
    alone = [(n, line, _place_of_picture(line.box, by_box, positions)) for n, line in pictures]
    return sorted(alone + placed, key=itemgetter(0))


def _inside(box: Box, outer: Place, positions: dict[Box, Position]) -> Place:
    """Return the place within a structural box that stands at `outer`."""
    if outer.block and outer.block.tag == "pre":
        return outer
    tag = box.tag
    if tag in CELLS:
        return Place(block=table_of(box), position=positions[box]) if box in positions else outer
    if tag in _CONTAINERS:
        if outer.block or len(outer.indent) >= _MAX_INDENT:
            return outer
        if tag == "blockquote":
            return Place(outer.indent + "> ", box, "> ", outer)
        # Markdown numbers a list by itself.
        marker = "1. " if box.parent and box.parent.tag == "ol" else "- "
        return Place(outer.indent + " " * len(marker), box, marker, outer, True)
    if outer.position or (tag != "pre" and box.end - box.start > _MAX_HEADING_LINES):
        return outer
    return Place(outer.indent, outer.container, outer.marker, outer.outer, outer.in_list, box)


def _place_of_picture(box: Box, by_box: dict[Box, Place], positions: dict[Box, Position]) -> Place:
    """Boxes that hold no text are not among the layout's, and have no place yet."""
    for outer in boxes_around(box):
        if outer in by_box:
            return by_box[outer]
        if outer in positions:
            return _inside(outer, TOP, positions)
    return TOP


def _holds_any(box: Box, numbers: Sequence[int]) -> bool:
    index = bisect_left(numbers, box.start)
    return index < len(numbers) and numbers[index] < box.end


def _pictures_among(layout: Layout, numbers: Sequence[int]) -> list[tuple[int, Line]]:
    """Return the lines of images alone that are part of the numbered text, and have an `alt`."""
    nearby = [
        (number, picture)
        for number, picture in layout.pictures
        if numbers[0] - _MAX_CAPTION_LINES <= number <= numbers[-1] + 1
        and any(not isinstance(image, str) and alt_of(image) for *_, image in picture.spans)
    ]
    around = boxes_around(layout.lines[numbers[0]].box)
    whole = next((box for box in around if box.holds(numbers[-1]) and box.tag != "p"), None)

    def belongs(picture: Line) -> bool:
        boxes = list(boxes_around(picture.box))
        holder = next(box for box in boxes if box.end > box.start)
        # A figure's only text is its caption, which is not main text. A teaser's image is a link.
        is_figure = holder.end - holder.start <= _MAX_CAPTION_LINES and (
            holder.tag == "figure" or not any(link for _, _, link, _ in picture.spans)
        )
        return whole in boxes and (is_figure or _holds_any(holder, numbers))

    return [(number, picture) for number, picture in nearby if belongs(picture)]
