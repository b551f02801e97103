"""The public form on which a site's owner proposes it. Nothing is fetched here."""

from fastapi import APIRouter, HTTPException, Response

from jujiao.core import limits
from jujiao.core.errors import InputError, QueueFullError
from jujiao.web.rate_limit import RateLimit
from jujiao.web.rendering import Text, go_to, page
from jujiao.web.visits import ThisVisit, Visit

router = APIRouter(include_in_schema=False)


def new_rate_limit() -> RateLimit:
    return RateLimit(limits.SUBMISSIONS_AN_HOUR, 3600)


@router.get("/submit")
def submission_form(visit: ThisVisit) -> Response:
    _check_open(visit)
    return page(visit, "submit.html", url="", note="", problem="")


@router.post("/submit")
def submit(visit: ThisVisit, url: Text = "", note: Text = "") -> Response:
    def refuse(status: int, problem: str) -> Response:
        return page(visit, "submit.html", status, url=url, note=note, problem=problem)

    _check_open(visit)
    limit: RateLimit = visit.request.app.state.submissions
    if not limit.spend(visit.client, url):
        return refuse(429, "too many submissions from your address; try again in an hour")
    try:
        visit.collection.steering.submit(url, note.replace("\r\n", "\n"))
    except InputError as error:
        return refuse(400, str(error))
    except QueueFullError as error:
        return refuse(429, str(error))
    return go_to(visit, "/submit", done=1)


def _check_open(visit: Visit) -> None:
    if not visit.settings.submissions:
        raise HTTPException(404, "this collection takes no submissions")
