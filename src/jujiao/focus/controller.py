"""The crawl's one way to the topic model and the link strategy, which it keeps in step.

Whatever needs numpy is imported on first use, so a crawl without a topic never loads it.
"""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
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
from jujiao.text.folding import fold
from jujiao.text.tokens import is_han

if TYPE_CHECKING:
    from jujiao.focus.classifier.model import Model
    from jujiao.focus.headlines import HeadlineEncoder
    from jujiao.focus.links.history import LinkHistory
    from jujiao.focus.topic import Topic

HIDDEN_BELOW = 0.4
"""A page with less chance than this is off topic. It is under a half, since a loss costs more."""

_FORMAT = 4
"""Raise it with any change to what the saved link history holds."""


class Verdict(NamedTuple):
    """What the topic makes of a page."""

    relevance: float | None = None
    """The chance of being on topic. None for a list, and without a topic."""
    hidden: bool = False
    """True for an article that is off topic, and for a list: that is a way to finds, not one."""

    @property
    def is_off_topic(self) -> bool:
        return self.hidden and self.relevance is not None

    def for_seed(self) -> "Verdict":
        """The user chose a seed, so it is shown unless it is a list."""
        return self._replace(hidden=False) if self.is_off_topic else self


class Advice(NamedTuple):
    """What comes of a fetched page: its verdict, and priorities for links."""

    verdict: Verdict
    bids: list[Bid]


class FocusController:
    """`saved` is from `dump`. With an `encoder`, `topic_vector` is that of the topic's words."""

    def __init__(
        self,
        settings: Settings,
        analyser: Analyser,
        saved: bytes = b"",
        encoder: "HeadlineEncoder | None" = None,
        topic_vector: bytes = b"",
    ) -> None:
        self._settings, self._analyser, self._saved = settings, analyser, saved
        self._encoder, self._topic_vector = encoder, topic_vector
        self._exhaustion = Exhaustion()
        self._model: Model | None = None

    @cached_property
    def topic(self) -> "Topic":
        from jujiao.focus.topic import Topic

        words = features_of(Page("", text=self._settings.topic), self._analyser)
        return Topic(replace(words, vector=self._topic_vector))

    def with_vector(self, features: PageFeatures) -> PageFeatures:
        """Returns the page with its headline's vector, which `visit` and `judge` make use of."""
        return self._encoder.complete([features])[0] if self._encoder else features

    def visit(self, task: Task, links: Sequence[Link], features: PageFeatures | None) -> Advice:
        """Judge a fetched page, learn from it, and bid for those of its links that are given."""
        if features is None:
            visit = JudgedVisit(task, links, PageFeatures(), 1.0)
            return Advice(Verdict(), self._strategy.bids(visit))
        topic, history, seed = self.topic, self._history, task.depth == 0
        topic.observe(task.id, features, seed)
        score = topic.score({task.id: features})[task.id]
        if self._model is not topic.model:
            self._model = topic.model
            history.outcomes.put(topic.trained_on, self._model.sample.rank)
            history.relevances.put(topic.trained_on, self._model.sample.relevance)
        verdict = _verdict(features, score.relevance)
        verdict = verdict.for_seed() if seed else verdict
        if self._settings.hard_focus and verdict.is_off_topic:
            links = ()
        name_fit = self._model.list_name_fit(features) if features.is_list else 0.0
        history.note(task, links, features, score, name_fit)
        self._exhaustion.note(verdict.relevance or 0.0, seed)
        visit = JudgedVisit(task, links, features, score.relevance)
        return Advice(verdict, self._strategy.bids(visit))

    def overhear(self, id: int, features: PageFeatures, seed: bool) -> None:
        """Learn from a page that another worker has fetched, and how links to it turned out."""
        self.topic.observe(id, features, seed)
        score = self.topic.score({id: features})[id]
        self._history.note_outcome(id, features, score)
        self._exhaustion.note(_verdict(features, score.relevance).relevance or 0.0, seed)

    def judge(self, pages: Mapping[int, PageFeatures]) -> dict[int, Verdict]:
        scores = self.topic.score(pages)
        return {id: _verdict(page, scores[id].relevance) for id, page in pages.items()}

    @property
    def dried_up(self) -> bool:
        return self._exhaustion.reached

    def lexicon(self, limit: int) -> list[tuple[str, float]]:
        """The topic's heaviest words. One that was typed whole is shown so, however it was cut."""
        cuts = {typed: self._analyser.words(typed) for typed in fold(self._settings.topic).split()}
        whole = {
            piece: typed
            for typed, pieces in cuts.items()
            if is_han(typed) and "".join(pieces) == typed and 1 in map(len, pieces)
            for piece in pieces
        }
        shown: dict[str, float] = {}
        for word, weight in self.topic.lexicon(limit + len(whole)):
            shown.setdefault(whole.get(word, word), weight)
        return list(shown.items())[:limit]

    def remembered(self) -> list[int]:
        """Returns the ids of the pages whose links are in the history."""
        return [page.id for page in self._history.visited]

    def forget(self, ids: Set[int]) -> None:
        self._history.forget(ids)

    def dump(self) -> bytes:
        """Returns the link history, a few megabytes at most. The topic is made from the pages."""
        from jujiao.focus.saving import save

        return save(self._tag, self._history)

    @property
    def _tag(self) -> str:
        topic, model = self._settings, self._encoder and self._encoder.model
        return ascii((_FORMAT, self._analyser.version, topic.topic, topic.examples, model))

    @cached_property
    def _history(self) -> "LinkHistory":
        from jujiao.focus.saving import restore

        return restore(self._tag, self._saved)

    @cached_property
    def _strategy(self) -> Strategy:
        name = self._settings.chosen_strategy
        if name == "breadth":
            return Breadth()
        if name == "depth":
            return Depth()
        from jujiao.focus.links.strategies.topical import topical_strategy

        return topical_strategy(name, self.topic, self._history, self._encoder)


def _verdict(page: PageFeatures, relevance: float) -> Verdict:
    return Verdict(None, True) if page.is_list else Verdict(relevance, relevance < HIDDEN_BELOW)
