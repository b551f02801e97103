"""A crawl in memory that treats a controller's bids as the store and the crawl loop do."""

import heapq
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from jujiao.core.pages import Link, Task
from jujiao.focus.classifier.page_features import PageFeatures
from jujiao.focus.controller import FocusController
from jujiao.focus.links.strategy import Bid

Pages = Mapping[int, tuple[Sequence[Link], PageFeatures | None]]


class Frontier:
    """`ahead` pages are fetched before the first of them is judged, as in a real crawl."""

    def __init__(self, pages: Pages, seeds: Iterable[int], ahead: int = 6) -> None:
        self.fetched: list[int] = []
        self._pages = pages
        self._ahead = ahead
        self._urls: dict[int, str] = {}
        self._ages: dict[int, int] = {}
        self._waiting: dict[int, Task] = {}
        self._queue: list[tuple[float, int, int]] = []
        self._unjudged: deque[Task] = deque()
        for seed in seeds:
            self._offer(Bid(seed, 1.0), depth=0)

    def crawl(self, controller: FocusController, budget: int) -> list[int]:
        """Go on until that many pages have been fetched in all, and give them in order."""
        while len(self.fetched) < budget and self._fetch_ahead():
            task = self._unjudged.popleft()
            self.fetched.append(task.id)
            if task.id in self._pages:
                links, features = self._pages[task.id]
                self._urls.update((link.id, link.url) for link in links)
                for bid in controller.visit(
                    task, links, features and controller.with_vector(features)
                ).bids:
                    self._offer(bid, task.depth + 1)
        return self.fetched

    def _fetch_ahead(self) -> bool:
        while self._queue and len(self._unjudged) < self._ahead:
            negated, _, id = heapq.heappop(self._queue)
            if id in self._waiting and self._waiting[id].priority == -negated:
                self._unjudged.append(self._waiting.pop(id))
        return bool(self._unjudged)

    def _offer(self, bid: Bid, depth: int) -> None:
        task = self._waiting.get(bid.id)
        if bid.id not in self._ages:
            self._ages[bid.id] = len(self._ages)
            task = Task(bid.id, self._urls.get(bid.id, ""), depth)
        elif task is None or not (bid.revises or bid.priority > task.priority):
            return
        self._waiting[bid.id] = replace(task, priority=bid.priority, inherited=bid.inherited)
        heapq.heappush(self._queue, (-bid.priority, self._ages[bid.id], bid.id))
