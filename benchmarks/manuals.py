"""Topic crawls of two real manuals, with their menus, from the front page.

python -m benchmarks.manuals [--docs /usr/share/doc]

Needs Debian's python3.11-doc and debian-handbook. A page is on topic if the manual itself puts it
in a chapter on the topic.
"""

import argparse
from pathlib import Path
from posixpath import dirname, join, normpath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from benchmarks.harvest import crawl_site
from jujiao import Collection
from tests.support.sites import Site


class Manual(NamedTuple):
    folder: str
    topic: str
    chapters: tuple[str, ...]
    contents: str
    """Selects the links in a chapter's table of contents."""
    budget: int


MANUALS = (
    Manual(
        "python3.11/html",
        "network socket internet protocol http server",
        ("/library/ipc.html", "/library/internet.html"),
        ".toctree-wrapper a",
        60,
    ),
    Manual(
        "debian-handbook/html/zh-CN",
        "安全 防火墙 入侵 攻击",
        ("/security.html",),
        ".toc a",
        20,
    ),
)


def on_topic(manual: Manual, html: dict[str, str]) -> set[str]:
    paths = set(manual.chapters)
    for chapter in manual.chapters:
        for link in LexborHTMLParser(html[chapter]).css(manual.contents):
            href = (link.attributes["href"] or "").partition("#")[0]
            paths.add(normpath(join(dirname(chapter), href)))
    return paths & html.keys()


def hidden_on_a_broad_topic(docs: Path) -> None:
    """The whole Python manual is on this topic, so hardly any of its articles should be hidden."""
    with Site(read_manual(docs / MANUALS[0].folder)) as site, TemporaryDirectory() as folder:
        with Collection(folder) as collection:
            options = {"stay": True, "delay": 0, "concurrency": 4}
            collection.crawl(site.url("/index.html"), topic="python programming", **options)
            pages = collection.export(everything=True)
            hidden = [page.hidden for page in pages if page.kind == "article"]
        print(f"{sum(hidden)} of {len(hidden)} articles are hidden for “python programming”.")


def read_manual(root: Path) -> dict[str, str]:
    return {f"/{file.relative_to(root)}": file.read_text("utf-8") for file in root.rglob("*.html")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--docs", type=Path, default=Path("/usr/share/doc"))
    parser.add_argument("--strategy", nargs="+", default=["breadth", "best-first", "learned"])
    parser.add_argument("--list", action="store_true", help="show each page fetched")
    options = parser.parse_args()
    print("| manual | strategy | fetched | of the chapters | of those, hidden | others hidden |")
    print("|---" * 6 + "|")
    for manual in MANUALS:
        html = read_manual(options.docs / manual.folder)
        wanted = on_topic(manual, html)
        for strategy in options.strategy:
            given = "--topic", manual.topic, "--max-pages", str(manual.budget)
            with Site(html) as site:
                outcome = crawl_site(site, ("/index.html",), *given, "--strategy", strategy)
            fetched, hidden = set(outcome.fetched), set(outcome.hidden)
            print(
                f"| {manual.folder} | {strategy} | {len(fetched)} "
                f"| {len(fetched & wanted)} of {len(wanted)} | {len(hidden & wanted)} "
                f"| {len(hidden - wanted)} of {len(fetched - wanted)} |"
            )
            for path in outcome.fetched if options.list else ():
                print(path, "on topic" * (path in wanted), "hidden" * (path in hidden))
    hidden_on_a_broad_topic(options.docs)


if __name__ == "__main__":
    main()
