"""Mending a WARC file whose writer is gone."""

import pytest

from jujiao.core.pages import Capture
from jujiao.store.archive.folder import FolderArchive
from jujiao.store.archive.warc import record_of


@pytest.mark.parametrize(
    "note", [b"%020d" % 5000, bytes(20)], ids=["copied after its file", "lost in a power cut"]
)
def test_a_marker_that_is_wrong_does_no_harm(tmp_path, note):
    member = record_of(Capture("http://a.test/", b"text"))
    (tmp_path / "old.warc.gz").write_bytes(member + member[:30])
    (tmp_path / "old.warc.open").write_bytes(note)
    assert FolderArchive(tmp_path).finished_files() == {"old.warc.gz": len(member)}
    assert (tmp_path / "old.warc.gz").read_bytes() == member
