"""The labelled webs and their crawl tasks. Labels stay here: the crawler is never shown one."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from statistics import mean

from benchmarks.data import rows

WEBS = ("en-wikispeedia", "zh-mdn")

# More topics than the published eight, so that some can be kept out of the tuning.
# The labels are the publishers'; the words are model-written.
FURTHER_TOPICS = {
    "en-wikispeedia": {
        "Language_and_literature": "literature novel poetry language writing",
        "Science.Biology.Health_and_medicine": "health medicine disease treatment",
        "Science.Biology.Mammals": "mammals animal species fur",
        "IT": "computer software internet programming",
        "Business_Studies": "business economics company money trade",
        "Geography.African_Geography": "Africa African country city geography",
        "Science.Biology.Plants": "plants tree flower leaves fruit",
        "Geography.Geology_and_geophysics": "geology rock mineral volcano earth",
        "Mathematics": "mathematics theorem number algebra geometry",
        "Citizenship": "politics government law society rights",
    },
    "zh-mdn": {
        "tools": "开发者工具 调试器 控制台 Firefox",
        "games": "游戏 开发 碰撞检测",
        "web.javascript.reference.operators": "JavaScript 运算符 操作符 表达式",
        "glossary": "术语 词汇表 定义 了解更多",
        "web.api.canvasrenderingcontext2d": "Canvas 2D 绘制 路径 画布",
        "learn.server-side": "服务器端 Django Express 教程",
        "web.api.webglrenderingcontext": "WebGL 着色器 纹理 缓冲",
        "web.javascript": "JavaScript 语言 语法 对象 函数",
    },
}


@dataclass(frozen=True, slots=True)
class Crawl:
    """One task: the budget is the number of pages in the web that have the label."""

    label: str
    topic: str
    seeds: tuple[str, ...]
    budget: int


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a crawl fetched, in order, and what the product made of it."""

    fetched: list[str]
    hidden: list[str]
    estimate: float


Runs = list[tuple[Crawl, Outcome]]


@dataclass(frozen=True, slots=True)
class Web:
    name: str
    html: dict[str, str]
    labels: dict[str, frozenset[str]]
    crawls: tuple[Crawl, ...]

    @classmethod
    def load(cls, data: Path, name: str) -> "Web":
        folder = data / "webs" / name
        pages = sorted(rows(folder / "pages.jsonl.xz"), key=lambda row: row["path"])
        tasks = map(json.loads, (folder / "tasks.jsonl").read_text("utf-8").splitlines())
        return cls(
            name,
            {row["path"]: row["html"] for row in pages},
            {row["path"]: frozenset(row["labels"]) for row in pages},
            tuple(Crawl(t["label"], t["topic"], tuple(t["seeds"]), t["budget"]) for t in tasks),
        )

    def having(self, label: str) -> list[str]:
        return [path for path, labels in self.labels.items() if label in labels]

    def further_crawls(self) -> Iterator[Crawl]:
        """Three draws of three seeds, each with links to follow, for each further topic."""
        for label, topic in FURTHER_TOPICS[self.name].items():
            members = self.having(label)
            linking = [path for path in members if self.html[path].count("<a href") >= 3]
            draws = random.Random(label)
            for _ in range(3):
                yield Crawl(label, topic, tuple(draws.sample(linking, 3)), len(members))

    def held_out_crawls(self) -> list[Crawl]:
        """Every second further topic. No constant is tuned on them."""
        labels = list(FURTHER_TOPICS[self.name])[1::2]
        return [crawl for crawl in self.further_crawls() if crawl.label in labels]

    def harvest(self, crawl: Crawl, fetched: list[str]) -> float:
        found = {path for path in fetched if crawl.label in self.labels.get(path, ())}
        return len(found - set(crawl.seeds)) / (crawl.budget - len(crawl.seeds))

    def summary(self, runs: Runs) -> str:
        """Table cells: the mean harvest rate, the product's estimate of it, and the filter.

        The filter's cells are the shares of the on-topic pages fetched that it kept, and of the
        others that it hid: the mean of the crawls and, in brackets, over all their pages.
        """
        harvest = mean(self.harvest(crawl, outcome.fetched) for crawl, outcome in runs)
        cells = [f"{harvest:.3f}", f"{mean(outcome.estimate for _, outcome in runs):.2f}"]
        for on_topic in True, False:
            rights = [some for run in runs if (some := self._filtered_rightly(*run, on_topic))]
            cells.append(f"{mean(map(mean, rights)):.2f} ({mean(chain(*rights)):.2f})")
        return " | ".join(cells)

    def _filtered_rightly(self, crawl: Crawl, outcome: Outcome, on_topic: bool) -> list[bool]:
        paths = (set(outcome.fetched) & self.labels.keys()) - set(crawl.seeds)
        chosen = [path for path in paths if (crawl.label in self.labels[path]) == on_topic]
        return [(path in outcome.hidden) != on_topic for path in chosen]
