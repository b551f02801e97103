"""The console's pages for watching and steering the crawl, and the buttons on them."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Response

from jujiao.core.errors import InputError
from jujiao.core.names import SiteStanding
from jujiao.core.pages import PageKind
from jujiao.web.console import api as console_api
from jujiao.web.console.api import seeds_in
from jujiao.web.console.forms import Posted, Values
from jujiao.web.refusals import status_of
from jujiao.web.rendering import Text, go_back, go_to, page
from jujiao.web.visits import ThisVisit, Visit

router = APIRouter(prefix="/admin", include_in_schema=False)

Flag = Annotated[bool, Form()]
_SITES_SHOWN = 200
_WORDS_SHOWN = 30


@router.get("")
@router.get("/")
def overview(visit: ThisVisit) -> Response:
    report = console_api.overview(visit)
    if not (visit.settings.starts or report.status.pages or report.status.queued):
        return _first_run(visit, {})
    return page(visit, "console/overview.html", report=report, status=report.status)


@router.post("/start")
def start(visit: ThisVisit, form: Posted) -> Response:
    sites = form.typed.get("sites", "")
    current = _first_settings(visit)
    edited = form.edited(current)
    changes: dict[str, Any] = {name: text or None for name, text in edited.items()}
    try:
        form.check(current)
        visit.collection.add(*seeds_in(sites), **changes)
    except InputError as error:
        return _first_run(visit, edited | {"sites": sites}, error)
    return go_to(visit, "/admin")


def _first_settings(visit: Visit) -> Values:
    return {"topic": visit.settings.topic, "stay": "true" if visit.settings.stay else ""}


def _first_run(visit: Visit, typed: Values, error: InputError | None = None) -> Response:
    shown, status = _first_settings(visit), status_of(error) if error else 200
    values = {"sites": ""} | shown | typed
    return page(
        visit, "console/start.html", status, shown=shown, problem=str(error or ""), **values
    )


@router.post("/pause")
def pause(visit: ThisVisit, paused: Flag) -> Response:
    console_api.pause(visit, paused)
    return go_to(visit, "/admin")


@router.get("/review")
def review(visit: ThisVisit) -> Response:
    pages, lexicon = console_api.least_certain(visit), console_api.lexicon(visit, _WORDS_SHOWN)
    return page(visit, "console/review.html", pages=pages, lexicon=lexicon)


@router.post("/mark")
def mark(
    visit: ThisVisit, url: Text, on_topic: Annotated[bool | None, Form()] = None, back: Text = ""
) -> Response:
    console_api.mark(visit, url, on_topic)
    return go_back(visit, back, "/admin/review")


@router.get("/why")
def why(visit: ThisVisit, url: str = "") -> Response:
    try:
        story = console_api.why(visit, url) if url.strip() else None
    except InputError as error:
        return page(visit, "console/why.html", 400, url=url, why=None, problem=str(error))
    stored = story and visit.collection.page(story.url)
    return page(visit, "console/why.html", url=url, why=story, stored=stored)


@router.post("/file")
def file(
    visit: ThisVisit,
    url: Text,
    categories: Annotated[list[str] | None, Form()] = None,
    automatic: Flag = False,
) -> Response:
    console_api.file(visit, url, None if automatic else categories or [])
    return go_to(visit, "/admin/why", url=url, done=1)


@router.post("/kind")
def correct_kind(
    visit: ThisVisit, url: Text, kind: Annotated[PageKind | None, Form()] = None
) -> Response:
    console_api.correct_kind(visit, url, kind)
    return go_to(visit, "/admin/why", url=url, done=1)


@router.post("/remove")
def remove(visit: ThisVisit, url: Text, back: Text = "") -> Response:
    console_api.remove_page(visit, url)
    return go_back(visit, back, "/admin/why")


@router.get("/sites")
def sites(visit: ThisVisit, containing: str = "") -> Response:
    return _sites(visit, containing)


@router.post("/seeds")
def add_seeds(visit: ThisVisit, sites: Text = "") -> Response:
    try:
        console_api.add_seeds(visit, [sites])
    except InputError as error:
        return _sites(visit, typed=sites, problem=str(error))
    return go_to(visit, "/admin/sites", done=1)


def _sites(visit: Visit, containing: str = "", typed: str = "", problem: str = "") -> Response:
    wanted = containing.strip().lower()
    return page(
        visit,
        "console/sites.html",
        400 if problem else 200,
        seeds=[seed for seed in visit.settings.seeds if wanted in seed.url.lower()],
        sites=[site for site in console_api.sites(visit) if wanted in site.site],
        most=_SITES_SHOWN,
        containing=containing,
        typed=typed,
        problem=problem,
    )


@router.post("/seeds/remove")
def remove_seed(visit: ThisVisit, url: Text, back: Text = "") -> Response:
    console_api.remove_seed(visit, url)
    return go_back(visit, back, "/admin/sites")


@router.post("/sites")
def judge_site(
    visit: ThisVisit,
    site: Text,
    standing: Annotated[SiteStanding | None, Form()] = None,
    back: Text = "",
) -> Response:
    console_api.judge_site(visit, site, standing)
    return go_back(visit, back, "/admin/sites")


@router.get("/submissions")
def submissions(visit: ThisVisit) -> Response:
    return page(visit, "console/submissions.html", submissions=console_api.submissions(visit))


@router.post("/submissions")
def decide(visit: ThisVisit, url: Text, approved: Flag, back: Text = "") -> Response:
    console_api.decide(visit, url, approved)
    return go_back(visit, back, "/admin/submissions")
