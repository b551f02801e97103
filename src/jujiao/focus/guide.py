"""The crawl's one door to focusing: the topic model and the strategy, kept in step."""

from collections.abc import Sequence
from typing import NamedTuple

from jujiao.core.pages import Link, Page, Task
from jujiao.core.settings import Settings
from jujiao.focus.reading import Reading, read
from jujiao.focus.strategies.best_first import BestFirst
from jujiao.focus.strategies.breadth import Breadth
from jujiao.focus.strategies.depth import Depth
from jujiao.focus.strategy import Bid, Strategy, Visit
from jujiao.focus.topic import Topic
from jujiao.text.analyser import Analyser

_HIDDEN_BELOW = 0.15
_DRY_PAGES = 200


class Advice(NamedTuple):
    relevance: float | None
    """None without a topic."""
    bids: list[Bid]


class Verdict(NamedTuple):
    relevance: float
    hidden: bool


class Guide:
    def __init__(self, settings: Settings, analyser: Analyser, saved: bytes | None = None) -> None:
        self.restored = False
        self._hard_focus = settings.hard_focus
        self._topic = Topic(read(Page("", text=settings.topic), analyser))
        plain: dict[str, Strategy] = {"breadth": Breadth(), "depth": Depth()}
        self._strategy = plain.get(settings.chosen_strategy, BestFirst())
        self._misses = 0

    def visit(self, task: Task, links: Sequence[Link], reading: Reading | None) -> Advice:
        if reading is None:
            return Advice(None, self._strategy.bids(Visit(task, links, Reading(), 1.0)))
        relevance, hidden = self.judge(task.id, reading)
        self._misses = self._misses + 1 if hidden else 0
        if hidden and self._hard_focus and task.depth:
            links = ()
        return Advice(relevance, self._strategy.bids(Visit(task, links, reading, relevance)))

    def teach(self, id: int, reading: Reading, on_topic: bool | None) -> None:
        if on_topic is None:
            self._topic.taught.pop(id, None)
        else:
            self._topic.taught[id] = reading, on_topic
        self.retrain()

    def observe(self, id: int, reading: Reading, seed: bool = False) -> None:
        """Learn from a stored or imported page."""

    def retrain(self) -> None:
        self._topic.retrain()

    def judge(self, id: int, reading: Reading) -> Verdict:
        relevance = self._topic.relevance(id, reading)
        return Verdict(relevance, relevance < _HIDDEN_BELOW)

    def lexicon(self, limit: int) -> list[tuple[str, float]]:
        best = sorted(self._topic.weights.items(), key=lambda pair: -pair[1])[:limit]
        return [(self._topic.shown[term], weight) for term, weight in best]

    def reasons(self, reading: Reading, limit: int) -> list[tuple[str, float]]:
        parts = zip(reading.words.split(), self._topic.parts(reading), strict=True)
        return sorted((pair for pair in parts if pair[1]), key=lambda pair: -abs(pair[1]))[:limit]

    @property
    def dried_up(self) -> bool:
        return self._misses >= _DRY_PAGES

    def dump(self) -> bytes:
        return b""
