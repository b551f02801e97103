"""Fish search (De Bra and Post, 1994): a school thrives where there is food, and starves elsewhere.

A relevant page gives its children the full depth and puts them first. An irrelevant one passes
on one less than it was given, and at zero the branch ends.
"""

from jujiao.focus.links.strategy import RELEVANT, Bid, JudgedVisit

_DEPTH = 3


class Fish:
    def bids(self, visit: JudgedVisit) -> list[Bid]:
        fed = visit.relevance >= RELEVANT or visit.task.depth == 0
        depth = _DEPTH if fed else visit.task.inherited - 1
        if depth <= 0:
            return []
        return [Bid(link.id, depth / (_DEPTH + 1), depth) for link in visit.links]
