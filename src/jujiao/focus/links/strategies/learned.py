"""An apprentice that the page model teaches (after Chakrabarti, Punera and Subramanyam, 2002).

Every fetched page is a lesson: what the links to it looked like beforehand, and what the page
model then made of it. The lessons teach which words and cues are promising, and how far each
kind of clue can be trusted on this web.
"""

import math

import numpy as np

from jujiao.focus.links.features import USUAL_OFFER, Clues, LinkSignals
from jujiao.focus.links.history import LinkHistory, RecentLinks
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
    astray=-0.2,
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
"""The weights before any lesson, tuned in simulated crawls."""
_FIRST_LESSONS = 16
_LEARNING_RATE = 0.45
_CAUTION = 0.6
_SLOPE = 0.2
"""About how much standing a point of promise is worth."""
_EXPLORE_EVERY = 120


class Learned:
    def __init__(self, topic: Topic, trail: LinkHistory) -> None:
        self._topic = topic
        self._trail = trail
        self._clues: Clues | None = None
        self._urls = np.zeros(0, np.int64)
        self._weights = np.array(_PRIOR)
        self._usual_promise = 0.0
        self._unexplored = 0

    def bids(self, visit: JudgedVisit) -> list[Bid]:
        self._take_lesson(visit.task.id)
        self._unexplored += 1
        revisions: list[Bid] = []
        if self._clues is None or self._trail.review_due:
            self._clues, revisions = self._review()
        return self._first_bids(self._clues) + revisions

    def _take_lesson(self, id: int) -> None:
        at = self._urls.searchsorted(id)
        if self._clues and at < len(self._urls) and self._urls[at] == id:
            self._trail.lessons.append((id, self._clues.of_urls[:, at].copy()))

    def _first_bids(self, clues: Clues) -> list[Bid]:
        """A known URL keeps its priority until the next review, which weighs all its links."""
        stop, offers = self._trail.stops[-1], self._trail.offers
        graph = RecentLinks.of([stop])
        ids = graph.urls[graph.target]
        priorities = offers.get(ids, self._priorities(weigh(self._weights, clues.of_links(graph))))
        ids, priorities = ids[graph.followed], priorities[graph.followed]
        offers.put(ids, priorities)
        pairs = zip(ids.tolist(), priorities.tolist(), strict=True)
        return [Bid(id, priority, stop.astray) for id, priority in pairs]

    def _review(self) -> tuple[Clues, list[Bid]]:
        trail = self._trail
        graph = RecentLinks.of(list(trail.stops))
        clues = Clues(self._topic.model, trail, graph)
        self._urls = graph.urls
        self._weights = self._learn()
        waiting = trail.waiting(graph)
        promises = weigh(self._weights, clues.of_urls)
        self._usual_promise = promises[waiting].sum() / max(waiting.sum(), 1)
        priorities = self._priorities(promises)
        if self._unexplored >= _EXPLORE_EVERY:
            self._explore(graph, waiting, priorities)
        astray = np.full(len(graph.urls), np.inf)
        runs = np.array([stop.astray for stop in graph.stops], float)
        np.minimum.at(astray, graph.target, runs[graph.source])
        return clues, trail.revise(graph.urls[waiting], priorities[waiting], astray[waiting])

    def _learn(self) -> Floats:
        """Ridge regression on what the prior got wrong, with each lesson as it is now judged."""
        prior = np.array(_PRIOR)
        if len(self._trail.lessons) < _FIRST_LESSONS:
            return prior
        ids, rows = map(np.array, zip(*self._trail.lessons, strict=True))
        clues = (rows - rows.mean(0)).T
        errors = self._trail.outcomes.get(ids, self._topic.model.usual)
        errors -= _SLOPE * weigh(prior, clues)
        spread = _SLOPE * np.einsum("ik,jk", clues, clues) + _CAUTION * np.eye(len(prior))
        return np.asarray(prior + _LEARNING_RATE * np.linalg.solve(spread, weigh(errors, clues.T)))

    def _priorities(self, promises: Floats) -> Floats:
        """Halved, so that the best links are not all squeezed against 1."""
        lead = promises - self._usual_promise
        return sigmoid(lead / 2 + math.log(USUAL_OFFER / (1 - USUAL_OFFER)))

    def _explore(self, graph: RecentLinks, waiting: Flags, priorities: Floats) -> None:
        """Put first the best link of the oldest page that has had none of its links tried."""
        self._unexplored = 0
        fetched = self._trail.outcomes.has(graph.urls)[graph.target]
        tried = sums(graph.source, fetched, len(graph.pages))
        untried = waiting[graph.target] & (tried[graph.source] == 0)
        if untried.any():
            targets = graph.target[untried & (graph.source == graph.source[untried][0])]
            chosen = targets[priorities[targets].argmax()]
            priorities[chosen] = 1.0
            # It counts as tried from now on, or a dead link would be chosen again and again.
            self._trail.outcomes.put(int(graph.urls[chosen]), self._topic.model.usual)
