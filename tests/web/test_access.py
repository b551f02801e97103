import time

import pytest
from fastapi.routing import iter_route_contexts

from jujiao import Collection
from jujiao.core import limits
from jujiao.web import credentials
from jujiao.web.rate_limit import RateLimit
from tests.support.sites import html

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
ALWAYS_OPEN = {"/login", "/health", "/robots.txt"}
FOR_VISITORS = ALWAYS_OPEN | {
    *"/ /directory /similar /saved /saved/file /help /submit /feed /opensearch.xml".split(),
    *"/api/search /api/metasearch /api/suggest /api/similar /api/page /api/categories".split(),
    *"/new /api/news /api/history /download".split(),
    *"/api/box /logo /theme.css /openapi.json".split(),
}
OWN_PAGE = {"Sec-Fetch-Site": "same-origin"}


def routes(client):
    """Each route's path with one of its methods."""
    return {
        (route.path.replace("{name}", "jujiao.toml"), method)
        for route in iter_route_contexts(client.app.routes)
        for method in route.methods or ()
    }


def sign_in(client, library, path="/login"):
    answer = client.get(path, params={"token": library.steering.token()})
    assert answer.status_code == 303
    return answer


def test_visitors_can_only_search_browse_and_submit(library, visitor):
    library.editor.change({"submissions": True})
    every = routes(visitor)
    open_paths = {
        path for path, method in every if visitor.request(method, path).status_code != 401
    }
    assert open_paths == FOR_VISITORS
    writing = {path for path, method in every if method not in ("GET", "HEAD")}
    assert writing & FOR_VISITORS == {"/login", "/submit"}
    assert all(path.startswith(("/admin", "/api/admin")) for path in writing - FOR_VISITORS)


@pytest.mark.parametrize("path", ["/admin/x", "/api/admin", "/api/admin/marks", "/api/%61dmin/why"])
def test_the_token_is_asked_for_before_anything_is_looked_at(reader, path):
    for method in METHODS:
        answer = reader.request(method, path, content="{", headers={"Authorization": "Bearer no"})
        assert answer.status_code == 401


def test_one_setting_closes_searching_at_once(library, visitor, operator):
    library.editor.change({"private": True, "topic": "confidential"})
    answers = {path: visitor.get(path) for path, _ in routes(visitor)}
    assert {path for path, answer in answers.items() if answer.status_code != 401} == ALWAYS_OPEN
    assert not any("confidential" in answer.text for answer in answers.values())
    assert visitor.get("/static/base.css").status_code == 200
    assert operator.get("/api/search?q=telescope").json()["total"] == 25


def test_the_printed_link_starts_a_session_that_any_server_accepts(library, visitor, connect):
    answer = sign_in(visitor, library)
    cookie = answer.headers["set-cookie"]
    assert answer.headers["location"] == "/admin"
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie
    assert library.steering.token() not in cookie
    second = connect(library)
    second.cookies = visitor.cookies
    assert second.get("/admin").status_code == 200


def test_a_reset_by_another_process_ends_sessions_and_the_old_token(library, visitor, operator):
    sign_in(visitor, library)
    with Collection(library.folder) as other:
        other.steering.token(reset=True)
    assert visitor.get("/admin").status_code == 401
    assert operator.get("/api/admin/status").status_code == 401


def test_a_session_expires_and_cannot_be_lengthened(monkeypatch):
    checker = credentials.Credentials(lambda: "token")
    name, session = checker.cookie_name(), checker.new_session()
    assert checker.accepts_session({name: session})
    assert not checker.accepts_session({name: "9" + session})
    later = time.time() + credentials.SESSION_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert not checker.accepts_session({name: session})


def test_signing_out(library, visitor):
    sign_in(visitor, library)
    visitor.post("/admin/logout", headers=OWN_PAGE)
    assert visitor.get("/admin").status_code == 401


def test_a_session_writes_only_from_our_own_pages(library, visitor):
    def pause(headers):
        return visitor.post("/admin/pause", data={"paused": "true"}, headers=headers).status_code

    sign_in(visitor, library)
    for forged in (
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://127.0.0.1:81"},
        {"Origin": "null"},
        {},
    ):
        assert pause(forged) == 403
    assert not library.steering.paused
    assert pause({"Origin": "http://127.0.0.1"}) == pause(OWN_PAGE) == 303
    assert library.steering.paused


