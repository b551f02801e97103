"""Best-first (Cho, Garcia-Molina and Page, 1998): a link is worth its best parent's relevance."""

from jujiao.focus.links.strategy import Bid, JudgedVisit


class BestFirst:
    def bids(self, visit: JudgedVisit) -> list[Bid]:
        return [Bid(link.id, visit.relevance) for link in visit.links]
