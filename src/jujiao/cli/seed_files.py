"""Reads the seeds in a file: a list, a spreadsheet, or a browser's bookmarks."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from io import StringIO
from pathlib import Path
from typing import Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

from jujiao.core.errors import InputError
from jujiao.core.files import decode
from jujiao.core.reports import Problem
from jujiao.core.seeds import read_seeds, seed_of, seeds_in_line, usable, without_comment
from jujiao.core.settings import Seed

_WORKBOOKS: dict[bytes, Literal["xlsx", "xls"]] = {
    b"PK\x03\x04": "xlsx",
    b"\xd0\xcf\x11\xe0": "xls",
}
_SHEET_ROWS = 10_000
"""The library gives no more rows of a sheet with their links."""
_HTML = re.compile(r"\s*<(?:!doctype|html|meta|dl|!--|\?xml)", re.IGNORECASE)
_URL_HEADING = re.compile(r"url|link|address|site|domain|网址|網址|链接|地址|域名", re.IGNORECASE)
_WEIGHT_HEADING = re.compile(r"weight|权重|權重", re.IGNORECASE)

Row = tuple[str, list[str]]
"""What a row is called in messages, and its cells."""


def read_seed_file(path: Path, report: Callable[[Problem], None]) -> Iterator[Seed]:
    """Yield the seeds in the file, and report each row, line or bookmark that gives none."""
    data, name = path.read_bytes(), str(path)
    if data[:4] in _WORKBOOKS:
        for sheet in _sheets(data, name):
            yield from _table_seeds(sheet, report)
        return
    text = decode(data)
    if "\0" in text:
        raise InputError(f"{name} is not a text file, a spreadsheet or a file of bookmarks")
    if bookmarks := _bookmarks(text):
        yield from usable(map(seed_of, bookmarks), name, report)
    elif path.suffix.lower() in (".csv", ".tsv"):
        yield from _table_seeds(_csv_rows(text, name), report)
    else:
        yield from read_seeds(text, name, report)


def _bookmarks(text: str) -> list[str]:
    """Return the URLs in bookmarks that are exported as HTML or backed up as JSON."""
    if _HTML.match(text):
        return [link.attributes["href"] or "" for link in LexborHTMLParser(text).css("a[href]")]
    urls: list[str] = []

    def note(entry: dict[str, object]) -> None:
        urls.extend(str(entry[key]) for key in ("url", "uri") if entry.get(key))

    with suppress(ValueError, RecursionError):
        json.loads(text, object_hook=note)
        return urls
    return []


def _sheets(data: bytes, name: str) -> Iterator[list[Row]]:
    from office_oxide import Document, OfficeOxideError

    try:
        with Document.from_bytes(data, _WORKBOOKS[data[:4]]) as workbook:
            tables = LexborHTMLParser(workbook.to_html()).css("table")
    except OfficeOxideError:
        raise InputError(f"{name} can't be read as an Excel workbook: save it as CSV") from None
    for table in tables:
        if len(rows := table.css("tr")) >= _SHEET_ROWS:
            raise InputError(f"{name} has a sheet of {_SHEET_ROWS:,} rows or more: save it as CSV")
        yield [(name, [_cell_text(cell) for cell in row.css("td, th")]) for row in rows]


def _cell_text(cell: LexborNode) -> str:
    link = cell.css_first("a[href^=http]")
    return (link and link.attributes["href"]) or cell.text(separator=" ")


def _csv_rows(text: str, name: str) -> Iterator[Row]:
    rows = csv.reader(StringIO(text, newline=""), delimiter=max(",;\t", key=text.count))
    try:
        yield from ((f"{name}, line {rows.line_num}", cells) for cells in rows)
    except csv.Error as error:
        raise InputError(f"{name}, line {rows.line_num}: {error}") from None


def _table_seeds(rows: Iterable[Row], report: Callable[[Problem], None]) -> Iterator[Seed]:
    """A weight stands in the column that is headed so; without headings, after its URL."""
    headings: list[str] = []
    has_begun = False
    for subject, cells in rows:
        cells = [" ".join(cell.split()) for cell in cells]
        if not without_comment(" ".join(cells)):
            continue
        found = list(_row_seeds(cells, headings))
        has_begun = has_begun or any(isinstance(seed, Seed) for seed in found)
        if not has_begun and any(map(_URL_HEADING.search, cells)):
            headings = cells
        else:
            yield from usable(found, subject, report)


def _row_seeds(cells: list[str], headings: list[str]) -> Iterator[Seed | InputError]:
    named = zip(headings, cells, strict=False)
    weight = next((cell for heading, cell in named if _WEIGHT_HEADING.search(heading)), "")
    # Quotes keep a comma in a cell's URL.
    line = "\t".join(f'"{cell}"' if "," in cell else cell for cell in cells if cell)
    return seeds_in_line(line, weight if headings else None)
