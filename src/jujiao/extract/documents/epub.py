"""EPUB books."""

from urllib.parse import unquote

from w3lib.encoding import html_to_unicode

from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.pages import Page
from jujiao.extract.documents.document import body_of, page_from_html
from jujiao.extract.documents.package import Package, member_at

_ENCRYPTION = "META-INF/encryption.xml"


def read_epub(url: str, package: Package) -> Page:
    """Read a book's chapters in their reading order, as one page."""
    root = package.xml("META-INF/container.xml").find(".//{*}rootfile")
    if root is None:
        raise PageError(Cause.CORRUPT, "it names no contents")
    index = member_at(root.get("full-path", ""), "")
    book = package.xml(index)
    files = {
        item.get("id"): member_at(unquote(item.get("href", "")), index)
        for item in book.iterfind("{*}manifest/{*}item")
    }
    # Each chapter is read once, however often it is listed.
    chapters = dict.fromkeys(
        name
        for item in book.iterfind("{*}spine/{*}itemref")
        if (name := files.get(item.get("idref", ""), "")) in package.members
    )
    if not _locked_members(package).isdisjoint(chapters):
        raise PageError(Cause.ENCRYPTED)
    sources = (html_to_unicode(None, package.read(name))[1] for name in chapters)
    return page_from_html(
        url,
        "epub",
        "".join(map(body_of, sources)),
        title=book.findtext("{*}metadata//{*}title", ""),
        author="; ".join(name.text or "" for name in book.iterfind("{*}metadata//{*}creator")),
    )


def _locked_members(package: Package) -> set[str]:
    """A book with no DRM may list its fonts here too."""
    if _ENCRYPTION not in package.members:
        return set()
    references = package.xml(_ENCRYPTION).iterfind(".//{*}CipherReference")
    return {member_at(unquote(reference.get("URI", "")), "") for reference in references}
