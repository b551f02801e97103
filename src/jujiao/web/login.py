"""Trading the operator's token for a browser session."""

from fastapi import APIRouter, Response

from jujiao.web.credentials import SESSION_SECONDS, TOO_MANY_GUESSES, Credentials
from jujiao.web.rendering import Text, go_back, go_to, page
from jujiao.web.visits import ThisVisit, Visit

router = APIRouter(include_in_schema=False)


@router.get("/login")
def login_page(visit: ThisVisit, token: str = "") -> Response:
    """Show the form, or sign in at once if the link carries the token."""
    return log_in(visit, token) if token else page(visit, "login.html", back="")


@router.post("/login")
def log_in(visit: ThisVisit, token: Text = "", back: Text = "") -> Response:
    credentials = _credentials(visit)
    if not credentials.accepts_token(visit.client, token):
        if not credentials.guesses.is_spent(visit.client):
            return page(visit, "login.html", 401, back=back, problem="the token is wrong")
        response = page(visit, "login.html", 429, back=back, problem=TOO_MANY_GUESSES)
        response.headers["Retry-After"] = str(credentials.guesses.seconds)
        return response
    return with_session(visit, go_back(visit, back, "/admin"))


def with_session(visit: Visit, response: Response) -> Response:
    """Return the response with a cookie that signs the browser in."""
    credentials = _credentials(visit)
    response.set_cookie(
        credentials.cookie_name(),
        credentials.new_session(),
        SESSION_SECONDS,
        path=visit.prefix or "/",
        secure=visit.is_encrypted,
        httponly=True,
        samesite="lax",
    )
    return response


@router.post("/admin/logout")
def log_out(visit: ThisVisit) -> Response:
    response = go_to(visit, "/")
    # The prefix may have been set since the session began.
    for path in {visit.prefix or "/", "/"}:
        response.delete_cookie(_credentials(visit).cookie_name(), path)
    return response


def _credentials(visit: Visit) -> Credentials:
    credentials: Credentials = visit.request.app.state.credentials
    return credentials
