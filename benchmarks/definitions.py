"""Whether the names that a Sphinx manual defines lead to their pages and their anchors.

python -m benchmarks.definitions /usr/share/doc/python3.11/html

The manual is crawled from its front page, and its `objects.inv` gives the right answers. Every
name of the py and c domains counts, except those of C functions' parameters, which have no
anchors. A page is right among the first three hits, and an anchor if that hit's section has it.
"""

import argparse
import math
import re
import zlib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.retrieval import served
from jujiao import Collection
from jujiao.core.results import Results

_ENTRY = re.compile(r"(?P<name>.+?) (?P<role>\w+:\S+) -?\d+ (?P<url>\S*) ")
_TOP = 3


def inventory(manual: Path, domains: tuple[str, ...] = ("py:", "c:")) -> dict[str, set[str]]:
    """Return each name with the places that define it, relative to the manual."""
    packed = (manual / "objects.inv").read_bytes().split(b"\n", 4)[4]
    places = defaultdict(set)
    for entry in filter(None, map(_ENTRY.match, zlib.decompress(packed).decode().splitlines())):
        if entry["role"].startswith(domains) and entry["role"] != "c:functionParam":
            places[entry["name"]].add(entry["url"].replace("$", entry["name"]))
    return places


def measure(search: Callable[..., Results], site: str, places: dict[str, set[str]]) -> None:
    first, pages, anchors = 0, 0, 0
    for name, paths in places.items():
        urls = {site + path for path in paths}
        wanted = {url.partition("#")[0] for url in urls}
        hits = search(name, limit=_TOP).hits
        first += any(hit.url in wanted for hit in hits[:1])
        pages += any(hit.url in wanted for hit in hits)
        anchors += any(hit.section and hit.section.url in urls for hit in hits)
    shares = (f"{count / len(places):.1%}" for count in (first, pages, anchors))
    print("| names | page first | page in the top three | anchor |\n|---|---|---|---|")
    print("|", " | ".join([str(len(places)), *shares]), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manual", type=Path, help="the folder with index.html and objects.inv")
    parser.add_argument("--names", type=int, help="at most so many, evenly spaced")
    options = parser.parse_args()
    places = list(inventory(options.manual).items())
    places = places[:: math.ceil(len(places) / (options.names or len(places)))]
    with TemporaryDirectory() as folder, Collection(folder) as c, served(options.manual) as site:
        c.crawl(site + "index.html", max_pages=2000, delay=0, concurrency=4, stay=True)
        measure(c.search, site, dict(places))


if __name__ == "__main__":
    main()
