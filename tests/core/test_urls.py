import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.data import rows
from jujiao import InputError
from jujiao.core.urls import id_of, is_web, key_of, parse_name, parse_typed, resolve, site_of

BASE = "http://example.org/a/b"


@pytest.mark.parametrize(
    ("href", "encoding", "url"),
    [
        ("洪.asp?k=洪", "gb18030", "http://example.org/a/%E6%B4%AA.asp?k=%BA%E9"),
        ("?k=洪", "utf-8", "http://example.org/a/b?k=%E6%B4%AA"),
        ("?k=洪", "cp1252", "http://example.org/a/b?k=%26%2327946%3B"),
        ("/s?wd=%D6%D0%CE%C4&x=%252F&a", "utf-8", "http://example.org/s?wd=%D6%D0%CE%C4&x=%252F&a"),
        ("//user:secret@other.org/#part", "utf-8", "http://other.org/"),
        ("http://[bad", "utf-8", None),
        ("mailto:a@example.org", "utf-8", None),
        ("x" * 3000, "utf-8", None),
    ],
)
def test_links_resolve_as_in_a_browser(href, encoding, url):
    assert resolve(href, BASE, encoding) == url


@pytest.mark.parametrize(
    "variant",
    [
        "/p;jsessionid=AB12.node1?a=1&b=2",
        "/p?utm_source=x&a=1&b=2",
        "/p?b=2&a=1&",
        "/%70?a=%31&b=2&PHPSESSID=9",
    ],
)
def test_one_page_has_one_id(variant):
    assert id_of("http://a.org" + variant) == id_of("http://a.org/p?a=1&b=2")


@pytest.mark.parametrize("other", ["/P?a=1&a=2", "/p?a=2&a=1", "/p/?a=1&a=2", "/p?a=1%26a=2"])
def test_other_pages_have_other_ids(other):
    assert id_of("http://a.org" + other) != id_of("http://a.org/p?a=1&a=2")


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" Example.ORG ", "http://example.org/"),
        ("localhost:8000/docs", "http://localhost:8000/docs"),
        ("HTTPS://example.org:443/a#b", "https://example.org/a"),
        ("ｈｔｔｐｓ：／／ｅｘａｍｐｌｅ．ｏｒｇ／a", "https://example.org/a"),
        ("http：//example.org：8080/", "http://example.org:8080/"),
        ("例子。中国", "http://xn--fsqu00a.xn--fiqs8s/"),
    ],
)
def test_typed_urls(typed, url):
    assert parse_typed(typed) == url


@pytest.mark.parametrize(
    "typed", ["", "http://[bad", "ftp://a.org/", "two words", "javascript:f()"]
)
def test_a_bad_url_is_named(typed):
    with pytest.raises(InputError, match="URL"):
        parse_name(typed) if typed.startswith("java") else parse_typed(typed)


def test_a_site_is_host_and_port():
    assert site_of("https://www.a.org/x") == site_of("http://a.org/") == "a.org"
    assert site_of("http://a.org:81/") == "a.org:81"


@given(st.text(st.sampled_from("ab/?&=%2F.;#:@洪 \t\\\ud800")), st.sampled_from(["utf-8", "gbk"]))
def test_resolving_and_keys_are_stable(href, encoding):
    if url := resolve(href, BASE, encoding):
        assert is_web(url)
        assert resolve(url, "http://other/") == url
        assert 0 <= id_of(url) < 2**63
        assert site_of(key_of(url)) == site_of(url)


def test_the_web_platform_cases(shared_data):
    """Credentials and fragments are dropped on purpose."""
    for case in rows(shared_data / "formats" / "urls.jsonl.xz"):
        expected = None
        if not case.get("failure"):
            rest = case["href"].partition("#")[0].split("/", 3)[3]
            expected = f"{case['protocol']}//{case['host']}/{rest}"
        assert resolve(case["input"], case["base"] or "about:blank") == expected, case


@pytest.mark.parametrize(
    "host", ["10.0.0.1", "10.0.0.01", "10.0.0.256", "10.1", "1.2.3.4.5", "a.org", "1.2.3.4a"]
)
@pytest.mark.parametrize("port", ["", ":", ":0", ":80", ":443", ":0800", ":8000", ":65536"])
def test_a_plain_url_resolves_as_one_that_needs_the_parser(host, port):
    for url in f"http://{host}{port}/x", f"https://{host}{port}/x":
        assert resolve(url, BASE) == resolve(f" {url}", BASE)
