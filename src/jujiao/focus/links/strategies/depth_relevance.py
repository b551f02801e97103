"""Depth-first search steered by content: a parent's topic predicts its children's.

While pages stay on topic the crawl dives, each step raising the next one's priority. The first
off-topic page ends the dive, and the crawl backs up to the deepest page that was on topic.
"""

from jujiao.focus.links.strategy import RELEVANT, Bid, JudgedVisit

_DEPTH_SHARE = 0.6
_HALF_DIVE = 3
"""A dive this long earns half of the depth's share."""


class DepthRelevance:
    def bids(self, visit: JudgedVisit) -> list[Bid]:
        dive = visit.task.inherited + 1 if visit.relevance >= RELEVANT else 0
        depth = dive / (dive + _HALF_DIVE)
        priority = (1 - _DEPTH_SHARE) * visit.relevance + _DEPTH_SHARE * depth
        return [Bid(link.id, priority, dive) for link in visit.links]
