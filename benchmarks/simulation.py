"""Topic crawls in memory, through the product's own guide: the place to tune it.

python -m benchmarks.simulation --data DIR [--strategy NAME ...] [--held-out] [--short]
"""

import argparse
import pickle
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from typing import get_args

from benchmarks.harvest_plot import curve, plot
from benchmarks.webs import WEBS, Crawl, Outcome, Web
from jujiao.core.names import StrategyName
from jujiao.core.pages import Capture, Page
from jujiao.core.settings import Settings
from jujiao.core.urls import id_of
from jujiao.extract.reader import read as read_capture
from jujiao.focus.classifier.page_features import features_of
from jujiao.focus.guide import Guide
from jujiao.text.analyser import Analyser
from tests.support.frontier import Frontier, Pages

ORIGIN = "http://web.test"
SHORT_TEXT, SHORT_LINKS = 200, 8
ANALYSER = Analyser()


@dataclass(frozen=True, slots=True)
class Site:
    paths: dict[int, str]
    pages: Pages


def read_web(web: Web, cache: Path | None = None, short: bool = False) -> Site:
    pages = _parse(web, cache)
    if short:
        pages = list(map(_shorten, pages))
    return Site(
        {id_of(page.url): page.url.removeprefix(ORIGIN) for page in pages},
        {id_of(page.url): (page.links, features_of(page, ANALYSER)) for page in pages},
    )


class PagesOnDemand(dict):
    """The `Pages` of a web, each read only when a crawl fetches it."""

    def __init__(self, web: Web) -> None:
        self.paths = {id_of(ORIGIN + path): path for path in web.html}
        self._html = web.html

    def __contains__(self, id: object) -> bool:
        return id in self.paths

    def __missing__(self, id: int) -> tuple:
        path = self.paths[id]
        page = read_capture(Capture(ORIGIN + path, self._html[path].encode()))
        self[id] = page.links, features_of(page, ANALYSER)
        return self[id]


def _parse(web: Web, cache: Path | None) -> list[Page]:
    file = cache and cache / f"{web.name}.pages"
    if file and file.exists():
        return pickle.loads(file.read_bytes())
    headers = (("Content-Type", "text/html"),)
    pages = [read_capture(Capture(ORIGIN + p, h.encode(), headers)) for p, h in web.html.items()]
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(pages))
    return pages


def _shorten(page: Page) -> Page:
    """A page of a sentence or two, and a list of its first few links."""
    links = tuple(replace(link, context="") for link in page.links[:SHORT_LINKS])
    lines = [page.text[:SHORT_TEXT], *(link.anchor for link in links)]
    return replace(page, text="\n".join(lines), links=links)


def simulate(site: Site, crawl: Crawl, strategy: StrategyName) -> Outcome:
    guide = Guide(Settings(topic=crawl.topic, strategy=strategy), ANALYSER)
    frontier = Frontier(site.pages, [id_of(ORIGIN + seed) for seed in crawl.seeds])
    fetched = [id for id in frontier.crawl(guide, crawl.budget) if id in site.pages]
    guide.retrain()
    verdicts = {site.paths[id]: guide.judge(id, site.pages[id][1]) for id in fetched}
    return Outcome(
        list(verdicts),
        [path for path, verdict in verdicts.items() if verdict.hidden],
        mean(verdict.relevance for verdict in verdicts.values()),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the parsed pages")
    parser.add_argument("--strategy", nargs="+", default=get_args(StrategyName))
    parser.add_argument("--short", action="store_true", help="cut every page very short")
    parser.add_argument("--held-out", action="store_true", help="topics kept out of the tuning")
    parser.add_argument("--plot", type=Path, help="an SVG file to write")
    options = parser.parse_args()
    curves: dict[str, dict[str, list[float]]] = {}
    print("| web | strategy | harvest | estimate | kept | hidden |\n" + "|---" * 6 + "|")
    for name in WEBS:
        web = Web.load(options.data, name)
        site = read_web(web, options.cache, options.short)
        crawls = web.held_out_crawls() if options.held_out else web.crawls
        for strategy in options.strategy:
            runs = [(crawl, simulate(site, crawl, strategy)) for crawl in crawls]
            curves.setdefault(name, {})[strategy] = curve(web, runs)
            print(f"| {name} | {strategy} | {web.summary(runs)} |", flush=True)
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
