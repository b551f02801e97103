"""MHT files: a web page, or an Office document, saved with its images as one MIME message."""

from dataclasses import replace
from datetime import date
from email import message_from_bytes
from email.message import Message

from w3lib.encoding import html_to_unicode

from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.pages import Capture, Page
from jujiao.core.urls import resolve
from jujiao.extract.documents.document import LOCAL_BASE, body_of, page_from_html
from jujiao.extract.html.page import read_html

_FROM_OFFICE = "urn:schemas-microsoft-com:office"


def read_mht(capture: Capture, latest: date) -> Page:
    """Read a saved web page as any other, and a saved document whole.

    `latest` is the last day on which the page can have been published.
    """
    lines = capture.body.removeprefix(b"\xef\xbb\xbf").lstrip().splitlines()
    try:
        # MIME lets a line be padded, which the library takes for part of it.
        message = message_from_bytes(b"\n".join(map(bytes.rstrip, lines)))
        parts = [part for part in message.walk() if part.get_content_type() == "text/html"]
    except RecursionError as error:
        raise PageError(Cause.TOO_COMPLEX, "it is nested too deeply") from error
    if not parts:
        raise PageError(Cause.CORRUPT, "it holds no page")
    location = resolve(str(parts[0].get("Content-Location", "")).strip(), LOCAL_BASE)
    encoding, source = _decode(parts[0])
    if _FROM_OFFICE in source and not location:
        # Each sheet of a workbook is a part of its own.
        html = "".join([body_of(_decode(part)[1]) for part in parts])
        return page_from_html(capture.url, "mht", html)
    page = read_html(location or LOCAL_BASE, source, encoding, latest, ())
    return replace(page, url=capture.url, filetype="mht", canonical="")


def _decode(part: Message) -> tuple[str, str]:
    body = part.get_payload(decode=True)
    content_type = f"text/html; charset={part.get_content_charset('')}"
    return html_to_unicode(content_type, body if isinstance(body, bytes) else b"")
