"""An export as a table for a spreadsheet: CSV and Excel. No page's text becomes a formula."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import IO

from jujiao.core import limits
from jujiao.core.errors import InputError
from jujiao.core.exports import Exported
from jujiao.core.pages import Reference
from jujiao.core.printing import printable
from jujiao.core.urls import site_of

_CSV_COLUMNS = (
    "url title published author language filetype keywords categories relevance copies fields "
    "change text kind notice attachments site first_seen changed fetched"
).split()
_TIMES = ("first_seen", "changed", "fetched")
_EXCEL_FIRST = ["title", "url", "site", "published", *_TIMES]
_EXCEL_WIDTHS = {"title": 60, "url": 45, "site": 22, "text": 80, **dict.fromkeys(_TIMES, 17)}
_USUAL_WIDTH = 14
_FIRST_EXCEL_YEAR = 1900
_MOST_FIELDS = 50
# Excel's limit is 32,767 UTF-16 units; what is past it spills into the rows below.
_CELL_UNITS = 32_000
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


def field_columns(pages: Iterable[Exported]) -> list[str]:
    """Return the commonest record fields, which each get a column."""
    counts = Counter(name for page in pages for name in page.fields)
    return [name for name, _ in counts.most_common(_MOST_FIELDS)]


def as_csv(pages: Iterable[Exported], fields: Sequence[str] = ()) -> Iterator[str]:
    """Yield a header and a row for each page, in a form that is safe to open in Excel."""
    # Without the mark, Excel reads UTF-8 in the system's own encoding.
    yield "\ufeff" + _csv_row([*_CSV_COLUMNS, *map(_heading, fields)])
    for page in pages:
        values = [_value(page, name) for name in _CSV_COLUMNS]
        yield _csv_row([*values, *(page.fields.get(name) for name in fields)])


def write_xlsx(pages: Iterable[Exported], fields: Sequence[str], file: IO[bytes]) -> None:
    """Write a workbook with a row for each page, and with times in the server's time zone."""
    from xlsxwriter import Workbook

    last = [name for name in _CSV_COLUMNS if name not in _EXCEL_FIRST]
    headings = [*_EXCEL_FIRST, *map(_heading, fields), *last]
    with Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        formats = dict.fromkeys(_TIMES, book.add_format({"num_format": "yyyy-mm-dd hh:mm"}))
        formats["published"] = book.add_format({"num_format": "yyyy-mm-dd"})
        for column, name in enumerate(headings):
            sheet.set_column(column, column, _EXCEL_WIDTHS.get(name, _USUAL_WIDTH))
            sheet.write_string(0, column, _cell(name), bold)
        row = 0
        for row, page in enumerate(pages, 1):
            if row > limits.EXCEL_ROWS:
                raise InputError(f"Excel holds {limits.EXCEL_ROWS:,} rows; export as CSV instead")
            values = [_value(page, name) for name in _EXCEL_FIRST]
            values += [*map(page.fields.get, fields), *(_value(page, name) for name in last)]
            for column, (name, value) in enumerate(zip(headings, values, strict=True)):
                if name in formats and (moment := _moment(value)):
                    sheet.write_datetime(row, column, moment, formats[name])
                elif isinstance(value, float):
                    sheet.write_number(row, column, value)
                elif text := _cell(value):
                    sheet.write_string(row, column, text)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, row, len(headings) - 1)


def _heading(field: str) -> str:
    return f"field: {field}" if field in _CSV_COLUMNS else field


def _value(page: Exported, column: str) -> object:
    return site_of(page.url) if column == "site" else getattr(page, column)


def _moment(value: object) -> datetime | None:
    """Return a date or a time as Excel takes it, or None if it cannot."""
    if not value or (moment := datetime.fromisoformat(str(value))).year < _FIRST_EXCEL_YEAR:
        return None
    return moment.astimezone().replace(tzinfo=None) if moment.tzinfo else moment


def _csv_row(values: Iterable[object]) -> str:
    row = io.StringIO()
    cells = ["'" + cell if _FORMULA.match(cell) else cell for cell in map(_cell, values)]
    # All are quoted, since Excel splits at semicolons in some countries.
    csv.writer(row, quoting=csv.QUOTE_ALL).writerow(cells)
    return row.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, tuple | list):
        value = "\n".join(map(_cell, value))
    elif isinstance(value, Reference):
        value = value.url
    elif isinstance(value, dict):
        value = json.dumps(value, ensure_ascii=False) if value else ""
    text = printable("" if value is None else str(value))
    return text.encode("utf-16-le")[: 2 * _CELL_UNITS].decode("utf-16-le", "ignore")
