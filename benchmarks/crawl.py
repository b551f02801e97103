"""From nothing to a searchable Python manual, beside Scrapy and wget2 on the same nginx.

python -m benchmarks.crawl [--rounds N]

Needs Debian's nginx, wget2, python3.11-doc and debian-handbook. It also checks that each manual is
crawled whole, each page once, and that a phrase from each page's prose finds that page.
"""

import argparse
import random
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from selectolax.lexbor import LexborHTMLParser

from benchmarks.measuring import JUJIAO, Cost, measure
from jujiao import Collection
from tests.support.servers import free_ports

PYTHON = Path("/usr/share/doc/python3.11/html")
HANDBOOK = Path("/usr/share/doc/debian-handbook/html/zh-CN")
CONNECTIONS = 16
PHRASE = re.compile(r"[\u4e00-\u9fff]{6,12}|(?<= )(?:[a-z]+ ){5}")
NGINX = """daemon off; master_process off; pid {work}/pid; error_log {work}/errors; events {{}}
http {{ include /etc/nginx/mime.types; sendfile on; log_format short '$status $request_uri';
  access_log {work}/log short; server {{ listen 127.0.0.1:{port}; root {root}; }} }}"""


@contextmanager
def nginx(root: Path) -> Iterator[tuple[str, Path]]:
    """The manual's first page, and the server's log."""
    (port,) = free_ports(1)
    with TemporaryDirectory() as work:
        Path(work, "conf").write_text(NGINX.format(work=work, port=port, root=root))
        with subprocess.Popen(["nginx", "-c", f"{work}/conf"]) as server:
            try:
                for _ in range(100):
                    with socket.socket() as probe:
                        if probe.connect_ex(("127.0.0.1", port)) == 0:
                            break
                    time.sleep(0.05)
                yield f"http://127.0.0.1:{port}/index.html", Path(work, "log")
            finally:
                server.terminate()


def crawl(url: str, folder: str) -> Cost:
    pace = "--stay", "--delay", 0, "--concurrency", CONNECTIONS
    return measure(JUJIAO, "crawl", url, "--dir", folder, *pace)


def served(log: Path) -> list[str]:
    """The paths answered with 200 since the last call."""
    lines = log.read_text().splitlines()
    log.write_text("")
    return [line.split()[1] for line in lines if line.startswith("200")]


def check(root: Path) -> None:
    chance, asked, missed = random.Random(0), 0, []
    with nginx(root) as (url, log), TemporaryDirectory() as folder:
        crawl(url, folder)
        paths = served(log)
        with Collection(folder) as collection:
            for path in paths:
                tree = LexborHTMLParser((root / path[1:]).read_text())
                prose = tree.css("[role=main] p, div.para")
                phrases = [p for node in prose for p in PHRASE.findall(node.text())]
                for phrase in chance.sample(phrases, min(5, len(phrases))):
                    hits = collection.search(f'"{phrase}"', limit=1000).hits
                    asked += 1
                    if not any(u.endswith(path) for hit in hits for u in (hit.url, *hit.copies)):
                        missed.append((path, phrase))
            stored = collection.status().pages
    print(f"{root}: {len(paths)} requests for {len(set(paths))} pages, {stored} stored")
    print(f"  {asked - len(missed)} of {asked} phrases find their page", *missed[:5])


def race(rounds: int) -> None:
    scrapy = sys.executable, "-m", "benchmarks.spider"
    wget2 = "wget2", "-r", "-l0", "--follow-tags=a/href", "--reject=css,js,png,svg,xml"
    runners = {
        "Jujiao: crawl, store, read and index": crawl,
        "Scrapy, following links": lambda url, _: measure(*scrapy, url, CONNECTIONS),
        "Scrapy with trafilatura": lambda url, _: measure(*scrapy, url, CONNECTIONS, "extract"),
        # 8 is for the manual's one dead link.
        "wget2, saving files": lambda url, folder: measure(
            *wget2, f"--max-threads={CONNECTIONS}", url, cwd=folder, statuses=(0, 8)
        ),
    }
    print("| crawler | pages | wall time, s | CPU time, s | memory, MB | time over Jujiao's |")
    print("|---|---|---|---|---|---|")
    ours = None
    with nginx(PYTHON) as (url, log):
        for name, runner in runners.items():
            costs = []
            for _ in range(1 if "trafilatura" in name else rounds):
                with TemporaryDirectory() as folder:
                    costs.append(runner(url, folder))
                pages = len(set(served(log)))
            cost = sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]
            ours = ours or cost.seconds
            print(
                f"| {name} | {pages} | {cost.seconds:.1f} | {cost.cpu_seconds:.1f} "
                f"| {cost.megabytes:.0f} | {cost.seconds / ours:.2f} |",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="the median is shown; 0 only checks")
    rounds = parser.parse_args().rounds
    if rounds:
        race(rounds)
    for root in (PYTHON, HANDBOOK):
        check(root)


if __name__ == "__main__":
    main()
