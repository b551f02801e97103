"""An apprentice that the page model teaches (after Chakrabarti, Punera and Subramanyam, 2002).

Every fetched page is a lesson: what the links to it looked like beforehand, and what the page
model then made of it. The lessons teach which words and cues are promising, and how far each
kind of signal can be trusted on this web. On portals, `PortalScorer` has the last word.
"""

import math

import numpy as np

from jujiao.focus.headlines import HeadlineEncoder
from jujiao.focus.links.anchors import AnchorReader
from jujiao.focus.links.features import USUAL_PRIORITY, LinkFeatures, LinkSignals
from jujiao.focus.links.history import LinkHistory, RecentLinks
from jujiao.focus.links.portals import PortalScorer
from jujiao.focus.links.strategy import Bid, JudgedVisit
from jujiao.focus.topic import Topic
from jujiao.focus.vectors import Flags, Floats, sigmoid, sums, weigh

_PRIOR = LinkSignals(
    neighbours=1.7,
    siblings=1.0,
    harvest=0.35,
    citations=0.1,
    tried=1.9,
    company=1.0,
    parent=1.1,
    parent_match=1.3,
    parent_seed=0.3,
    parent_degree=0.3,
    off_topic_run=-0.2,
    position=-0.2,
    in_menu=-0.05,
    in_list=0.15,
    name_match=2.9,
    name_lexicon=1.6,
    name_examples=1.1,
    name_in_titles=2.2,
    name_taught=0.7,
    name_size=0.3,
    context_match=0.9,
    context_lexicon=0.9,
    context_in_texts=1.8,
    context_taught=2.4,
    cues_taught=1.6,
)
"""The weights before any lesson. They and the figures below were tuned for the harvest of
simulated crawls of the two one-site webs."""
_FIRST_LESSONS = 16
_LEARNING_RATE = 0.45
_CAUTION = 0.6
_SLOPE = 0.2
"""About how much rank a point of promise is worth."""
_EXPLORE_EVERY = 120


class Learned:
    """Bids for a page's links at once, and now and then reviews those that still wait."""

    def __init__(self, topic: Topic, history: LinkHistory, encoder: HeadlineEncoder | None) -> None:
        self._topic = topic
        self._history = history
        self._anchors = encoder and AnchorReader(encoder, history)
        self._signals: LinkFeatures | None = None
        self._portals: PortalScorer | None = None
        self._urls = np.zeros(0, np.int64)
        self._weights = np.array(_PRIOR)
        self._usual_promise = 0.0
        self._unexplored = 0

    def bids(self, visit: JudgedVisit) -> list[Bid]:
        self._take_lesson(visit.task.id)
        self._unexplored += 1
        if self._anchors:
            self._anchors.read(visit, self._portals)
        revisions: list[Bid] = []
        if self._signals is None or self._portals is None or self._history.review_due:
            self._signals, self._portals, revisions = self._review()
        return self._first_bids(self._signals, self._portals) + revisions

    def _take_lesson(self, id: int) -> None:
        at = self._urls.searchsorted(id)
        if self._signals and at < len(self._urls) and self._urls[at] == id:
            self._history.lessons.append((id, self._signals.of_urls[:, at].copy()))

    def _first_bids(self, signals: LinkFeatures, portals: PortalScorer) -> list[Bid]:
        """A known URL keeps its priority until the next review, which weighs all its links."""
        page, given = self._history.visited[-1], self._history.priorities
        graph = RecentLinks.of([page])
        ids = graph.urls[graph.target]
        by_link = self._priorities(weigh(self._weights, signals.of_links(graph)))
        by_url = portals.rescore(graph, graph.mean(by_link, np.ones(len(ids), bool)))
        priorities = given.get(ids, by_url[graph.target])
        ids, priorities = ids[graph.followed], priorities[graph.followed]
        given.put(ids, priorities)
        pairs = zip(ids.tolist(), priorities.tolist(), strict=True)
        return [Bid(id, priority, page.off_topic_run) for id, priority in pairs]

    def _review(self) -> tuple[LinkFeatures, PortalScorer, list[Bid]]:
        history = self._history
        graph = RecentLinks.of(list(history.visited))
        signals = LinkFeatures(self._topic.model, history, graph)
        self._urls = graph.urls
        self._weights = self._learn()
        waiting = history.waiting(graph)
        promises = weigh(self._weights, signals.of_urls)
        self._usual_promise = promises[waiting].sum() / max(waiting.sum(), 1)
        portals = PortalScorer(self._topic.model, history, graph)
        priorities = portals.rescore(graph, self._priorities(promises))
        if self._unexplored >= _EXPLORE_EVERY:
            self._explore(graph, waiting, priorities)
        off_topic_run = np.full(len(graph.urls), np.inf)
        runs = np.array([page.off_topic_run for page in graph.visited], float)
        np.minimum.at(off_topic_run, graph.target, runs[graph.source])
        bids = history.revise(graph.urls[waiting], priorities[waiting], off_topic_run[waiting])
        return signals, portals, bids

    def _learn(self) -> Floats:
        """Ridge regression on what the prior got wrong, with each lesson as it is now judged."""
        prior = np.array(_PRIOR)
        if len(self._history.lessons) < _FIRST_LESSONS:
            return prior
        ids, rows = map(np.array, zip(*self._history.lessons, strict=True))
        signals = (rows - rows.mean(0)).T
        errors = self._history.outcomes.get(ids, self._topic.model.usual)
        errors -= _SLOPE * weigh(prior, signals)
        spread = _SLOPE * np.einsum("ik,jk", signals, signals) + _CAUTION * np.eye(len(prior))
        return np.asarray(
            prior + _LEARNING_RATE * np.linalg.solve(spread, weigh(errors, signals.T))
        )

    def _priorities(self, promises: Floats) -> Floats:
        """Halved, so that the best links are not all squeezed against 1."""
        lead = promises - self._usual_promise
        return sigmoid(lead / 2 + math.log(USUAL_PRIORITY / (1 - USUAL_PRIORITY)))

    def _explore(self, graph: RecentLinks, waiting: Flags, priorities: Floats) -> None:
        """Put first the best link of the oldest page that has had none of its links tried."""
        self._unexplored = 0
        fetched = self._history.outcomes.has(graph.urls)[graph.target]
        tried = sums(graph.source, fetched, len(graph.pages))
        untried = waiting[graph.target] & (tried[graph.source] == 0)
        if untried.any():
            targets = graph.target[untried & (graph.source == graph.source[untried][0])]
            chosen = targets[priorities[targets].argmax()]
            priorities[chosen] = 1.0
            # It counts as tried from now on, or a dead link would be chosen again and again.
            self._history.outcomes.put(int(graph.urls[chosen]), self._topic.model.usual)
