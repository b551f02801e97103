"""Shark search (Hersovici and others, 1998): fish search with degrees of relevance and anchors.

A link inherits a decaying share of its ancestors' relevance, and adds what its own anchor and
the text around it say.
"""

from array import array

import numpy as np

from jujiao.focus.links.strategy import RELEVANT, Bid, JudgedVisit
from jujiao.focus.topic import Topic
from jujiao.focus.vectors import Bags, Floats

_DECAY = 0.5
_ANCHOR_SHARE = 0.8
_INHERITED_SHARE = 0.5


class Shark:
    def __init__(self, topic: Topic) -> None:
        self._topic = topic

    def bids(self, visit: JudgedVisit) -> list[Bid]:
        relevant = visit.relevance >= RELEVANT
        inherited = _DECAY * (visit.relevance if relevant else visit.task.inherited)
        words = visit.features.links
        anchor = self._similarity(Bags.of_packed([words.names]))
        context = np.where(anchor > 0, 1.0, self._similarity(Bags.of_packed([words.contexts])))
        neighbourhood = _ANCHOR_SHARE * anchor + (1 - _ANCHOR_SHARE) * context
        scores = _INHERITED_SHARE * inherited + (1 - _INHERITED_SHARE) * neighbourhood
        priorities = dict(zip(array("q", words.ids), scores.tolist(), strict=True))
        return [Bid(link.id, priorities[link.id], inherited) for link in visit.links]

    def _similarity(self, bags: Bags) -> Floats:
        """The cosine to the user's words."""
        keywords = self._topic.model.keywords
        return keywords.found_in(bags.normalised()) / (keywords.length or 1)
