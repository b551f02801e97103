"""Classifier and distiller (Chakrabarti, van den Berg and Dom, 1999).

Links wait by their parent's relevance. Now and then HITS finds the best hubs, whose unvisited
links go first. Only relevant pages count as authorities, so the hubs cannot drift to a denser
neighbourhood that is off topic.
"""

import numpy as np

from jujiao.focus.links.history import LinkHistory, RecentLinks
from jujiao.focus.links.strategy import RELEVANT, Bid, JudgedVisit
from jujiao.focus.vectors import Floats, sums

_ROUNDS = 10
_HUBS = 5
_ORDINARY = 0.9
"""Priorities above this are kept for the links of hubs."""


class Distiller:
    def __init__(self, history: LinkHistory) -> None:
        self._history = history

    def bids(self, visit: JudgedVisit) -> list[Bid]:
        bids = [Bid(link.id, _ORDINARY * visit.relevance) for link in visit.links]
        return bids + self._distil() if self._history.review_due else bids

    def _distil(self) -> list[Bid]:
        graph = RecentLinks.of(list(self._history.visited))
        hubs = _hub_scores(graph)
        waiting = self._history.waiting(graph)
        hubs[sums(graph.source, waiting[graph.target], len(hubs)) == 0] = 0
        hubs[np.argsort(-hubs)[_HUBS:]] = 0
        best = np.zeros(len(graph.urls))
        np.maximum.at(best, graph.target, hubs[graph.source])
        chosen = waiting & (best > 0)
        priorities = _ORDINARY + (1 - _ORDINARY) * best[chosen]
        return self._history.revise(graph.urls[chosen], priorities, np.zeros(len(priorities)))


def _hub_scores(graph: RecentLinks) -> Floats:
    """HITS in which a link weighs as much as the page at its far end is relevant."""
    relevance = np.array([page.relevance for page in graph.visited])
    known = {page.id: page.relevance for page in graph.visited if page.relevance >= RELEVANT}
    forward = np.array([known.get(id, 0.0) for id in graph.urls.tolist()])
    hubs = np.ones(len(graph.pages))
    for _ in range(_ROUNDS):
        authorities = sums(graph.target, hubs[graph.source], len(graph.urls)) * forward
        hubs = sums(graph.source, authorities[graph.target], len(graph.pages)) * relevance
        hubs /= hubs.max() or 1
    return hubs
