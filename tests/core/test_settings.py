"""Values that would be taken for something else, or break a page later, are refused at once."""

import pytest

from jujiao import InputError


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"categories": [{"name": "/".join("a" * 900)}]}, "20 levels deep"),
        ({"categories": [{"name": "a" * 900}]}, "500 characters"),
        ({"categories": [{"name": "a\nb"}]}, "line break"),
        ({"categories": [{"name": "a\u2028b"}]}, "line break"),
        ({"categories": [{"name": "a/ /b"}]}, "without a name"),
        ({"max_disk": 20}, "add a unit"),
        ({"max_disk": "20"}, "add a unit"),
        ({"max_disk": "1,000MB"}, "not a size"),
        ({"max_disk": "0GB"}, "not a size"),
        ({"max_disk": -1}, "not a size"),
        ({"max_disk": True}, "not a size"),
        ({"revisit_days": 1e300}, "revisit_days"),
        ({"sources": [{"name": " ", "url": "http://a.test/"}]}, "name"),
    ],
)
def test_a_senseless_setting_is_refused(collection, settings, reason):
    with pytest.raises(InputError, match=reason):
        collection.add(**settings)


@pytest.mark.parametrize("size", ["2 GB", "2gb", "２ＧＢ", "2000MB", 2 * 10**9])
def test_a_disk_limit_is_read_however_it_is_typed(collection, size):
    collection.add(max_disk=size)
    collection.add(delay=3)
    assert collection.settings.max_disk == 2 * 10**9


@pytest.mark.parametrize(
    "call",
    [
        lambda collection: collection.metasearch("cat", limit=-1),
        lambda collection: collection.metasearch("cat", offset=-1),
        lambda collection: collection.lexicon(-1),
        lambda collection: collection.steering.least_certain(-1),
        lambda collection: collection.refresh(max_pages=-1),
        lambda collection: collection.refresh(max_time=float("nan")),
    ],
)
def test_a_negative_limit_is_refused(collection, call):
    with pytest.raises(InputError, match="must be"):
        call(collection)
