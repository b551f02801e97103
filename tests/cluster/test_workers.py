"""Three real workers on many sites, and what may go wrong around them."""

import json
import os
import signal
import time
from itertools import pairwise

import pytest

from jujiao import Collection
from tests.support.running import eventually, found, jujiao, start, urls
from tests.support.servers import free_ports
from tests.support.sites import html, tree

SITES, PAGES = 9, 20
LEASE = 6


@pytest.fixture
def cluster(tmp_path, postgres, opensearch, monkeypatch):
    monkeypatch.setenv("JUJIAO_DATABASE", postgres.new_database())
    monkeypatch.setenv("JUJIAO_INDEX", opensearch.new_index())
    monkeypatch.setenv("JUJIAO_ARCHIVE", str(tmp_path / "shared"))
    with Collection(tmp_path / "operator") as collection:
        yield collection


@pytest.fixture
def sites(cluster, serve):
    def pages(number):
        return {p: html(f"Page {number}{p}", links=tree(PAGES)) for p in tree(PAGES)}

    served = [serve(pages(number), delay=0.1) for number in range(SITES)]
    cluster.add(*(site.url() for site in served), delay=0.3, lease_seconds=LEASE)
    return served


@pytest.fixture
def launch(tmp_path):
    """Each worker has a folder of its own, and knows nothing but the three URLs."""
    started = []

    def launch(*options):
        started.extend(
            start("worker", "--until-idle", "--dir", tmp_path / f"worker{n}", *options)
            for n in range(3)
        )
        return started

    yield launch
    for worker in started:
        worker.kill()
        worker.communicate()


def finish(workers):
    reports = [worker.communicate(timeout=240)[1] for worker in workers]
    assert [worker.returncode for worker in workers] == [0] * len(workers), reports
    assert not any("Traceback" in report for report in reports), reports
    return reports


def asked(sites):
    return sum(len(site.asked) for site in sites)


def all_at_work(cluster, sites):
    def owners():
        with cluster._store.database.reading() as sql:
            return sql.exec_driver_sql("SELECT count(DISTINCT owner) FROM sites").scalar()

    eventually(lambda: owners() == 3 and asked(sites) > SITES)


def assert_whole_and_polite(cluster, sites):
    everything = sorted(site.url(path) for site in sites for path in site.pages)
    assert cluster.status().unindexed == 0
    assert sorted(found(cluster, "page")) == everything
    assert all(cluster.capture(url) for url in everything)
    for site in sites:
        assert all(after.start - before.end >= 0.29 for before, after in pairwise(site.requests))


@pytest.mark.parametrize("fault", ["none", "killed", "frozen", "database", "index"])
def test_every_page_is_searchable_once(cluster, sites, launch, postgres, opensearch, fault):
    workers = launch()
    all_at_work(cluster, sites)
    if fault == "killed":
        workers[0].kill()
        workers = workers[1:]
    elif fault == "frozen":
        workers[0].send_signal(signal.SIGSTOP)
        time.sleep(LEASE + 3)
        workers[0].send_signal(signal.SIGCONT)
    elif fault != "none":
        server, seconds = (postgres, 2) if fault == "database" else (opensearch, 60)
        server.stop()
        time.sleep(seconds)
        server.start()
    reports = finish(workers)
    assert_whole_and_polite(cluster, sites)
    if fault == "none":
        assert asked(sites) == SITES * PAGES
    if fault == "frozen":
        assert "lost its sites" in reports[0]


def test_a_page_limit_holds_across_workers(cluster, sites, launch, tmp_path):
    jujiao("add", "--max-pages", 50, "--dir", tmp_path / "operator")
    finish(launch())
    assert asked(sites) == len(urls(cluster)) == 50


def test_moving_up_fetches_nothing_again(collection, serve, postgres, opensearch, s3, monkeypatch):
    for name, value in s3.environment.items():
        monkeypatch.setenv(name, value)
    site = serve(tree(20))
    collection.crawl(site.url(), topic="page", stay=True, strategy="breadth", max_pages=10)
    collection.mark(site.url("/p1"), False)
    (collection.folder / "synonyms.txt").write_text("page, leaf")
    before = collection.why(site.url("/p1")), collection.steering.token()
    places = postgres.new_database(), opensearch.new_index(), s3.new_prefix()
    options = [
        x for pair in zip(("--database", "--index", "--archive"), places, strict=True) for x in pair
    ]
    jujiao("move", "--dir", collection.folder, *options)
    assert len(site.asked) == 10

    variables = dict(
        zip(("JUJIAO_DATABASE", "JUJIAO_INDEX", "JUJIAO_ARCHIVE"), places, strict=True)
    )
    elsewhere = {"cwd": collection.folder.parent, "env": os.environ | variables}
    assert (
        json.loads(jujiao("search", "leaf", "--all", "--json", **elsewhere).stdout)["total"] == 10
    )
    with Collection(collection.folder) as moved:
        assert (moved.why(site.url("/p1")), moved.steering.token()) == before
        jujiao("worker", "--until-idle", **elsewhere)
        assert sorted(site.asked) == sorted(site.pages)
        assert (moved.reindex().pages, len(found(moved, "page", hidden=True))) == (20, 20)


@pytest.mark.parametrize(
    ("variable", "url"),
    [
        ("JUJIAO_DATABASE", "postgresql://user:hunter2@127.0.0.1:{}/jujiao"),
        ("JUJIAO_INDEX", "http://user:hunter2@127.0.0.1:{}/jujiao"),
    ],
)
def test_a_missing_server_is_named_without_its_password(collection, monkeypatch, variable, url):
    (port,) = free_ports(1)
    monkeypatch.setenv(variable, url.format(port))
    (line,) = jujiao("worker", "--dir", collection.folder, status=1).stderr.splitlines()
    assert f"127.0.0.1:{port}" in line
    assert "hunter2" not in line


def test_a_cluster_with_a_local_index_refuses_another_folder(tmp_path, postgres, monkeypatch):
    monkeypatch.setenv("JUJIAO_DATABASE", postgres.new_database())
    jujiao("add", "a.test", "--dir", tmp_path / "one")
    assert "another folder" in jujiao("status", "--dir", tmp_path / "two", status=1).stderr
