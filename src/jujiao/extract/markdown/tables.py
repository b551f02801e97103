"""Tables as Markdown, with each cell in its own row and column."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from selectolax.lexbor import LexborNode

from jujiao.extract.html.layout import Box

CELLS = frozenset(("td", "th"))
Position = tuple[int, int]
"""A cell's row and column."""

# By judgement. A longer cell holds an article, and a wider or emptier grid is no table of data.
_MAX_CELL_LINES = 6
_MAX_COLUMNS = 1000
_MAX_SLOTS_PER_CELL = 50


def table_of(cell: Box) -> Box | None:
    return cell.parent and cell.parent.parent


def data_cells(cells: Iterable[Box]) -> dict[Box, Position]:
    """Return the position of each cell whose table holds data, and does not just lay out a page."""
    tables: dict[Box | None, list[Box]] = defaultdict(list)
    for cell in cells:
        tables[table_of(cell)].append(cell)
    positions: dict[Box, Position] = {}
    for table, own in tables.items():
        sizes = Counter(cell.end - cell.start for cell in own)
        if table and table.node and len(own) - sizes[0] > 1 and max(sizes) <= _MAX_CELL_LINES:
            grid = _grid(table.node)
            found = {c: grid[c.node.mem_id] for c in own if c.node and c.node.mem_id in grid}
            rows, columns = ({position[axis] for position in found.values()} for axis in (0, 1))
            is_dense = len(rows) * len(columns) <= _MAX_SLOTS_PER_CELL * len(own)
            if is_dense and len(found) == len(own):
                positions |= found
    return positions


def table_markdown(cells: Iterable[tuple[Position, str]]) -> str:
    """Return a table of these pieces of Markdown. A merged cell fills only its first slot."""
    rows: dict[int, dict[int, str]] = defaultdict(dict)
    for (row, column), text in cells:
        earlier = rows[row].get(column)
        rows[row][column] = f"{earlier} {text}" if earlier else text
    columns = sorted({column for row in rows.values() for column in row})
    lines = [
        "| " + " | ".join([row.get(column, "").replace("|", "\\|") for column in columns]) + " |"
        for row in rows.values()
    ]
    lines.insert(1, "|" + " --- |" * len(columns))
    return "\n".join(lines)


def _grid(table: LexborNode) -> dict[int, Position]:
    """Place the cells as a browser does, and return their positions by their nodes' `mem_id`."""
    positions: dict[int, Position] = {}
    row = 0
    for group in table.iter():
        free_from: dict[int, int] = {}  # For each column, the first row that no cell covers.
        for cells in group.iter():
            column = 0
            for cell in cells.iter():
                if cell.tag not in CELLS:
                    continue
                while free_from.get(column, 0) > row:
                    column += 1
                if column >= _MAX_COLUMNS:
                    return {}
                positions[cell.mem_id] = row, column
                attributes = cell.attributes
                width = min(_span(attributes.get("colspan")) or 1, _MAX_COLUMNS)
                if (height := _span(attributes.get("rowspan"))) != 1:
                    end = row + (height or 2**31)  # 0 spans the rest of the group.
                    free_from |= dict.fromkeys(range(column, column + width), end)
                column += width
            row += 1
    return positions


def _span(value: str | None) -> int:
    digits = (value or "").strip()[:6]
    return int(digits) if digits.isdecimal() else 1
