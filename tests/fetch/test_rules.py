"""The pure parts of fetching: the address guard, robots.txt and the pace."""

from base64 import b64decode
from ipaddress import ip_network

import pytest

from benchmarks.data import rows
from jujiao.core import limits
from jujiao.core.pages import Capture
from jujiao.core.urls import resolve
from jujiao.fetch.guard import Guard
from jujiao.fetch.replies import Reply
from jujiao.fetch.robots import Rules, rules_of
from jujiao.fetch.throttle import Pace, Throttle


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
        *("0.0.0.0", "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1", "fd00::1", "fec0::1"),
        *("::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "::10.0.0.1"),
    ],
)
def test_the_guard_refuses_what_is_not_public(address):
    assert not Guard().permits(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
def test_the_guard_permits_what_is_public(address):
    assert Guard().permits(address)


def test_the_guard_permits_what_the_operator_named():
    guard = Guard([ip_network("10.1.0.0/16")])
    assert [guard.permits(a) for a in ("10.1.2.3", "::ffff:10.1.2.3", "10.2.0.1")] == [1, 1, 0]


def test_robots_rules_last_a_day():
    rules = Rules.parse(b"User-agent: *\nDisallow: /*s=\nCrawl-delay: 7", time=0)
    assert (rules.allows("http://a/?s=1"), rules.allows("http://a/?t=1")) == (False, True)
    assert (rules.is_fresh(86_399), rules.is_fresh(86_401), rules.delay) == (True, False, 7)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "is_us"),
    [("Jujiao/0.1.0", True), ("JUJIAO (bot)", True), ("Ju", False), ("Jujiao-News", False)],
)
def test_a_group_is_ours_if_it_has_our_whole_product_token(name, is_us, encoding):
    text = f"User-agent: {name}\r\nDisallow:\u3000/全\r\nSitemap: http://a/全.xml"
    rules = Rules.parse(text.encode(encoding), time=0)
    assert (rules.allows("http://a/%E5%85%A8"), rules.allows("http://a/b")) == (not is_us, True)
    assert rules.sitemaps == ["http://a/%E5%85%A8.xml"]


def test_the_line_in_which_a_long_robots_file_is_cut_is_no_rule():
    start, end = b"User-agent: *\nDisallow: /\n#", b"\nAllow: /"
    body = start.ljust(limits.ROBOTS_BYTES - len(end)) + end
    assert not rules_of(Reply(Capture("http://a/robots.txt", body))).allows("http://a/private")


def test_the_robots_specification_cases(shared_data):
    wrong = {
        case["id"]
        for case in rows(shared_data / "formats" / "robots.jsonl.xz")
        if not case["google_specific"]
        and Rules.parse(b64decode(case["robots_b64"]), 0, case["agent"]).allows(
            resolve(case["url"], "http://unused/") or case["url"]
        )
        != case["allowed"]
    }
    # Two expect a URL that its caller forgot to percent-encode not to match, and ours always are
    # encoded. The third expects %62%61%7A not to match baz, against RFC 9309, section 2.2.2.
    assert wrong == {"non-ascii-paths-3", "non-ascii-paths-5", "non-ascii-paths-6"}


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("120", 120), ("Thu, 01 Jan 1970 00:01:00 GMT", 60), ("soon", 0), ("9" * 400, 7 * 86_400)],
)
def test_retry_after(header, seconds):
    assert Reply(Capture("http://a/", b"", (("Retry-After", header),), 503)).retry_after == seconds


def exchange(throttle, start, latency, throttled=False, retry_after=0):
    throttle.start(start)
    throttle.answered(start + latency, latency, throttled, retry_after)
    throttle.finish(start + latency)
    return throttle.ready_at - start - latency


def test_one_request_at_a_time_and_a_second_apart():
    throttle = Throttle(Pace())
    assert exchange(throttle, 100, 0.25) == 1
    throttle.start(200)
    assert not throttle.has_room


def test_a_site_that_slows_down_gets_longer_rests():
    throttle = Throttle(Pace())
    assert [exchange(throttle, 100 * n, latency) for n, latency in enumerate([1, 5, 9])] == [
        1,
        3,
        6,
    ]


def test_a_longer_crawl_delay_wins_and_ends_concurrency():
    throttle = Throttle(Pace(0, 8), crawl_delay=5)
    assert exchange(throttle, 100, 0.25) == 5
    throttle.start(200)
    assert not throttle.has_room


def test_429_doubles_the_pause_and_a_long_retry_after_postpones():
    throttle = Throttle(Pace(0))
    assert [exchange(throttle, 100 * n, 0, throttled=True) for n in range(3)] == [1, 2, 4]
    assert not throttle.postponed
    assert exchange(throttle, 1000, 0, True, retry_after=600) == 600
    assert throttle.postponed


def test_strangers_never_get_a_faster_pace():
    assert (Pace(0, 16).for_strangers(), Pace(5, 2).for_strangers()) == (Pace(1, 1), Pace(5, 1))
