"""The crawl's one door to focusing: the topic model and the strategy, kept in step.

Whatever needs numpy is imported on first use, so a crawl without a topic never loads it.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from jujiao.core.pages import Link, Page, Task
from jujiao.core.settings import Settings
from jujiao.focus.classifier.page_features import PageFeatures, features_of
from jujiao.focus.exhaustion import Exhaustion
from jujiao.focus.links.strategies.breadth import Breadth
from jujiao.focus.links.strategies.depth import Depth
from jujiao.focus.links.strategy import Bid, JudgedVisit, Strategy
from jujiao.text.analyser import Analyser

if TYPE_CHECKING:
    from jujiao.focus.classifier.model import Model
    from jujiao.focus.links.history import LinkHistory
    from jujiao.focus.topic import Topic

_FORMAT = 3
"""Raise it with any change to what a features or a saved guide holds."""


class Advice(NamedTuple):
    relevance: float | None
    """None without a topic."""
    bids: list[Bid]


class Verdict(NamedTuple):
    relevance: float
    """The chance of being on topic, so its mean over a crawl estimates the harvest rate."""
    hidden: bool
    """Clearly off topic."""


class Guide:
    def __init__(self, settings: Settings, analyser: Analyser, saved: bytes | None = None) -> None:
        self._settings = settings
        self._analyser = analyser
        self._exhaustion = Exhaustion()
        self._model: Model | None = None
        self.restored = False
        """Whether `saved` was taken up. It is not if the topic or the analyser has changed."""
        if saved and settings.focused:
            from jujiao.focus.saving import restore

            self.restored = restore(self._tag, saved, self._topic, self._history)

    def visit(self, task: Task, links: Sequence[Link], features: PageFeatures | None) -> Advice:
        """Judge a fetched page, learn from it, and bid for those of its links that are given."""
        if features is None:
            return Advice(None, self._strategy.bids(JudgedVisit(task, links, PageFeatures(), 1.0)))
        topic, seed = self._topic, task.depth == 0
        topic.observe(task.id, features, seed)
        score = topic.score(task.id, features)
        if self._model is not topic.model:
            self._model = topic.model
            self._history.outcomes.put(topic.trained_on, self._model.sample.rank)
        if self._settings.hard_focus and score.relevance < topic.model.cut and not seed:
            links = ()
        self._history.note(task, links, features, score)
        self._exhaustion.note(score.relevance, seed)
        visit = JudgedVisit(task, links, features, score.relevance)
        return Advice(score.relevance, self._strategy.bids(visit))

    def teach(self, id: int, features: PageFeatures, on_topic: bool | None) -> None:
        """Give an example, a counter-example or the operator's mark; None takes it back."""
        self._topic.teach(id, features, on_topic)

    def observe(self, id: int, features: PageFeatures, seed: bool = False) -> None:
        """Learn from a stored or imported page. A seed that matches the topic is an example."""
        self._topic.observe(id, features, seed)

    def overhear(self, id: int, features: PageFeatures, seed: bool) -> None:
        """Learn from a page that another worker has fetched, and how links to it turned out."""
        self.observe(id, features, seed)
        score = self._topic.score(id, features)
        self._history.outcomes.put(id, score.rank)
        self._exhaustion.note(score.relevance, seed)

    def retrain(self) -> None:
        if self._settings.focused:
            self._topic.retrain()

    def judge(self, id: int, features: PageFeatures) -> Verdict:
        relevance = self._topic.score(id, features).relevance
        return Verdict(relevance, relevance < self._topic.model.cut)

    def lexicon(self, limit: int) -> list[tuple[str, float]]:
        return self._topic.lexicon(limit)

    def reasons(self, features: PageFeatures, limit: int) -> list[tuple[str, float]]:
        return self._topic.reasons(features, limit)

    @property
    def dried_up(self) -> bool:
        return self._exhaustion.reached

    def dump(self) -> bytes:
        """What `saved` takes: a few megabytes at most. Examples and marks are not in it."""
        if not self._settings.focused:
            return b""
        from jujiao.focus.saving import save

        return save(self._tag, self._topic, self._history)

    @property
    def _tag(self) -> str:
        settings = self._settings
        return ascii((_FORMAT, self._analyser.version, settings.topic, settings.examples))

    @cached_property
    def _topic(self) -> "Topic":
        from jujiao.focus.topic import Topic

        return Topic(features_of(Page("", text=self._settings.topic), self._analyser))

    @cached_property
    def _history(self) -> "LinkHistory":
        from jujiao.focus.links.history import LinkHistory

        return LinkHistory()

    @cached_property
    def _strategy(self) -> Strategy:
        name = self._settings.chosen_strategy
        if name == "breadth":
            return Breadth()
        if name == "depth":
            return Depth()
        from jujiao.focus.links.strategies.topical import STRATEGIES

        return STRATEGIES[name](self._topic, self._history)
