import csv
import io
import json
import os
import shutil
import subprocess
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jujiao import Collection, InputError
from jujiao.core.pages import Capture
from jujiao.core.reports import ImportReport
from jujiao.store.archive.warc import capture_in, record_of, whole_members
from tests.support.documents import make_docx
from tests.support.running import check_warcs, found, urls, write_rows
from tests.support.sites import Response, html, prose, tree


def written(collection, format, **options):
    file = io.BytesIO()
    collection.export(**options).write(file, format)
    return file.getvalue()


@given(st.binary(), st.booleans(), st.integers(0, 200))
def test_a_record_reads_back_and_a_torn_one_is_found(body, resource, cut):
    capture = Capture("http://a.test/", body, (("Content-Type", "text/x"),), 200, 1.5, resource)
    member = record_of(capture)
    assert capture_in(member) == capture
    assert whole_members(member + member[:cut]) == len(member)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_bad_lines_are_named_and_the_rest_go_in(collection, tmp_path, problems, encoding):
    lines = [
        '{"URL": "a.test/1", "Title": "水獭", "text": "river\\u0000 otter \\ud800"}',
        "",
        "{oops",
        '{"text": "no url"}',
        '{"url": "http://[bad", "text": "x"}',
        '{"url": "a.test/2", "text": ["x"]}',
        "[" * 100_000,
        '{"url": "doi:10.1/x", "title": null, "text": "sea otter"}',
    ]
    (tmp_path / "rows.jsonl").write_bytes("\r\n".join(lines).encode(encoding))
    assert collection.import_paths(tmp_path / "rows.jsonl") == ImportReport(2, 0, 5)
    assert [problem.split(", line ")[1][0] for problem in problems] == list("34567")
    assert sorted(found(collection, "otter")) == ["doi:10.1/x", "http://a.test/1"]


def test_dates_are_read_as_people_write_them_unless_they_are_unclear(
    collection, tmp_path, problems
):
    dates = ["2024-03-05T10:00:00Z", "2024/3/5", "２０２４年3月5日", "March 5, 2024", "03/05/2024"]
    rows = [{"url": f"a.test/{n}", "text": prose(n), "published": d} for n, d in enumerate(dates)]
    collection.import_paths(write_rows(tmp_path / "a.jsonl", rows))
    assert [page.published for page in collection.export()] == ["2024-03-05"] * 4 + [None]
    assert [problem.split(": ")[1] for problem in problems] == ["its date '03/05/2024' is left out"]


def test_importing_again_changes_only_what_differs(collection, tmp_path):
    rows = [{"url": f"a.test/{n}", "text": f"at 10:00:0{n} {prose(n)}"} for n in range(2)]
    collection.import_paths(write_rows(tmp_path / "a.jsonl", rows))
    cursor = collection.export().cursor
    rows[1]["text"] = rows[1]["text"].replace("10:", "11:")
    assert collection.import_paths(write_rows(tmp_path / "a.jsonl", rows)) == ImportReport(1, 1, 0)
    assert [(p.text, p.change) for p in collection.export(since=cursor)] == [
        (rows[1]["text"], "changed")
    ]
    with pytest.raises(InputError, match="cursor"):
        collection.export(since="yesterday")


def test_a_folder_of_documents(collection, tmp_path, problems):
    (tmp_path / "报告 2024.DOCX").write_bytes(make_docx("年度报告", "长江流域水质持续改善。"))
    (tmp_path / "notes.txt").write_bytes(
        "记录\r\n黄河流域的水文观测数据已经整理完毕。".encode("gbk")
    )
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    (tmp_path / "photo.jpg").write_bytes(b"\xff\xd8")
    assert collection.import_paths(tmp_path, tmp_path / "absent") == ImportReport(2, 0, 2)
    assert len(found(collection, "流域")) == 2
    assert collection.why((tmp_path / "broken.pdf").as_uri()).cause == "corrupt"
    assert "absent: No such file" in "".join(problems)


