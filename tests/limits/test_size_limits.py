"""The largest inputs at their real sizes, through the command and under a cap on memory."""

import gzip
import json
import resource
import shutil

import pytest

from jujiao.core import limits
from tests.support.documents import make_docx
from tests.support.running import found, jujiao, urls
from tests.support.sites import Response, html, prose

pytestmark = pytest.mark.slow

MEMORY = 2**30


def capped(*args, memory=MEMORY, **options):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))

    return jujiao(*args, preexec_fn=cap, **options)


def page_of(size):
    """Its text comes last, so a page that was cut is not found."""
    return b"<!--" + f"--><p>The needle of {size} bytes.</p>".encode().rjust(size - 4)


def test_a_body_however_it_is_sent(collection, serve):
    at, past = page_of(limits.BODY_BYTES), page_of(limits.BODY_BYTES + 1)
    pages = {
        "/at": at,
        "/declared": past,
        "/streamed": Response(iter([past])),
        "/packed": Response(gzip.compress(past, 1), headers={"Content-Encoding": "gzip"}),
    }
    site = serve({"/": html(links=pages), **pages})
    capped("crawl", site.url(), "--dir", collection.folder)
    assert found(collection, "needle") == [site.url("/at")]
    assert collection.status().failures == {"too-large": 3}


@pytest.mark.parametrize("stored_under", [600 * 10**6, 8 * MEMORY])
def test_a_text_too_long_for_the_memory_stops_nothing_else(collection, tmp_path, stored_under):
    (long := tmp_path / "long.txt").write_text(f"{prose(1, 2000)}\n" * 2000)
    (short := tmp_path / "short.txt").write_text("An otter.")
    said = capped("import", long, short, "--dir", collection.folder, memory=stored_under).stderr
    assert ("too large" in said) == (stored_under < MEMORY)
    shutil.rmtree(collection.folder / "index")
    assert (
        "1 result"
        in capped("search", "otter", "--dir", collection.folder, memory=600 * 10**6).stdout
    )


def test_an_imported_file_or_line_and_what_follows_it(collection, tmp_path):
    (folder := tmp_path / "input").mkdir()
    (folder / "at.html").write_bytes(page_of(limits.BODY_BYTES))
    (folder / "past.html").write_bytes(page_of(limits.BODY_BYTES + 1))
    sizes = {"at": limits.BODY_BYTES, "past": limits.BODY_BYTES + 1, "next": 0}
    with (folder / "rows.jsonl").open("w") as rows:
        for name, size in sizes.items():
            row = json.dumps({"url": f"http://a.test/{name}", "text": name})
            print(row.ljust(size - len("\n")), file=rows)
    said = capped("import", folder, "--dir", collection.folder).stderr
    assert "past.html: it is too large" in said
    assert "line 2: it is longer than" in said
    assert {url.rpartition("/")[2] for url in urls(collection)} == {"at.html", "at", "next"}


def test_a_file_that_takes_too_much_memory_costs_only_itself(collection, tmp_path):
    dense, plain = tmp_path / "dense.html", tmp_path / "plain.html"
    dense.write_bytes(b"<p>a" * (limits.BODY_BYTES // 4))
    plain.write_text(html("Plain"))
    said = capped("import", dense, plain, "--dir", collection.folder).stderr
    assert "dense.html: reading it took too much time or memory" in said
    assert urls(collection) == {plain.as_uri()}


def test_a_line_is_measured_in_bytes(collection, tmp_path):
    row = {"url": "http://a.test/", "text": "Wide", "more": "字" * (limits.BODY_BYTES // 3)}
    (rows := tmp_path / "rows.jsonl").write_text(json.dumps(row, ensure_ascii=False), "utf-8")
    said = capped("import", rows, "--dir", collection.folder, status=1).stderr
    assert "line 1: it is longer than 32 MiB" in said


def test_a_small_file_that_unpacks_to_more_text_than_a_page_holds(collection, tmp_path):
    paragraph = prose(0, 1000)
    paragraphs = [paragraph] * (limits.BODY_BYTES // len(paragraph) + 1)
    (file := tmp_path / "long.docx").write_bytes(make_docx(*paragraphs))
    said = capped("import", file, "--dir", collection.folder, status=1).stderr
    assert "long.docx: it is too large" in said


def test_a_text_that_is_indexed_in_pieces_is_found_across_them(collection, tmp_path, monkeypatch):
    monkeypatch.setattr("jujiao.text.tokenised._PIECE", 3)
    text = "网络爬虫。抓取网页 otters swim。\n\n。。。。南京市长江大桥。"
    (file := tmp_path / "long.txt").write_text(text, "utf-8")
    collection.import_paths(file)
    for query in (f'"{text}"', "爬虫", "otter", "市长"):
        assert found(collection, query) == [file.as_uri()]
