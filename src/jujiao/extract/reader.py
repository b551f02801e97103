"""Reads any capture into a `Page`, with the reader for its kind of file."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from html import escape
from typing import TYPE_CHECKING

from w3lib.encoding import html_to_unicode

from jujiao.core.pages import Capture, Page
from jujiao.extract.directives import obey
from jujiao.extract.documents.row import read_row
from jujiao.extract.file_names import header_text, with_offered_title
from jujiao.extract.filetypes import FileType, filetype_of
from jujiao.extract.html.error_pages import error_cause
from jujiao.extract.html.page import read_html

if TYPE_CHECKING:
    from jujiao.core.settings import Wrapper

_TIME_ZONES = timedelta(days=1)
_NOTE_BYTES = 200


def read(capture: Capture, wrappers: Sequence["Wrapper"] = ()) -> Page:
    """Return all that can be read in a capture. Raises `PageError` if nothing can."""
    page = _read(capture, wrappers)
    if page.filetype != FileType.HTML:
        page = with_offered_title(page, capture)
    return obey(page, capture.header_values("x-robots-tag"))


def _read(capture: Capture, wrappers: Sequence["Wrapper"]) -> Page:
    kind, refresh = filetype_of(capture), capture.header("refresh")
    if refresh and kind is FileType.TEXT and len(capture.body) < _NOTE_BYTES:
        kind = FileType.HTML  # It is empty, or a note that the page has moved.
    # Most crawls meet only HTML, so the other readers load on demand.
    match kind:
        case FileType.ROW:
            return read_row(capture)
        case FileType.PDF:
            from jujiao.extract.documents.pdf import read_pdf

            return read_pdf(capture.url, capture.body, capture.transcript or {})
        case FileType.OFFICE:
            from jujiao.extract.documents.office import read_office

            return read_office(capture.url, capture.body)
        case FileType.ZIP:
            from jujiao.extract.documents.archive import read_zip

            return read_zip(capture, read)
        case FileType.RTF:
            from jujiao.extract.documents.rtf import read_rtf

            return read_rtf(capture.url, capture.body)
        case FileType.MHT:
            from jujiao.extract.documents.mht import read_mht

            return read_mht(capture, _latest_date(capture))
        case FileType.HTML:
            encoding, source = _decode(capture)
            if refresh:
                content = escape(header_text(refresh, capture.url))
                source += f'<meta http-equiv="refresh" content="{content}">'
            return read_html(
                capture.url, source, encoding, _latest_date(capture), wrappers, capture.pager_aids
            )
        case FileType.XML | FileType.MARKDOWN | FileType.TEXT:
            from jujiao.extract.documents.texts import READERS

            page = READERS[kind](capture.url, _decode(capture)[1])
            return page if capture.resource else replace(page, withheld=error_cause(page))


def _decode(capture: Capture) -> tuple[str, str]:
    return html_to_unicode(capture.header("content-type"), capture.body, url=capture.url)


def _latest_date(capture: Capture) -> date:
    """Return the last day on which the page can have been published: the day it was fetched."""
    if not capture.time:
        return date.max
    return (datetime.fromtimestamp(capture.time, UTC) + _TIME_ZONES).date()
