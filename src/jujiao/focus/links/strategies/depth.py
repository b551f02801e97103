"""Depth-first: a page's links go before those of the pages that led to it."""

from jujiao.focus.links.strategy import Bid, Visit


class Depth:
    def bids(self, visit: Visit) -> list[Bid]:
        # The heritage is the length of the path taken; a task's depth is that of the shortest.
        steps = visit.task.heritage + 1
        return [Bid(link.id, steps / (steps + 1), steps) for link in visit.links]
