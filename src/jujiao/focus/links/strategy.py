"""What a crawl strategy is told, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from jujiao.core.pages import Link, Task
from jujiao.focus.classifier.page_features import PageFeatures

RELEVANT = 0.5
"""Where a strategy needs a yes or a no, this much relevance is a yes."""


class Bid(NamedTuple):
    """A priority from 0 to 1 for a URL. The highest goes first, and of equals the oldest."""

    id: int
    priority: float
    inherited: float = 0.0
    """Comes back in the URL's task."""
    revises: bool = False
    """Whether it replaces a waiting URL's priority. Otherwise it can only raise it."""


@dataclass(frozen=True, slots=True)
class JudgedVisit:
    """A page that has been fetched and judged."""

    task: Task
    links: Sequence[Link]
    features: PageFeatures
    relevance: float


class Strategy(Protocol):
    """Decides which link is fetched next."""

    def bids(self, visit: JudgedVisit) -> list[Bid]:
        """Bids for the page's links, and perhaps for older ones. A link with none is left."""
