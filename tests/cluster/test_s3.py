"""What every archive does, and how S3 fails."""

import os
import sys
from dataclasses import replace

import pytest

from jujiao.core.causes import Cause
from jujiao.core.errors import JujiaoError, PageError, UnavailableError
from jujiao.store.archive.folder import FolderArchive, Location
from jujiao.store.archive.s3 import S3Archive

MEMBERS = [b"first", bytes(range(256)) * 40_000, b"third"]


@pytest.fixture
def url(s3, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in s3.environment.items():
        monkeypatch.setenv(name, value)
    return s3.new_prefix()


@pytest.fixture(params=["folder", "s3"])
def open_archive(request, tmp_path):
    if request.param == "folder":
        return lambda: FolderArchive(tmp_path)
    url = request.getfixturevalue("url")
    return lambda: S3Archive(url)


def failure_of(action, kind=JujiaoError):
    with pytest.raises(JujiaoError) as caught:
        action()
    assert caught.type is kind
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_what_is_appended_is_at_once_read_by_another(open_archive):
    archive = open_archive()
    locations = archive.append(MEMBERS) + archive.append([]) + archive.append([b"more"])
    assert [open_archive().read(place) for place in locations] == [*MEMBERS, b"more"]
    archive.close()
    sizes = {place.file: place.offset + place.length for place in locations}
    assert open_archive().finished_files() == sizes


def test_a_deleted_file_is_gone(open_archive):
    archive = open_archive()
    assert archive.finished_files() == {}
    (location,) = archive.append([b"page"])
    archive.close()
    archive.delete(location.file)
    archive.delete(location.file)
    assert archive.finished_files() == {}
    with pytest.raises(PageError, match="missing") as caught:
        archive.read(location)
    assert caught.value.cause is Cause.CORRUPT


def test_a_place_past_the_end_is_one_page_s_fault(url):
    (location,) = S3Archive(url).append([b"page"])
    with pytest.raises(PageError, match="cut off"):
        S3Archive(url).read(replace(location, offset=99))


def test_neighbouring_prefixes_keep_their_own_files(url):
    prefixes = [url, f"{url}/inner", f"{url}0", f"{url}/网页 1"]
    files = [S3Archive(prefix).append([b"page"])[0].file for prefix in prefixes]
    listed = [S3Archive(f"{prefix}/").finished_files() for prefix in prefixes]
    assert listed == [{file: 4} for file in files]


def test_more_files_than_one_listing_holds(url):
    archive = S3Archive(url)
    files = {archive.append([b"page"])[0].file for _ in range(1005)}
    assert set(archive.finished_files()) == files


def test_an_outage_is_named_and_passes(s3, url):
    archive = S3Archive(url)
    (location,) = archive.append([b"page"])
    s3.stop()
    try:
        for action in (lambda: archive.append([b"lost"]), lambda: archive.read(location)):
            message = failure_of(action, UnavailableError)
            assert message.startswith(f"the archive {url} at 127.0.0.1:{s3.port}")
        assert "Connection refused" in failure_of(archive.finished_files, UnavailableError)
    finally:
        s3.start()
    assert archive.read(location) == b"page"


def test_a_missing_bucket_is_not_a_missing_page(url):
    archive = S3Archive("s3://no-bucket/pages")
    assert "NoSuchBucket" in failure_of(lambda: archive.read(Location("a.warc.gz", 0, 1)))
    assert "NoSuchBucket" in failure_of(lambda: archive.append([b"page"]))


def test_a_wrong_secret_is_not_shown(url, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hunter2")
    message = failure_of(lambda: S3Archive(url).append([b"page"]))
    assert "SignatureDoesNotMatch" in message
    assert "hunter2" not in message


@pytest.mark.parametrize("bad", ["s3://", "s3://key:hunter2@b/p", "s3://b/p?x=1", "s3://b/a//../p"])
def test_a_bad_url_is_refused(url, bad):
    assert "hunter2" not in failure_of(lambda: S3Archive(bad))


def test_a_bad_endpoint_is_refused(url, monkeypatch):
    for endpoint in ("127.0.0.1:1", "http://key:hunter2@127.0.0.1:1", "http://127.0.0.1:port"):
        monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
        assert "HOST[:PORT]" in failure_of(lambda: S3Archive(url))


@pytest.mark.parametrize("key", ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"])
def test_no_role_is_sought_unless_asked_for(url, serve, monkeypatch, key):
    service = serve()
    monkeypatch.setenv("AWS_METADATA_ENDPOINT", service.origin)
    monkeypatch.delenv(key)
    assert key in failure_of(lambda: S3Archive(url))
    assert service.asked == []


def test_the_missing_extra_is_named(url, monkeypatch):
    monkeypatch.setitem(sys.modules, "obstore.exceptions", None)
    assert "`cluster`" in failure_of(lambda: S3Archive(url))
