"""Watches for the operator: the JSON API, and the console's page."""

from typing import Annotated, Any

from fastapi import APIRouter, Response

from jujiao.core import limits
from jujiao.core.errors import InputError
from jujiao.core.news import ChannelReport, WatchReport
from jujiao.core.settings import Watch
from jujiao.web.console.api import NEEDS_TOKEN, Member
from jujiao.web.console.forms import Posted, Values
from jujiao.web.rendering import Text, go_to, page
from jujiao.web.visits import ThisVisit, Visit

_api = APIRouter(prefix="/api/admin/watches", tags=["console"], dependencies=[NEEDS_TOKEN])
_pages = APIRouter(prefix="/admin/watches", include_in_schema=False)


@_api.get("")
def watches(visit: ThisVisit) -> list[WatchReport]:
    """The watches, with how their channels fare and without their URLs."""
    return visit.collection.watches.reports()


@_api.put("")
def put_watch(visit: ThisVisit, watch: Watch) -> WatchReport:
    """Start a watch, or change the one of this name."""
    return visit.collection.watches.add(**watch.model_dump(), replace=True)


@_api.delete("", status_code=204)
def remove_watch(visit: ThisVisit, name: str) -> None:
    """End a watch."""
    visit.collection.watches.remove(name)


@_api.post("/test")
def send_test(visit: ThisVisit, name: Annotated[str, Member]) -> list[ChannelReport]:
    """Send a test message to each of a watch's channels."""
    return visit.collection.watches.test(name)


@_pages.get("")
def show(visit: ThisVisit, q: str = "") -> Response:
    return _page(visit, {"name": q[: limits.WATCH_NAME], "query": q})


@_pages.post("")
def save(visit: ThisVisit, form: Posted) -> Response:
    """Start a watch, or with `existing` change one. Without channels that keeps its own."""
    typed = form.typed
    name, is_edit = typed.get("name", ""), "existing" in typed
    kept = [url for w in visit.settings.watches if is_edit and w.name == name for url in w.notify]
    options: dict[str, Any] = {k: typed.get(k) or None for k in ("schedule", "hour", "language")}
    channels = [line for line in typed.get("notify", "").splitlines() if line.strip()]
    try:
        visit.collection.watches.add(
            name, typed.get("query", ""), notify=channels or kept, replace=is_edit, **options
        )
    except InputError as error:
        return _page(visit, typed, problem=str(error))
    return go_to(visit, "/admin/watches", done=1)


@_pages.post("/test")
def try_out(visit: ThisVisit, name: Text) -> Response:
    return _page(visit, {}, tested={name: send_test(visit, name)})


@_pages.post("/remove")
def remove(visit: ThisVisit, name: Text) -> Response:
    remove_watch(visit, name)
    return go_to(visit, "/admin/watches", done=1)


def _page(
    visit: Visit,
    draft: Values,
    problem: str = "",
    tested: dict[str, list[ChannelReport]] | None = None,
) -> Response:
    return page(
        visit,
        "console/watches.html",
        400 if problem else 200,
        reports={report.name: report for report in watches(visit)},
        blank=Watch.model_construct(name="", notify=()),
        draft=draft,
        problem=problem,
        tested=tested or {},
    )


router = APIRouter()
router.include_router(_api)
router.include_router(_pages)
