"""What a user ends up with after a topic crawl of the portals, by the real crawler.

python -m benchmarks.portals --data DIR [--held-out] [--task N ...]

Precision is the share of the exported pages that are articles on topic, and recall the share of
all such articles that are exported. F1 is of their means over the tasks.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.data import rows
from benchmarks.measuring import JUJIAO, measure
from jujiao import Collection
from tests.support.sites import Site

MARKS = 20
# No constant was tuned on these. The labels are the publishers'; the words are model-written.
HELD_OUT = {
    "农学": ("农业 种植 养殖 作物", "agriculture farming crops livestock"),
    "教育学": ("教育 教学 学生 体育", "education teaching students physical training"),
    "tech": ("technology computers internet gadgets", "科技 电脑 互联网 数码"),
    "entertainment": ("film music television celebrities", "电影 音乐 电视 明星"),
}

_ORIGIN = re.compile(r"http://(site\d+\.test)")


class PortalTask(NamedTuple):
    label: str
    topic: str
    language: str
    """`same` if the topic's words are in the language of its articles, else `other`."""
    seeds: list[str]
    budget: int


class PortalScore(NamedTuple):
    fetched: float
    """The share of the articles on topic that were fetched, which bounds the recall."""
    precision: float
    recall: float
    marked_precision: float
    marked_recall: float
    cpu_milliseconds: float
    """For each page, in all processes, with their start."""
    pages_a_second: float


class Portals(NamedTuple):
    labels: dict[str, list[str]]
    """By URL. They never reach the crawler."""
    tasks: list[PortalTask]

    def having(self, label: str) -> set[str]:
        return {url for url, labels in self.labels.items() if label in labels}

    def held_out(self) -> Iterator[PortalTask]:
        for label, topics in HELD_OUT.items():
            for language, topic in zip(("same", "other"), topics, strict=True):
                budget = 2 * len(self.having(label))
                yield PortalTask(label, topic, language, self.tasks[0].seeds, budget)


@contextmanager
def served(data: Path) -> Iterator[Portals]:
    """Each site on a loopback port of its own."""
    folder = data / "webs" / "portals"
    pages = list(rows(folder / "pages.jsonl.xz"))
    with ExitStack() as stack:
        sites = {name: stack.enter_context(Site()) for name in {page["site"] for page in pages}}

        def local(text: str) -> str:
            return _ORIGIN.sub(lambda found: sites[found[1]].origin, text)

        for page in pages:
            sites[page["site"]].pages[page["path"]] = local(page["html"])
        lines = local((folder / "tasks.jsonl").read_text("utf-8")).splitlines()
        labels = {sites[page["site"]].url(page["path"]): page["labels"] for page in pages}
        yield Portals(labels, [PortalTask(**json.loads(line)) for line in lines])


def score(portals: Portals, task: PortalTask) -> PortalScore:
    """Crawl, export, truthfully mark all the pages that Review offers at once, and export again."""
    wanted = portals.having(task.label)

    def shown(collection: Collection, everything: bool = False) -> tuple[float, float]:
        urls = {page.url for page in collection.export(everything=everything)}
        return len(urls & wanted) / (len(urls) or 1), len(urls & wanted) / len(wanted)

    with TemporaryDirectory() as folder:
        options = "--topic", task.topic, "--max-pages", task.budget, "--delay", 0, "--dir", folder
        cost = measure(JUJIAO, "crawl", *task.seeds, *options, "--allow-private", "127.0.0.1/32")
        with Collection(folder) as collection:
            (_, fetched), before = shown(collection, everything=True), shown(collection)
            with collection.steering.in_one_go() as steering:
                for page in steering.least_certain(MARKS):
                    steering.mark(page.url, page.url in wanted)
            speed = 1000 * cost.cpu_seconds / task.budget, task.budget / cost.seconds
            return PortalScore(fetched, *before, *shown(collection), *speed)


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall or 1)


def _report(name: str, each: PortalScore) -> None:
    shares = *each[:3], f1(*each[1:3]), f1(*each[3:5])
    cells = [*(f"{share:.3f}" for share in shares), *(f"{value:.0f}" for value in each[5:])]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--held-out", action="store_true", help="topics kept out of the tuning")
    parser.add_argument("--task", type=int, nargs="+", help="only those with these numbers")
    options = parser.parse_args()
    print("| topic | fetched | precision | recall | F1 | F1, marked | CPU ms a page | pages/s |")
    print("|---" * 8 + "|")
    groups = defaultdict(list)
    with served(options.data) as portals:
        tasks = list(portals.held_out()) if options.held_out else portals.tasks
        for task in [tasks[number] for number in options.task] if options.task else tasks:
            _report(task.topic, each := score(portals, task))
            groups[f"{task.language} language"].append(each)
            groups["all"].append(each)
    for name, scores in sorted(groups.items(), reverse=True):
        _report(f"**{name}**", PortalScore(*map(fmean, zip(*scores, strict=True))))


if __name__ == "__main__":
    main()
