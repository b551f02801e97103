"""Word, Excel and PowerPoint files, old and new."""

from dataclasses import replace
from io import BytesIO
from typing import Literal
from zipfile import BadZipFile, ZipFile

from office_oxide import Document, OfficeOxideError

from jujiao.core import limits
from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.pages import Page
from jujiao.extract.cleaning import clean_code
from jujiao.extract.documents.document import document_page, layout_of, links_of
from jujiao.extract.filetypes import ZIP_MAGIC
from jujiao.extract.html.layout import text_of
from jujiao.extract.html.markdown import to_markdown

FormatName = Literal["docx", "xlsx", "pptx", "doc", "xls", "ppt"]

_FOLDERS: dict[str, FormatName] = {"word": "docx", "xl": "xlsx", "ppt": "pptx"}
_STREAMS: dict[str, FormatName] = {
    "WordDocument": "doc",
    "PowerPoint Document": "ppt",
    "Workbook": "xls",
    "Book": "xls",
}


def read_office(url: str, body: bytes) -> Page:
    """Read an Office file in the format that its contents show, whatever its name says."""
    formats = _zip_formats(body) if body.startswith(ZIP_MAGIC) else _compound_formats(body)
    errors = []
    for filetype in formats:
        try:
            with Document.from_bytes(body, filetype) as file:
                return _page(url, filetype, file)
        except OfficeOxideError as error:
            errors.append(str(error))
    if not errors:
        raise PageError(Cause.UNSUPPORTED, "an archive that is no Word, Excel or PowerPoint file")
    is_locked = any("encrypt" in error.lower() or "password" in error.lower() for error in errors)
    raise PageError(Cause.ENCRYPTED) if is_locked else PageError(Cause.CORRUPT, errors[0])


def _page(url: str, filetype: str, file: Document) -> Page:
    properties = file.to_ir()["metadata"]
    if properties.get("text_truncated"):
        raise PageError(Cause.CORRUPT, "part of its text is missing")
    layout = layout_of(file.to_html())
    if filetype in ("xls", "xlsx"):
        # The library's HTML stops after 10,000 rows.
        text, markdown = clean_code(file.plain_text()), file.to_markdown()
    else:
        text = text_of(layout.lines)
        markdown = to_markdown(layout, range(len(layout.lines)))
    page = document_page(
        url,
        filetype,
        text,
        title=properties.get("title") or "",
        author=properties.get("author") or "",
        links=links_of(layout, url),
    )
    return replace(page, markdown=markdown)


def _zip_formats(body: bytes) -> list[FormatName]:
    try:
        with ZipFile(BytesIO(body)) as archive:
            members = archive.infolist()
    except (BadZipFile, ValueError, NotImplementedError) as error:
        raise PageError(Cause.CORRUPT, str(error)) from error
    folders = {member.filename.partition("/")[0] for member in members}
    formats = [filetype for folder, filetype in _FOLDERS.items() if folder in folders]
    if formats and sum(member.file_size for member in members) > limits.UNPACKED_BYTES:
        raise PageError(Cause.TOO_LARGE, f"it unpacks to over {limits.UNPACKED_BYTES >> 20} MiB")
    if formats and any(member.flag_bits & 1 for member in members):
        raise PageError(Cause.ENCRYPTED)
    return formats


def _compound_formats(body: bytes) -> list[FormatName]:
    """Return each format whose main stream an OLE file names: one file may embed another."""
    if _has_stream(body, "EncryptedPackage"):
        raise PageError(Cause.ENCRYPTED)
    if not _has_stream(body, "Root Entry"):
        raise PageError(Cause.CORRUPT, "its directory is missing")
    return [filetype for name, filetype in _STREAMS.items() if _has_stream(body, name)]


def _has_stream(body: bytes, name: str) -> bool:
    return f"{name}\0".encode("utf-16-le") in body
