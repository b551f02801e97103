"""Saved copies. Only what was read in a page is shown, never the page's own markup."""

from pathlib import PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from fastapi import APIRouter, HTTPException, Response

from jujiao.web.public.api import PageUrl, stored_page
from jujiao.web.public.formatting import as_html
from jujiao.web.rendering import page
from jujiao.web.visits import ThisVisit

router = APIRouter(include_in_schema=False)

_DOCUMENTS = frozenset(
    "pdf doc docx xls xlsx ppt pptx ofd rtf odt ods odp odg epub mht zip".split()
)


@router.get("/saved")
def saved_copy(
    visit: ThisVisit, url: PageUrl, version: int | None = None, changes: bool = False
) -> Response:
    """A page's latest version or another, or with `changes` what changed in it."""
    if not (saved := visit.collection.saved_copy(url, version, changes, visitor=visit.visitor)):
        raise HTTPException(404, "there is no such page in this collection")
    copy, is_latest = saved.page, saved.number == saved.stamps[-1].number
    formatted = as_html(copy.markdown, copy.text)
    has_file = copy.filetype in _DOCUMENTS and is_latest and not saved.withdrawn
    return page(
        visit,
        "saved.html",
        saved=saved,
        is_latest=is_latest,
        copy=copy,
        formatted=formatted,
        has_file=has_file,
    )


@router.get("/saved/file")
def saved_file(visit: ThisVisit, url: PageUrl) -> Response:
    """Send a document as it was fetched or imported, for the browser to save and not to open."""
    copy = stored_page(visit, url)
    capture = copy.filetype in _DOCUMENTS and visit.collection.capture(url, visitor=visit.visitor)
    if not capture:
        raise HTTPException(404, "this page is not a document")
    name = f"{PurePosixPath(unquote(urlsplit(copy.url).path)).stem or 'document'}.{copy.filetype}"
    disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(capture.body, headers=disposition, media_type="application/octet-stream")
