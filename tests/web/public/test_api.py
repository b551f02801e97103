import json
from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jujiao.core import limits
from jujiao.core.errors import JujiaoError
from jujiao.core.reports import Status
from jujiao.web.monitoring import Census

ATOM = "{http://www.w3.org/2005/Atom}"


def test_a_search_gives_what_the_collection_gives(library, visitor):
    asked = {"limit": 3, "offset": 2, "facets": True, "clusters": True, "explain": True}
    answer = visitor.get("/api/search", params={"q": "telescope", **asked}).json()
    assert answer["total"] == 25
    assert answer == json.loads(json.dumps(library.search("telescope", **asked).as_json()))


def test_highlights_are_ranges_of_characters(reader):
    (hit,) = reader.get("/api/search", params={"q": '"長江大橋"'}).json()["hits"]
    assert [hit["snippet"][start:end] for start, end in hit["highlights"]] == ["长江大桥"]


@pytest.mark.parametrize(
    ("parameters", "named"),
    [
        ({"limit": limits.HITS + 1}, "limit"),
        ({"limit": "ten"}, "limit"),
        ({"offset": -1}, "offset"),
        ({"offset": 10**30}, "offset"),
        ({"sort": "size"}, "sort"),
        ({"q": "长" * (limits.QUERY_LENGTH + 1)}, str(limits.QUERY_LENGTH)),
        ({"q": "(" * 40 + "a" + ")" * 40}, "nested"),
    ],
)
def test_a_bad_parameter_is_named_in_a_400(reader, parameters, named):
    answer = reader.get("/api/search", params=parameters)
    assert answer.status_code == 400
    assert named in answer.json()["error"]


@settings(max_examples=60)
@given(
    st.sampled_from(
        ["/", "/feed", "/saved", "/similar", "/api/search", "/api/suggest", "/api/page"]
    ),
    st.dictionaries(
        st.sampled_from(["q", "url", "category", "page", "lang", "path", "self"]),
        st.text() | st.binary() | st.sampled_from(["telescope", "http://[", "site:", "2"]),
    ),
)
def test_no_input_makes_the_server_fail(reader, path, parameters):
    assert reader.get(f"{path}?{urlencode(parameters)}").status_code in (200, 400, 404)


def test_suggestions_similar_pages_and_a_stored_page(reader):
    assert "telescope" in reader.get("/api/suggest?q=teles").json()["suggestions"]
    similar = reader.get("/api/similar?url=http://en.test/1").json()["hits"]
    assert similar[0]["title"].startswith("Telescope")
    assert reader.get("/api/page?url=http://zh.test/bridge").json()["title"] == "长江大桥"
    assert reader.get("/api/page?url=http://zh.test/none").status_code == 404


def test_the_api_is_described_without_pages_from_elsewhere(reader):
    paths = reader.get("/openapi.json").json()["paths"]
    search = paths["/api/search"]["get"]
    assert {"q", "limit", "offset"} <= {parameter["name"] for parameter in search["parameters"]}
    assert "security" not in search
    assert paths["/api/admin/status"]["get"]["security"]
    assert [reader.get(path).status_code for path in ("/docs", "/redoc")] == [404, 404]


def test_a_feed_keeps_markup_and_control_characters_as_text(reader):
    feed = ElementTree.fromstring(reader.get("/feed?q=payload%01%EF%BF%BF&count=&start=").content)
    assert feed.findtext(f"{ATOM}entry/{ATOM}title").startswith("Payload </title><script>")


def test_a_feed_is_paged_and_links_a_file_to_its_saved_copy(reader):
    def links(query):
        feed = ElementTree.fromstring(reader.get(f"/feed?{query}").content)
        return [link.get("href") for link in feed.iterfind(f"{ATOM}entry/{ATOM}link")]

    assert links("q=telescope&count=2&start=3") == links("q=telescope")[2:4]
    assert "Quince jam" in reader.get(links("q=quince")[0]).text


def test_health_says_only_whether_searches_work(library, visitor, monkeypatch):
    library.editor.change({"private": True})
    assert visitor.get("/health").json() == {"status": "ok"}

    def fail(*_, **__):
        raise JujiaoError("/secret/index is corrupt")

    monkeypatch.setattr(library, "search", fail)
    answer = visitor.get("/health")
    assert answer.status_code == 503
    assert "secret" not in answer.text


def test_metrics_count_requests_without_what_was_asked(visitor, operator):
    visitor.get("/api/search?q=embarrassing")
    visitor.get("/embarrassing")
    assert visitor.get("/metrics").status_code == 401
    text = operator.get("/metrics").text
    assert 'jujiao_pages{kind="copy"} 1.0' in text
    assert 'jujiao_http_request_seconds_count{route="/api/search",status="200"} 1.0' in text
    assert "embarrassing" not in text


@pytest.mark.parametrize(("seconds", "counts"), [(0.01, 8), (1, 2), (60, 1)])
def test_scrapes_share_a_count_that_was_slow(seconds, counts):
    now, taken = 0.0, 0

    def count():
        nonlocal now, taken
        now, taken = now + seconds, taken + 1
        return Status(pages=taken)

    census = Census(count, lambda: now)
    for _ in range(8):
        latest = census.status()
        now += 15
    assert latest.pages == counts
