"""Word, Excel and PowerPoint files, old and new."""

import re
from dataclasses import replace
from typing import Literal

from office_oxide import Document, OfficeOxideError

from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.pages import Page
from jujiao.extract.cleaning import clean_code
from jujiao.extract.documents.document import document_page, layout_of, links_of, page_from_html
from jujiao.extract.documents.headings import sections_of_markdown
from jujiao.extract.documents.package import Package

FormatName = Literal["docx", "xlsx", "pptx", "doc", "xls", "ppt"]

_FOLDERS: dict[str, FormatName] = {"word": "docx", "xl": "xlsx", "ppt": "pptx"}
_STREAMS: dict[str, FormatName] = {
    "WordDocument": "doc",
    "PowerPoint Document": "ppt",
    "Workbook": "xls",
    "Book": "xls",
}
# In a sheet's Markdown: an escape or a link, then what the library leaves unescaped.
_UNESCAPED = re.compile(r"(\\.|\]\([^\s()]*\))|(<br>)|[`~&]|(?<![^\W_])_|_(?![^\W_])")


def read_office(url: str, body: bytes) -> Page:
    """Read a file in the old binary formats, or a new one that a password has locked."""
    return _read(url, body, _compound_formats(body))


def read_office_package(url: str, package: Package) -> Page:
    """Read a .docx, .xlsx or .pptx file, whatever its name says."""
    if package.is_encrypted:
        raise PageError(Cause.ENCRYPTED)
    folders = {name.partition("/")[0] for name in package.members}
    return _read(url, package.body, [name for key, name in _FOLDERS.items() if key in folders])


def _read(url: str, body: bytes, formats: list[FormatName]) -> Page:
    errors = []
    for filetype in formats:
        try:
            with Document.from_bytes(body, filetype) as file:
                return _page(url, filetype, file)
        except OfficeOxideError as error:
            errors.append(str(error))
    if not errors:
        raise PageError(Cause.UNSUPPORTED, "it is no Word, Excel or PowerPoint file")
    is_locked = any("encrypt" in error.lower() or "password" in error.lower() for error in errors)
    raise PageError(Cause.ENCRYPTED) if is_locked else PageError(Cause.CORRUPT, errors[0])


def _page(url: str, filetype: str, file: Document) -> Page:
    properties = file.to_ir()["metadata"]
    if properties.get("text_truncated"):
        raise PageError(Cause.CORRUPT, "part of its text is missing")
    title, author = properties.get("title") or "", properties.get("author") or ""
    if filetype not in ("xls", "xlsx"):
        return page_from_html(url, filetype, file.to_html(), title=title, author=author, base=url)
    # The library's HTML stops after 10,000 rows.
    text = clean_code(file.plain_text())
    markdown = _UNESCAPED.sub(_escaped, file.to_markdown())
    links = links_of(layout_of(file.to_html()), url)
    page = document_page(url, filetype, text, title=title, author=author, links=links)
    return replace(page, markdown=markdown, sections=sections_of_markdown(text, markdown))


def _escaped(match: re.Match[str]) -> str:
    return match[1] or (" " if match[2] else "\\" + match[0])


def _compound_formats(body: bytes) -> list[FormatName]:
    """Return each format whose main stream an OLE file names: one file may embed another."""
    if _has_stream(body, "EncryptedPackage"):
        raise PageError(Cause.ENCRYPTED)
    if not _has_stream(body, "Root Entry"):
        raise PageError(Cause.CORRUPT, "its directory is missing")
    return [filetype for name, filetype in _STREAMS.items() if _has_stream(body, name)]


def _has_stream(body: bytes, name: str) -> bool:
    return f"{name}\0".encode("utf-16-le") in body
