"""What one run of the crawler is to do."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class CrawlPlan:
    """The kind of run, and its limits."""

    kind: Literal["crawl", "refresh", "refresh all", "forever"] = "crawl"
    max_pages: int | None = None
    max_time: float | None = None
    is_worker: bool = False
    """It joins a cluster's run, and does not start one of its own."""

    @property
    def refreshes(self) -> bool:
        return self.kind in ("refresh", "refresh all")
