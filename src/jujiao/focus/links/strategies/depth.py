"""Depth-first: a page's links go before those of the pages that led to it."""

from jujiao.focus.links.strategy import Bid, JudgedVisit


class Depth:
    def bids(self, visit: JudgedVisit) -> list[Bid]:
        # A link inherits the length of the path taken; a task's depth is that of the shortest.
        steps = visit.task.inherited + 1
        return [Bid(link.id, steps / (steps + 1), steps) for link in visit.links]
