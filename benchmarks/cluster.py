"""1, 2 and 4 workers on slow sites, where each worker's connections are the limit.

python -m benchmarks.cluster [--data DIR]

It starts PostgreSQL and OpenSearch as the tests do. With --data it also compares the harvest rate
of two workers with that of one, on the labelled webs spread over several sites.
"""

import argparse
import os
import re
import subprocess
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import psutil
from sqlalchemy import create_engine

from benchmarks import web
from benchmarks.measuring import JUJIAO
from benchmarks.webs import WEBS, Web
from jujiao import Collection
from tests.support.servers import OpenSearch, Postgres
from tests.support.sites import Site

SITES, LATENCY, CONNECTIONS = 64, 0.5, 8
WARM_UP, SECONDS = 12, 20
SPREAD = 6


@contextmanager
def cluster(postgres: Postgres, opensearch: OpenSearch) -> Iterator[Collection]:
    with TemporaryDirectory() as folder:
        os.environ["JUJIAO_DATABASE"] = postgres.new_database()
        os.environ["JUJIAO_INDEX"] = opensearch.new_index()
        os.environ["JUJIAO_ARCHIVE"] = f"{folder}/warc"
        with Collection(folder) as collection:
            yield collection


def launch(collection: Collection, count: int, *options: object) -> list[subprocess.Popen]:
    command = [JUJIAO, "worker", "--until-idle", "--dir", collection.folder, *map(str, options)]
    return [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(count)]


def database_use(postgres: Postgres) -> tuple[float, int]:
    """The CPU seconds that the server has used, and the bytes that this database takes."""
    engine = create_engine(os.environ["JUJIAO_DATABASE"].replace(":", "+psycopg:", 1))
    with engine.connect() as sql:
        size = sql.exec_driver_sql("SELECT pg_database_size(current_database())").scalar()
        server = psutil.Process(sql.exec_driver_sql("SELECT pg_backend_pid()").scalar()).parent()
    engine.dispose()
    seconds = sum(server.cpu_times()[:4])
    for child in server.children():
        with suppress(psutil.NoSuchProcess):
            seconds += sum(child.cpu_times()[:2])
    return seconds, size


def rates(postgres: Postgres, opensearch: OpenSearch) -> None:
    print("| workers | pages a second | over one worker | database CPU a page, ms | bytes a page |")
    print("|---|---|---|---|---|")
    alone = None
    with web.running(SITES, 10**6, LATENCY, links=10) as seeds:
        for count in (1, 2, 4):
            with cluster(postgres, opensearch) as collection:
                collection.add(*seeds, delay=0, connections=CONNECTIONS)
                workers, marks = launch(collection, count, "--max-time", 120), []
                for seconds in (WARM_UP, SECONDS):
                    time.sleep(seconds)
                    marks.append((time.time(), collection.status().pages, *database_use(postgres)))
                for worker in workers:
                    worker.terminate()
                    worker.wait()
            seconds, pages, cpu, size = (
                after - before for before, after in zip(*marks, strict=True)
            )
            alone = alone or pages / seconds
            print(
                f"| {count} | {pages / seconds:.1f} | {pages / seconds / alone:.2f} "
                f"| {1000 * cpu / pages:.1f} | {size / pages:,.0f} |",
                flush=True,
            )


def harvest(postgres: Postgres, opensearch: OpenSearch, labelled: Web) -> None:
    """Each page lives on the site that its path's hash names. One task of each topic is run."""
    with ExitStack() as stack:
        sites = [stack.enter_context(Site()) for _ in range(SPREAD)]

        def url(path: str) -> str:
            return sites[zlib.crc32(path.encode()) % SPREAD].url(path)

        def answer(request) -> str | None:
            page = labelled.html.get(request.path)
            return page and re.sub(r'href="(/[^"]*)', lambda link: f'href="{url(link[1])}', page)

        rates = {1: [], 2: []}
        for crawl in labelled.crawls[::3]:
            for count, results in rates.items():
                for site in sites:
                    site.otherwise, site.requests = answer, []
                with cluster(postgres, opensearch) as collection:
                    pace = {"delay": 0, "allow_private": "127.0.0.1", "stay": True}
                    collection.add(*map(url, crawl.seeds), topic=crawl.topic, **pace)
                    for site in sites:
                        collection.steering.judge_site(site.name, "accepted")
                    collection.limit_workers(crawl.budget)
                    for worker in launch(collection, count, "--max-time", 600):
                        worker.wait()
                results.append(labelled.harvest(crawl, [p for site in sites for p in site.asked]))
    print(f"{labelled.name}: one worker {mean(rates[1]):.3f}, two {mean(rates[2]):.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="measure harvest rates, and not speed")
    data = parser.parse_args().data
    with Postgres() as postgres, OpenSearch() as opensearch:
        if data is None:
            rates(postgres, opensearch)
        for name in WEBS if data else ():
            harvest(postgres, opensearch, Web.load(data, name))


if __name__ == "__main__":
    main()
