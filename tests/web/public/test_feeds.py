from datetime import UTC, datetime
from xml.etree.ElementTree import fromstring

from tests.support.running import write_rows


def test_a_feed_has_full_hits_only_and_new_undated_pages_first(collection, connect, tmp_path):
    def take(*rows):
        collection.import_paths(write_rows(tmp_path / "rows.jsonl", rows))

    start = datetime.now(UTC).replace(microsecond=0)
    take(
        {"url": "a.test/dated", "text": "用户侧储能补贴办法", "published": "2024-03-05"},
        {"url": "a.test/partial", "text": "农机补贴办法"},
    )
    take({"url": "a.test/new", "text": "新的用户侧储能补贴名单"})
    feed = fromstring(connect(collection).get("/feed?q=用户侧储能补贴&sort=date").text)
    entries = {e.findtext("{*}id"): e.findtext("{*}published") for e in feed.iterfind("{*}entry")}
    assert list(entries) == ["http://a.test/new", "http://a.test/dated"]
    assert feed.findtext("{*}totalResults") == "2"
    first_seen = collection.page("a.test/new").first_seen
    assert list(entries.values()) == [first_seen, "2024-03-05T00:00:00Z"]
    assert start <= datetime.fromisoformat(first_seen) <= datetime.now(UTC)