@pytest.mark.parametrize("back", ["//evil.test/", "/\\evil.test", "http://evil.test/", "/\t/evil"])
def test_signing_in_never_leads_to_another_site(library, visitor, back):
    answer = visitor.post("/login", data={"token": library.steering.token(), "back": back})
    assert answer.headers["location"] == "/admin"


def test_guessing_is_cut_short_but_a_stale_token_locks_nobody_out(library, visitor, operator):
    for _ in range(30):
        visitor.get("/api/admin/status", headers={"Authorization": "Bearer stale"})
    assert operator.get("/api/admin/status").status_code == 200
    statuses = [visitor.post("/login", data={"token": n}).status_code for n in range(25)]
    assert (statuses[0], statuses[-1]) == (401, 429)
    assert "too many" in operator.get("/api/admin/status").json()["error"]


def test_an_allowance_is_a_household_s_and_returns_in_time():
    now = 0
    allowance = RateLimit(2, 60, lambda: now)
    assert [allowance.spend(f"2001:db8::{n}", str(n)) for n in range(3)] == [True, True, False]
    assert not allowance.is_spent("2001:db8:1::1")
    now = 60
    assert not allowance.is_spent("2001:db8::1")


def test_host_names(library, connect):
    def answered(client):
        hosts = "localhost:8000 [::1]:80 192.0.2.7 search.test rebound.test a/b 1.1.1.1.evil.test"
        return [h for h in hosts.split() if client.get("/help", headers={"Host": h}).is_success]

    local, exposed = connect(library), connect(library, exposed=True)
    safe = ["localhost:8000", "[::1]:80", "192.0.2.7"]
    assert answered(local) == safe
    assert answered(exposed) == [*safe, "search.test", "rebound.test", "1.1.1.1.evil.test"]
    library.editor.change({"public_url": "https://search.test/"})
    assert answered(local) == answered(exposed) == [*safe, "search.test"]


@pytest.mark.parametrize("forwarded", ["/find", ""])
def test_behind_a_proxy_that_keeps_or_strips_its_prefix(library, visitor, forwarded):
    library.editor.change({"public_url": "https://search.test/find/"})
    visitor.headers["Host"] = "search.test"
    assert 'href="/find/static/base.css"' in visitor.get(f"{forwarded}/?q=telescope").text
    assert visitor.get(f"{forwarded}/static/base.css").status_code == 200
    assert "https://search.test/find/feed?q=" in visitor.get(f"{forwarded}/opensearch.xml").text
    assert visitor.get(f"{forwarded}/api/admin/status").status_code == 401
    answer = sign_in(visitor, library, f"{forwarded}/login")
    assert answer.headers["location"] == "/find/admin"
    assert {"Path=/find", "Secure"} <= set(answer.headers["set-cookie"].split("; "))


def test_bodies_are_bounded(visitor, operator):
    long_token = {"token": "x" * limits.PUBLIC_BODY_BYTES}
    assert visitor.post("/login", data=long_token).status_code == 413
    long_file = b" " * (limits.REQUEST_BODY_BYTES + 1)
    assert operator.put("/api/admin/files/dictionary.txt", content=long_file).status_code == 413


def test_pages_fetched_with_a_login_reach_visitors_by_no_route(collection, serve, connect):
    site = serve({"/": html("Salaries", "The salaries of the zeppelin department.")})
    collection.crawl(site.url(), logins=[{"site": site.url(), "cookies": {"id": "1"}}])
    client = connect(collection)

    def telling():
        asked = {"q": "salaries", "url": site.url()}
        paths = [path for path in FOR_VISITORS if "zeppelin" in client.get(path, params=asked).text]
        return {*paths, *client.get("/api/suggest?q=zep").json()["suggestions"]}

    assert telling() == set()
    sign_in(client, collection)
    assert {"/", "/saved", "/feed", "/api/search", "/api/page", "zeppelin"} <= telling()