def test_a_warc_export_imports_as_the_same_pages(collection, serve, tmp_path):
    gbk = Response(
        html("国标", "朱镕基").encode("gbk"), 200, {"Content-Type": "text/html; charset=gbk"}
    )
    site = serve(tree(4) | {"/p1": gbk, "/p2": html("Twin"), "/p3": html("Twin")})
    collection.crawl(site.url())
    collection.import_paths(write_rows(tmp_path / "a.jsonl", [{"url": "a.test", "text": "row"}]))
    check_warcs(collection.folder)
    (tmp_path / "all.warc.gz").write_bytes(written(collection, "warc"))
    with Collection(tmp_path / "second") as second:
        assert second.import_paths(tmp_path / "all.warc.gz").pages == 5
        pages = [
            [
                replace(page, importance=0, first_seen=None, changed=None)
                for page in each.export(everything=True)
            ]
            for each in (collection, second)
        ]
    assert pages[0] == pages[1]


def test_a_cut_off_warc_gives_what_it_has(collection, tmp_path, problems):
    members = [record_of(Capture(f"http://a.test/{n}", html(str(n)).encode())) for n in range(3)]
    (tmp_path / "cut.warc.gz").write_bytes(b"".join(members)[:-100])
    (tmp_path / "not.warc").write_text("Dear reader, this is no archive.")
    assert collection.import_paths(tmp_path / "cut.warc.gz", tmp_path / "not.warc").pages == 2
    assert len(problems) == 2


@pytest.mark.skipif(not shutil.which("wget"), reason="wget is missing")
def test_a_warc_written_by_wget_imports(collection, serve, tmp_path, problems):
    site = serve(tree(4) | {"/robots.txt": "User-agent: *"})
    command = ["wget", "-q", "-r", "--no-hsts", "--warc-file=site", site.url()]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=30)
    collection.import_paths(tmp_path / "site.warc.gz")
    assert (urls(collection), problems) == (set(map(site.url, tree(4))), [])


def test_text_stays_text_in_every_format(collection, tmp_path):
    row = {"url": "a.test", "title": "=cmd|' /C calc'!A0", "text": "-1+1\n\x1b[2J\u2028中" * 9000}
    collection.import_paths(write_rows(tmp_path / "a.jsonl", [row]))

    (line,) = written(collection, "jsonl").decode().splitlines()
    assert json.loads(line)["text"] == row["text"]

    data = written(collection, "csv")
    (cells,) = csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    assert data.startswith(b"\xef\xbb\xbf")
    assert (cells["title"][:2], cells["text"][:2]) == ("'=", "'-")
    assert len(cells["text"]) < 32_767
    assert b"\x1b" not in data + written(collection, "markdown")


def test_markdown_keeps_the_structure(collection, serve):
    body = f"<h2>Steps</h2><ul><li>{prose(1)}</li></ul><pre>x = 1</pre>"
    site = serve({"/": f"<title>Guide</title><h1>Guide</h1><p>{prose(2)}</p>{body}"})
    collection.crawl(site.url())
    markdown = written(collection, "markdown").decode()
    assert markdown.startswith(f"# Guide\n\n- URL: <{site.url()}>")
    assert all(part in markdown for part in ("## Steps", f"- {prose(1)}", "```\nx = 1\n```"))


def test_what_cannot_be_opened_is_told_and_the_rest_is_imported(
    collection, tmp_path, problems, monkeypatch
):
    def scandir(path, real=os.scandir):
        # No mode shuts root out of a folder.
        if str(path).endswith("shut"):
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    folder = tmp_path / "files"
    (folder / "shut").mkdir(parents=True)
    (folder / "good.txt").write_text(prose(1))
    os.mkfifo(folder / "pipe.jsonl")
    os.mkfifo(folder / "pipe.warc")
    monkeypatch.setattr(os, "scandir", scandir)
    assert collection.import_paths("n" * 300, folder) == ImportReport(pages=1, problems=4)
    assert f"{folder / 'shut'}: Permission denied" in problems
