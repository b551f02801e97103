"""Breadth-first: the fewer links from a seed, the sooner."""

from jujiao.focus.links.strategy import Bid, JudgedVisit


class Breadth:
    def bids(self, visit: JudgedVisit) -> list[Bid]:
        priority = 1 / (visit.task.depth + 2)
        return [Bid(link.id, priority) for link in visit.links]
