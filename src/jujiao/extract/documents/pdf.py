"""PDF files."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice

import pypdfium2
from pypdfium2 import raw

from jujiao.core import limits
from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.pages import Page
from jujiao.extract.cleaning import clean_line
from jujiao.extract.documents.printed import PrintedLine, headline_of, page_from_print, text_lines
from jujiao.extract.links import Resolver, bare_links

_TRAILER_BYTES = 4096
_BOOKMARKS = 10_000
_LINE = re.compile(r"[^\r\n]+")
_LOCKED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)


def read_pdf(url: str, body: bytes) -> Page:
    """Read a PDF's paragraphs, title, author and links, and its record if it is a paper."""
    # PDFium would read the start of some cut-off files as if it were all.
    if b"%%EOF" not in body.rstrip(b"\0 \r\n")[-_TRAILER_BYTES:]:
        raise PageError(Cause.CORRUPT, "the PDF has no end")
    try:
        with closing(pypdfium2.PdfDocument(body)) as pdf:
            return _page(url, pdf)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise PageError(Cause.ENCRYPTED) from error
        raise PageError(Cause.CORRUPT, str(error)) from error


def _page(url: str, pdf: pypdfium2.PdfDocument) -> Page:
    pages: list[list[str]] = []
    hrefs: list[str] = []
    headline = ""
    for number in range(len(pdf)):
        with closing(pdf[number]) as sheet, closing(sheet.get_textpage()) as text_page:
            pages.append(text_lines(_LINE.findall(text_page.get_text_range())))
            hrefs += _link_targets(pdf, sheet)
            if number == 0:
                headline = headline_of(_sized_lines(text_page))
    if not any(pages):
        raise PageError(Cause.NO_TEXT, "the PDF may be a scan")
    return page_from_print(
        url,
        "pdf",
        pages,
        title=_property(pdf, "Title"),
        headline=headline,
        author=_property(pdf, "Author"),
        links=bare_links(hrefs, Resolver(url)),
        headings=_bookmarked(pdf),
    )


def _bookmarked(pdf: pypdfium2.PdfDocument) -> dict[str, str]:
    """Return the title of each bookmark, with the tag of a heading at its depth."""
    headings = {}
    for bookmark in islice(pdf.get_toc(), _BOOKMARKS):
        with suppress(UnicodeDecodeError):
            headings[clean_line(bookmark.get_title())] = f"h{min(bookmark.level + 2, 6)}"
    return headings


def _property(pdf: pypdfium2.PdfDocument, name: str) -> str:
    try:
        return str(pdf.get_metadata_value(name))
    except UnicodeDecodeError:
        return ""


def _sized_lines(text_page: pypdfium2.PdfTextPage) -> list[PrintedLine]:
    count = text_page.count_chars()
    return [
        PrintedLine(line[0], _type_size(text_page, (line.start() + line.end()) // 2, count))
        for line in _LINE.finditer(text_page.get_text_range())
    ]


def _type_size(text_page: pypdfium2.PdfTextPage, index: int, count: int) -> float:
    """Return the largest size of three adjacent characters: spaces that PDFium adds have none."""
    sizes = [0.0]
    matrix = raw.FS_MATRIX()
    for near in range(max(0, index - 1), min(count, index + 2)):
        if raw.FPDFText_GetMatrix(text_page, near, matrix):
            sizes.append(abs(raw.FPDFText_GetFontSize(text_page, near) * matrix.d))
    return max(sizes)


def _link_targets(pdf: pypdfium2.PdfDocument, sheet: pypdfium2.PdfPage) -> Iterator[str]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    buffer = ctypes.create_string_buffer(limits.URL_LENGTH)
    while raw.FPDFLink_Enumerate(sheet, position, link):
        action = raw.FPDFLink_GetAction(link)
        if action and 1 < raw.FPDFAction_GetURIPath(pdf, action, buffer, len(buffer)) <= len(
            buffer
        ):
            yield buffer.value.decode(errors="replace")
