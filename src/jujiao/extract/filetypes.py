"""Which kinds of file are read, and which kind a capture is."""

import re
from enum import StrEnum

from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.pages import Capture
from jujiao.extract.file_names import offered_name

ROW_TYPE = "application/vnd.jujiao.page+json"
"""The Content-Type of one imported JSON Lines row."""


class FileType(StrEnum):
    """The kinds of file that each have a reader."""

    HTML = "html"
    TEXT = "txt"
    MARKDOWN = "md"
    XML = "xml"
    PDF = "pdf"
    OFFICE = "office"
    """Word, Excel and PowerPoint's old binary formats."""
    ZIP = "zip"
    """Also the formats that are built on it: new Office files, OpenDocument, OFD and EPUB."""
    RTF = "rtf"
    MHT = "mht"
    ROW = "row"


_DOCUMENT_SUFFIXES = {
    **dict.fromkeys((".doc", ".xls", ".ppt"), FileType.OFFICE),
    **dict.fromkeys(".docx .xlsx .pptx .odt .ods .odp .ofd .epub .zip".split(), FileType.ZIP),
    **dict.fromkeys((".mht", ".mhtml"), FileType.MHT),
    ".pdf": FileType.PDF,
    ".rtf": FileType.RTF,
}
DOCUMENT_SUFFIXES = frozenset(_DOCUMENT_SUFFIXES)
"""The endings of the files that are neither web pages nor plain text."""
WEB_PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
_SUFFIXES = {
    **dict.fromkeys(WEB_PAGE_SUFFIXES, FileType.HTML),
    **dict.fromkeys((".txt", ".text", ".rst", ".csv", ".tsv"), FileType.TEXT),
    **dict.fromkeys((".md", ".markdown"), FileType.MARKDOWN),
    **dict.fromkeys((".xml", ".rss", ".atom"), FileType.XML),
    **_DOCUMENT_SUFFIXES,
}
READABLE_SUFFIXES = frozenset(_SUFFIXES)
"""The endings, in lower case and with their dot, of files worth importing from a folder."""

# gzip is not among them, since sitemaps come that way.
_TEXTLESS_TYPE = re.compile(
    r"(?:audio|video|image|font|model)/|multipart/x-mixed-replace"
    r"|text/(?:css|event-stream|(?:x-)?(?:java|ecma)script)$"
    r"|application/(?:x-)?(?:(?:java|ecma)script|wasm|ogg|font|vnd\.ms-fontobject|shockwave"
    r"|tar$|bzip|xz|7z|(?:vnd\.)?rar|java-archive|iso9660|rpm|(?:vnd\.)?debian"
    r"|vnd\.android|apple-diskimage|bittorrent|mpegurl|vnd\.apple\.mpegurl)"
)
_HTML_START = re.compile(
    rb"<(?:!doctype\s+html|html|head|body|title|meta|script|div|table|h1|p|a|br|frameset)[\s>]",
    re.IGNORECASE,
)
_XML_PROLOGUE = re.compile(rb"(?:\s+|<\?[^>]*>|<!--.*?-->)*+", re.DOTALL)
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_SNIFFED_BYTES = 2048
_MAX_BINARY_SHARE = 0.02
ZIP_MAGIC = b"PK\x03\x04"
OLE_MAGIC = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_SIGNATURE = re.compile(
    rb"(?P<zip>%b)|(?P<office>%b)|(?:\xef\xbb\xbf)?\s*+(?:(?P<rtf>\{\\rtf)"
    rb"|(?P<mht>(?:(?:[\w-]+:|[ \t]).*\n)*?(?i:content-type: *multipart/related)"
    rb"|(?i:mime-version):.*\n(?:.+\n)*?(?i:content-type: *text/html)))" % (ZIP_MAGIC, OLE_MAGIC)
)


def may_hold_text(content_type: str | None) -> bool:
    """Return False if the Content-Type alone shows that the body is not worth downloading."""
    return not _TEXTLESS_TYPE.match(_essence(content_type))


def filetype_of(capture: Capture) -> FileType:
    """Tell a capture's kind by its first bytes, then its Content-Type, then its name.

    Raises PageError if it is of no kind that can be read.
    """
    media = _essence(capture.header("content-type"))
    if media == ROW_TYPE:
        return FileType.ROW
    head = capture.body[:_SNIFFED_BYTES]
    if signature := _SIGNATURE.match(head):
        return FileType(signature.lastgroup or "")
    offered = _suffix(offered_name(capture))
    suffix = offered or suffix_of(capture.url)
    named = _SUFFIXES.get(suffix)
    if head.lstrip().startswith(b"%PDF-") or (
        b"%PDF-" in head and (named is FileType.PDF or media == "application/pdf")
    ):
        return FileType.PDF
    if not may_hold_text(media):
        raise PageError(Cause.UNSUPPORTED, media)
    if head.startswith(_UTF16_MARKS):
        head = head.decode("utf-16", "replace").encode()
    head = head.removeprefix(b"\xef\xbb\xbf")
    if offered in _SUFFIXES and not _starts_as_html(head):
        media = ""  # A script that serves files often leaves its default type on them.
    kind = _textual_kind(head, media, named)
    if kind is None and named in _DOCUMENT_SUFFIXES.values():
        raise PageError(Cause.CORRUPT, f"it does not start as a {suffix} file does")
    if kind is None:
        raise PageError(Cause.UNSUPPORTED, media)
    return kind


def suffix_of(url: str) -> str:
    return _suffix(url.partition("?")[0].rpartition("/")[2])


def _suffix(name: str) -> str:
    return "." + name.rpartition(".")[2].lower() if "." in name else ""


def _essence(content_type: str | None) -> str:
    return re.split("[;,]", content_type or "", maxsplit=1)[0].strip().lower()


def _starts_as_html(head: bytes) -> bool:
    prologue = _XML_PROLOGUE.match(head)
    return bool(_HTML_START.match(head, prologue.end() if prologue else 0))


def _textual_kind(head: bytes, media: str, named: FileType | None) -> FileType | None:
    starts_as_html = _starts_as_html(head)
    if not starts_as_html and len(_BINARY.findall(head)) > 1 + _MAX_BINARY_SHARE * len(head):
        return None
    if media in ("text/html", "application/xhtml+xml"):
        prologue = _XML_PROLOGUE.match(head)
        is_feed = prologue and head.startswith((b"<rss", b"<feed", b"<urlset"), prologue.end())
        return FileType.XML if is_feed else FileType.HTML
    if media in ("text/markdown", "text/x-markdown") or named is FileType.MARKDOWN:
        return FileType.MARKDOWN
    if named is FileType.TEXT or (
        media == "text/plain" and named not in (FileType.HTML, FileType.XML)
    ):
        return FileType.TEXT
    if starts_as_html or named is FileType.HTML:
        return FileType.HTML
    if (
        media.endswith(("/xml", "+xml"))
        or named is FileType.XML
        or head.lstrip().startswith(b"<?xml")
    ):
        return FileType.XML
    if named is None and (media in ("", "application/octet-stream") or media.startswith("text/")):
        return FileType.TEXT
    return None
