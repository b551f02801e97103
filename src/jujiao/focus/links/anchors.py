"""Which anchors get a vector. One costs as much as the rest of a page, so few can."""

from array import array
from collections import Counter
from itertools import islice

from jujiao.focus.headlines import HeadlineEncoder
from jujiao.focus.links.history import LinkHistory
from jujiao.focus.links.portals import PortalScorer
from jujiao.focus.links.strategy import JudgedVisit
from jujiao.focus.links.words import LinkKind

_NAMED = (LinkKind.HEADLINE, LinkKind.SECTION)
_MOST_A_PAGE = 200


class AnchorReader:
    """Gives vectors to the anchors that `PortalScorer` will score, each URL's first alone."""

    def __init__(self, encoder: HeadlineEncoder, history: LinkHistory) -> None:
        self._encoder, self._history = encoder, history

    def read(self, visit: JudgedVisit, portals: PortalScorer | None) -> None:
        words, history = visit.features.links, self._history
        if not (portals.is_portal(visit.task.url, words.is_list) if portals else words.is_list):
            return
        kinds = dict(zip(array("q", words.ids), words.kinds, strict=True))
        new = (
            link
            for link in visit.links
            if kinds[link.id] in _NAMED and link.id not in history.headlines
        )
        links = list(islice(new, _MOST_A_PAGE))
        # An anchor that repeats, such as "More", says nothing: the heading beside it does.
        repeats = Counter(link.anchor for link in visit.links)
        texts = [link.context if repeats[link.anchor] > 1 else link.anchor for link in links]
        ids = [link.id for link in links]
        history.add_headlines(zip(ids, self._encoder.vectors(texts), strict=True))
