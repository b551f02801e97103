"""The parse workers, and what may go wrong in them."""

import logging
import os
import time
from contextlib import contextmanager

from jujiao.core import limits
from jujiao.core.causes import Cause
from jujiao.core.pages import Capture
from jujiao.parse.pipeline import Pipeline
from jujiao.parse.pool import ParsePool
from jujiao.process.supervisor import Supervisor
from tests.support.running import eventually, found, workers_of
from tests.support.sites import html


@contextmanager
def pool(monkeypatch, seconds):
    monkeypatch.setattr(limits, "PARSE_SECONDS", seconds)
    with Supervisor() as supervisor, ParsePool(supervisor, Pipeline()) as workers:
        yield workers


def test_a_page_that_takes_too_long_costs_only_its_worker(monkeypatch):
    endless = Capture("http://a.test/", b"<p>word <a href=x>link</a>" * 1_000_000)
    with pool(monkeypatch, 1.5) as workers:
        assert workers.submit(endless).result().page.withheld is Cause.TOO_COMPLEX
        plain = Capture("http://a.test/", html("Fine").encode())
        assert workers.submit(plain).result().page.title == "Fine"


def test_a_worker_that_is_kept_from_the_processor_loses_no_page(monkeypatch):
    with pool(monkeypatch, 1) as workers:
        workers.submit(Capture("http://a.test/", html("First").encode())).result()
        (worker,) = workers_of(os.getpid())
        busy = worker.cpu_times().user
        long = html("Long") + "<p>word <a href=x>link</a>" * 10_000
        parsing = workers.submit(Capture("http://a.test/", long.encode()))
        eventually(lambda: worker.cpu_times().user > busy + 0.02 or parsing.done())
        worker.suspend()
        time.sleep(1.2)
        worker.resume()
        assert parsing.result().page.title == "Long"


def test_a_bug_in_a_reader_is_logged_and_is_not_the_pages_fault(collection, serve, bug, caplog):
    site = serve({"/": html("Home", links=["/new"])})
    collection.crawl(site.url())
    site.pages |= {"/": html("Home", "Changed.", links=["/new"]), "/more": html("Otter")}
    with bug("jujiao.extract.reader", "read"):
        collection.add(site.url("/more"))
        collection.refresh(everything=True)
        collection.crawl()
        collection.reindex()
    assert [collection.why(site.url(p)).cause for p in ("/", "/more")] == [Cause.INTERNAL] * 2
    assert found(collection, "home") == [site.url()]
    assert caplog.records[0].levelno == logging.ERROR
    assert "Traceback" in caplog.text
    assert "ZeroDivisionError" in caplog.text

    collection.reindex()
    assert found(collection, "otter") == [site.url("/more")]
