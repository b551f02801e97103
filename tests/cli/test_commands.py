"""The installed command, driven from outside."""

import asyncio
import json
import os
import pty
import re
import signal
import subprocess
import sys

import httpx2
import pytest

from tests.support.running import JUJIAO, eventually, found, jujiao, start, write_rows
from tests.support.sites import html, tree


def test_a_first_session(tmp_path, serve):
    def run(*args, **options):
        return jujiao(*args, cwd=tmp_path, **options)

    site = serve(tree(4) | {"/p1": html("网络爬虫\x1b[2J", "聚焦爬虫只抓取与主题相关的网页。")})
    (tmp_path / "seeds.txt").write_text(f"\ufeff# seeds\r\n{site.name}\r\nhttp://[bad\r\n")
    crawled = run("crawl", "--seeds", "seeds.txt", "--delay", 0)
    assert crawled.stdout == ""
    assert "seeds.txt, line 3" in crawled.stderr
    assert "4 pages" in crawled.stderr

    results = json.loads(run("search", "主題", "--json").stdout)
    (hit,) = results["hits"]
    assert (results["total"], hit["url"]) == (1, site.url("/p1"))
    assert [hit["snippet"][start:end] for start, end in hit["highlights"]] == ["主题"]
    assert "\x1b" not in run("search", "-page", "爬虫").stdout
    assert json.loads(run("status", "--json").stdout)["pages"] == 4
    assert site.url() + "\n" in run("why", site.url("/p1")).stdout
    exported = run("export")
    assert sorted(json.loads(line)["url"] for line in exported.stdout.splitlines()) == [
        site.url(path) for path in site.pages
    ]
    assert run("export", "--since", exported.stderr.split()[-1]).stdout == ""


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["search", "x"], 1, "there is no collection in"),
        (["crawl"], 2, "give the URL of a site"),
        (["crawl", "http://[bad"], 1, "http://[bad"),
        (["add", "a.test", "--include", "("], 2, "not a regular expression"),
        (["add", "a.test", "--example", "absent.html"], 2, "absent.html"),
        (["add", "a.test", "--weight", "nan"], 2, "the weight nan"),
        (["add", "--topic", "\udcb0\udcb2"], 2, "not UTF-8"),
        (["add", "--topic", "安全", "防火墙"], 1, "'防火墙' is not a URL"),
        (["add", "--seeds", "absent.txt"], 1, "absent.txt: No such file"),
    ],
)
def test_a_mistake_is_named_and_creates_nothing(tmp_path, args, status, message):
    assert message in jujiao(*args, "--dir", "typo", cwd=tmp_path, status=status).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_command_that_is_run_again_changes_no_setting(tmp_path):
    (tmp_path / "a.txt").write_text("Otters swim.")
    saved = set()
    for _ in range(2):
        jujiao("add", "--example", "a.txt", "--counter-example", "http://b.test", cwd=tmp_path)
        saved.add((tmp_path / "jujiao-data" / "jujiao.toml").read_text())
    assert len(saved) == 1


def test_other_commands_work_while_up_runs(tmp_path, serve):
    first, second = serve({"/": html("Walrus")}), serve({"/": html("Narwhal")})
    rows = write_rows(tmp_path / "rows.jsonl", [{"url": "a.test", "text": "beluga"}])
    up = start("up", first.url(), "--delay", 0, "--port", 0, cwd=tmp_path)
    try:
        address = re.search(r"http://\S+", up.stderr.readline())[0]

        def total(query):
            return httpx2.get(f"{address}api/search", params={"q": query}).json()["total"]

        eventually(lambda: total("walrus"))
        jujiao("add", second.url(), cwd=tmp_path)
        jujiao("import", rows, cwd=tmp_path)
        eventually(lambda: total("narwhal") and total("beluga"))
        assert len(jujiao("export", cwd=tmp_path).stdout.splitlines()) == 3
    finally:
        up.send_signal(signal.SIGTERM)
        errors = up.communicate(timeout=30)[1]
    assert (up.returncode, "Traceback" in errors) == (0, False)


def test_a_terminal_gets_a_progress_bar(tmp_path, serve):
    site = serve(tree(4), delay=0.2)
    ours, theirs = pty.openpty()
    command = [JUJIAO, "crawl", site.url(), "--delay", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        shown = b""
        while b"Stopped" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours), os.close(theirs)
    assert re.search(r"━.*\d pages?, [\d.]+/s, \d queued, 0 failed", shown.decode())


def test_extract_gives_a_line_for_each_file(tmp_path):
    (tmp_path / "a.html").write_text(html("Otters", "They swim."))
    (tmp_path / "b.pdf").write_bytes(b"%PDF-1.4")
    done = jujiao("extract", "a.html", "b.pdf", "absent", cwd=tmp_path, status=1)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(line["text"], "error" in line) for line in lines] == [
        ("They swim.", False),
        ("", True),
        ("", True),
    ]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.html", "b.pdf"]


def test_segment_gives_a_line_for_a_line(tmp_path):
    done = jujiao(
        "segment", "--method", "backward", input="研究生命起源\r\n\nＰython 網絡\n", cwd=tmp_path
    )
    assert done.stdout == "研究 生命 起源\n\nＰython 網絡\n"


def test_help_loads_nothing_heavy():
    code = "import sys, jujiao.__main__; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"sqlalchemy", "aiohttp", "pydantic", "numpy", "tantivy"} & set(
        loaded.stdout.split()
    )


def test_the_python_api_works_inside_a_running_event_loop(collection, serve):
    async def cell():
        collection.crawl(site.url())
        return found(collection, "page")

    site = serve(tree(2))
    assert len(asyncio.run(cell())) == 2


def test_a_folder_may_start_with_the_name_of_no_user(tmp_path):
    jujiao("add", "a.test", "--dir", "~no-such-user/x", cwd=tmp_path)
    assert (tmp_path / "~no-such-user" / "x" / "jujiao.toml").is_file()
