"""The way in: any capture to a `Page`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from w3lib.encoding import html_to_unicode

from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.pages import Capture, Page
from jujiao.extract.directives import obey
from jujiao.extract.html import read_html
from jujiao.extract.kinds import Kind, kind_of
from jujiao.extract.row import read_row

if TYPE_CHECKING:
    from jujiao.core.settings import Wrapper


def read(capture: Capture, wrappers: Sequence["Wrapper"] = ()) -> Page:
    """All that can be read in a capture. Raises `PageError` with the cause if nothing can."""
    kind = kind_of(capture)
    if kind is Kind.ROW:
        return read_row(capture)
    if kind in (Kind.PDF, Kind.OFFICE):
        raise PageError(Cause.UNSUPPORTED, kind)
    encoding, source = html_to_unicode(capture.header("content-type"), capture.body)
    if kind is Kind.HTML:
        page = read_html(capture.url, source, encoding)
    else:
        page = Page(capture.url, source.strip().partition("\n")[0], source, filetype=kind.value)
    return obey(page, capture.header_values("x-robots-tag"))
