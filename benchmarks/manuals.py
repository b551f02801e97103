"""Topic crawls of two real manuals, with their menus, from the front page.

python -m benchmarks.manuals [--docs /usr/share/doc]

Needs Debian's python3.11-doc and debian-handbook. A page is on topic if the manual itself puts it
in a chapter on the topic.
"""

import argparse
from pathlib import Path
from posixpath import dirname, join, normpath
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from benchmarks.harvest import crawl_site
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--docs", type=Path, default=Path("/usr/share/doc"))
    parser.add_argument("--strategy", nargs="+", default=["breadth", "best-first", "learned"])
    parser.add_argument("--list", action="store_true", help="show each page fetched")
    options = parser.parse_args()
    print("| manual | strategy | fetched | of the chapters | of those, hidden | others hidden |")
    print("|---" * 6 + "|")
    for manual in MANUALS:
        root = options.docs / manual.folder
        html = {f"/{f.relative_to(root)}": f.read_text("utf-8") for f in root.rglob("*.html")}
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


if __name__ == "__main__":
    main()
