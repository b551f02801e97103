"""Scanned PDFs are found by their titles at once, and by their text once it is recognised."""

import threading
import time

import psutil
import pytest

from jujiao.core import limits
from jujiao.core.pages import PrintedLine
from jujiao.maintenance import scans as job
from jujiao.parse import scans as reader
from jujiao.process.supervisor import Program
from tests.support.documents import read_page
from tests.support.running import found
from tests.support.scans import make_scan, needs_ocr
from tests.support.sites import Response, html

NOTICE = [("储能补贴通知", 18), "各单位应于五日前报送示范项目名单。", "Bids close in March."]
TYPED = ("This page of the tender was typed, and so it has text of its own.",)


def as_pdf(body):
    return Response(body, headers={"Content-Type": "application/pdf"})


def save(folder, body, name="tender.pdf"):
    (folder / name).write_bytes(body)
    return folder / name


@pytest.fixture
def installed(monkeypatch):
    """Says whether the extra is installed. Each page that is asked for takes the next answer."""
    answers = []

    def install(is_installed=True):
        reader.can_read_scans.cache_clear()
        monkeypatch.setattr(reader, "find_spec", lambda _: is_installed or None)
        monkeypatch.setattr(job, "read_scanned_page", lambda *_: answers.pop(0))
        # The lane's child would not see these.
        monkeypatch.setattr(job.ScanReading, "is_due", only_in_the_foreground)
        return answers

    def only_in_the_foreground(self, context):
        return threading.current_thread() is threading.main_thread()

    yield install
    reader.can_read_scans.cache_clear()


def lines(text):
    return [PrintedLine(text, 10)]


def test_only_the_pages_that_are_pictures_are_scans(monkeypatch):
    body = make_scan(TYPED, ["One"], (), ["Two"], ["Three"])
    assert read_page(body).scanned == (1, 3, 4)
    monkeypatch.setattr(limits, "SCAN_PAGES", 2)
    assert (read_page(body).scanned, read_page(body).text) == ((1, 3), TYPED[0])


def test_a_report_with_a_picture_for_a_cover_keeps_its_title():
    assert read_page(make_scan(["Cover"], ("Tender", *TYPED))).title == "Tender"


def test_without_the_extra_a_scan_waits_and_is_found_by_its_title(
    collection, tmp_path, installed, problems
):
    installed(False)
    file = save(tmp_path, make_scan(["Otters"]))
    assert collection.import_paths(file).pages == 1
    assert found(collection, "tender") == [file.as_uri()]
    status = collection.status()
    assert (status.waiting_scans, status.reads_scans, status.failing) == (1, False, {})
    assert "`ocr`" in problems[0]
    installed().append(lines("Otters"))
    collection.reindex()
    assert (found(collection, "otters"), collection.status().waiting_scans) == ([file.as_uri()], 0)


def test_a_scan_is_read_again_only_when_it_changes(collection, serve, installed):
    answers = installed()
    answers.append(lines("Otters are back."))
    site = serve({"/": html(links=["/a.pdf"]), "/a.pdf": as_pdf(make_scan(TYPED, ["One"]))})
    collection.crawl(site.url())
    cursor = collection.export().cursor
    collection.refresh(everything=True)
    collection.reindex()
    assert collection.page(site.url("/a.pdf")).text == f"{TYPED[0]} Otters are back."
    assert list(collection.export(since=cursor)) == []

    site.pages["/a.pdf"] = as_pdf(make_scan(TYPED, ["Two"]))
    answers.append(lines("Beavers are back."))
    collection.refresh(everything=True)
    assert (found(collection, "otters"), found(collection, "beavers")) == ([], [site.url("/a.pdf")])


def test_a_page_that_failed_is_the_only_one_that_reindex_tries(collection, tmp_path, installed):
    answers = installed()
    answers += [None, lines("Beavers.")]
    file = save(tmp_path, make_scan(["One"], ["Two"]))
    collection.import_paths(file)
    assert collection.import_paths(file).unchanged == 1
    assert (collection.page(file.as_uri()).text, collection.status().waiting_scans) == (
        "Beavers.",
        0,
    )
    answers.append(lines("Otters."))
    collection.reindex()
    assert collection.page(file.as_uri()).text == "Otters.\nBeavers."


def test_a_scan_whose_record_was_lost_is_stored_again_and_not_read_again(
    collection, tmp_path, installed
):
    installed().append(lines("Otters."))
    collection.import_paths(file := save(tmp_path, make_scan(["One"])))
    for archive in collection.folder.rglob("*.warc.gz"):
        archive.unlink()
    assert collection.reindex().problems == 1
    assert collection.import_paths(file).pages == 1
    assert collection.page(file.as_uri()).text == "Otters."


def test_removing_a_scan_erases_its_transcript(collection, tmp_path, installed):
    installed().append(lines("Otters."))
    collection.import_paths(file := save(tmp_path, make_scan(["One"])))
    collection.steering.remove(file.as_uri())
    assert collection._store.scans.ids() == set()


@needs_ocr
@pytest.mark.slow
def test_a_crawl_reads_its_scans_in_both_languages(collection, serve):
    scan = as_pdf(make_scan(NOTICE, TYPED, degrees=1.5))
    site = serve({"/": html(links=["/a.pdf"]), "/a.pdf": scan})
    collection.crawl(site.url())
    page = collection.page(site.url("/a.pdf"))
    assert page.title == "储能补贴通知"
    assert all(words in page.text for words in (*NOTICE[1:], *TYPED))
    assert found(collection, "示范项目") == [page.url]


@needs_ocr
@pytest.mark.slow
def test_a_page_that_takes_too_long_is_passed_over(collection, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "SCAN_READER", Program(reader.SCAN_READER.module, (0.01,)))
    collection.import_paths(file := save(tmp_path, make_scan(TYPED, ["Otters"])))
    assert (collection.page(file.as_uri()).text, collection.status().waiting_scans) == (TYPED[0], 0)


@needs_ocr
@pytest.mark.slow
def test_a_long_scan_holds_up_no_new_page_no_removal_and_no_stop(collection, serve):
    site = serve({"/": as_pdf(make_scan(*[NOTICE] * 60)), "/new": html("Beavers")})
    stop = threading.Event()
    settings = {"forever": True, "stop": stop}
    crawler = threading.Thread(target=collection.crawl, args=[site.url()], kwargs=settings)

    def is_reading():
        children = psutil.Process().children(recursive=True)
        return any(reader.SCAN_READER.module in child.cmdline() for child in children)

    def wait_for(condition):
        deadline = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.3)

    crawler.start()
    try:
        wait_for(is_reading)
        collection.add(site.url("/new"))
        wait_for(lambda: found(collection, "beavers"))
        collection.steering.remove(site.url("/new"))
        assert found(collection, "beavers") == []
    finally:
        stop.set()
        crawler.join()
    wait_for(lambda: not is_reading())
    assert (collection.status().waiting_scans, collection.status().failing) == (1, {})
