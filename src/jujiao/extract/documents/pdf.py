"""PDF files."""

import ctypes
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from statistics import median

import pypdfium2
from pypdfium2 import raw

from jujiao.core import limits
from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.pages import Page
from jujiao.extract.cleaning import clean_line
from jujiao.extract.documents.document import document_page, usable_property
from jujiao.extract.documents.papers import read_paper
from jujiao.extract.html.titles import TITLE_LENGTH
from jujiao.extract.links import Resolver, bare_links
from jujiao.extract.wrapping import paragraphs

_TRAILER_BYTES = 4096
# By judgement: a title is near the top, a size larger than the text, and all in about one size.
_TITLE_SEARCH_LINES = 12
_TITLE_SCALE = 1.15
_SAME_SIZE = 0.93
_LINE = re.compile(r"[^\r\n]+")
_PAGE_NUMBER = re.compile(r"[-—–\s]*(?:第 ?)?\d{1,4}(?: ?页| ?/ ?\d+)?[-—–\s]*")
_LOCKED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
# A font that draws a radical and a character with one glyph makes PDF writers name the radical.
_AS_TYPED = str.maketrans(
    "⺟⺠⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳",
    "母民西见角贝车长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟",
) | {
    code: unicodedata.normalize("NFKC", chr(code))
    for code in (*range(0x2F00, 0x2FD6), *range(0xFB00, 0xFB07))
}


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
            text = text_page.get_text_range().translate(_AS_TYPED)
            pages.append(_lines(text))
            hrefs += _link_targets(pdf, sheet)
            if number == 0:
                headline = _headline(text_page)
    if not any(pages):
        raise PageError(Cause.NO_TEXT, "the PDF may be a scan")
    title = usable_property(_property(pdf, "Title")) or headline
    page = document_page(
        url,
        "pdf",
        "\n".join(paragraphs(pages)),
        title=title,
        author=_property(pdf, "Author"),
        links=bare_links(hrefs, Resolver(url)),
    )
    paper = read_paper(pages, headline or page.title)
    if paper is None:
        return page
    author = "; ".join(paper.authors) or page.author
    return replace(page, title=paper.title, author=author, fields=paper.fields())


def _property(pdf: pypdfium2.PdfDocument, name: str) -> str:
    try:
        return str(pdf.get_metadata_value(name))
    except UnicodeDecodeError:
        return ""


def _lines(text: str) -> list[str]:
    """Return a page's lines without its number, which would cut a sentence that goes on."""
    lines = [line for line in map(clean_line, _LINE.findall(text)) if line]
    for edge in (-1, 0):
        if len(lines) > 1 and _PAGE_NUMBER.fullmatch(lines[edge]):
            del lines[edge]
    return lines


def _headline(text_page: pypdfium2.PdfTextPage) -> str:
    """Return the first run of lines in the largest type, if that is clearly larger than most."""
    count = text_page.count_chars()
    lines = [
        (line[0], _type_size(text_page, (line.start() + line.end()) // 2, count))
        for line in _LINE.finditer(text_page.get_text_range())
        if len(line[0].strip()) > 1
    ]
    if not lines:
        return ""
    largest = max(size for _, size in lines[:_TITLE_SEARCH_LINES])
    if largest < _TITLE_SCALE * median(size for _, size in lines):
        return ""
    run: list[str] = []
    for line, size in lines[:_TITLE_SEARCH_LINES]:
        if size >= _SAME_SIZE * largest:
            run.append(line)
        elif run:
            break
    return clean_line("\n".join(run).translate(_AS_TYPED))[:TITLE_LENGTH]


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
