"""Link analysis: PageRank and HITS on a sparse matrix of the links between stored pages."""

import math
from array import array
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Scores = NDArray[np.float64]
Integers = NDArray[np.int64]

DAMPING = 0.85
"""The chance that PageRank's surfer follows a link: the customary value."""
TOLERANCE = 1e-6
"""Iteration ends when the scores, which sum to 1, move by less than this in all."""
MAX_ROUNDS = 100
TOP_RANK = 1023
"""A page with this many times the average rank has importance 1, and an average page 0.1."""
_PAGES_AT_ONCE = 10_000
_ID = np.dtype("<i8")


@dataclass(frozen=True, slots=True, eq=False)
class LinkGraph:
    """The links in compressed sparse rows. Weights and scores are all in the order of `ids`."""

    ids: Integers
    """The pages' ids, in the order given to `build`."""
    degrees: Integers
    """How many pages each one links to."""
    targets: Integers
    """Their places in `ids`, one page's after another's."""

    @classmethod
    def build(cls, pages: Iterable[tuple[int, bytes]], redirects: Mapping[int, int]) -> Self:
        """Build the graph from each page's id and its targets' ids, packed as little-endian int64.

        A link to a redirect counts for the final page. A page's links to itself, to what is not a
        page, and again to one target are dropped.
        """
        page_ids, sizes, packed = array("q"), array("q"), bytearray()
        for page_id, targets in pages:
            page_ids.append(page_id)
            sizes.append(len(targets) // _ID.itemsize)
            packed += targets
        ids, degrees = np.array(page_ids, np.int64), np.array(sizes, np.int64)
        links = np.frombuffer(packed, _ID)
        lookup = _IdLookup.of(ids).with_redirects(redirects)

        # A block at a time and in place, so that there is only ever one array of all the links.
        read = written = 0
        for first in range(0, len(ids), _PAGES_AT_ONCE):
            block = degrees[first : first + _PAGES_AT_ONCE]
            sources = np.repeat(np.arange(first, first + len(block)), block)
            places = lookup.find(links[read : read + len(sources)])
            read += len(sources)
            cells = (sources * len(ids) + places)[(places >= 0) & (places != sources)]
            cells.sort()
            sources, places = np.divmod(cells[np.diff(cells, prepend=-1) > 0], len(ids))
            block[:] = np.bincount(sources - first, minlength=len(block))
            links[written : written + len(places)] = places
            written += len(places)
        return cls(ids, degrees, links[:written])

    def pagerank(self, bias: ArrayLike | None = None) -> Scores:
        """Return ranks that sum to 1. The surfer jumps to each page in proportion to `bias`."""
        jump = _normalised(self._weights(bias))
        share = DAMPING / np.maximum(self.degrees, 1)

        def surf(ranks: Scores) -> Scores:
            followed = self._along_links(ranks * share)
            return followed + (1 - float(followed.sum())) * jump

        return _converge(surf, jump)

    def hits(self, weights: ArrayLike | None = None) -> tuple[Scores, Scores]:
        """Hubs and authorities, each summing to 1, or all 0 without links.

        A link weighs what its two pages' weights multiply to, so that with relevance as the weight
        the scores don't drift to a denser topic.
        """
        weight = self._weights(weights)

        def authorities(hubs: Scores) -> Scores:
            return _normalised(weight * self._along_links(weight * hubs))

        def reinforce(hubs: Scores) -> Scores:
            return _normalised(weight * self._against_links(weight * authorities(hubs)))

        hubs = _converge(reinforce, _normalised(weight))
        return hubs, authorities(hubs)

    def _weights(self, given: ArrayLike | None) -> Scores:
        """Return the given weights, or equal ones if none is above 0."""
        if given is None or not np.any(given):
            return np.ones(len(self.ids))
        return np.asarray(given, np.float64)

    def _along_links(self, scores: Scores) -> Scores:
        """For each page, the sum over the pages that link to it."""
        sums = np.bincount(self.targets, scores.repeat(self.degrees), len(self.ids))
        return sums.astype(np.float64, copy=False)

    def _against_links(self, scores: Scores) -> Scores:
        """For each page, the sum over the pages that it links to."""
        sums, linking = np.zeros(len(self.ids)), self.degrees > 0
        starts = self.degrees.cumsum() - self.degrees
        sums[linking] = np.add.reduceat(scores.take(self.targets), starts[linking])
        return sums


def importance(ranks: Scores) -> Scores:
    """Map PageRanks to the range 0 to 1, by the logarithm of rank over average rank."""
    return (np.log1p(ranks * len(ranks)) / math.log1p(TOP_RANK)).clip(max=1)


@dataclass(frozen=True, slots=True, eq=False)
class _IdLookup:
    """Sorted ids, each with its page's place in the graph."""

    ids: Integers
    places: Integers

    @classmethod
    def of(cls, ids: Integers) -> Self:
        places = ids.argsort()
        return cls(ids[places], places)

    def with_redirects(self, redirects: Mapping[int, int]) -> "_IdLookup":
        if not len(self.ids):
            return self
        ids = np.concatenate([np.fromiter(redirects, np.int64), self.ids])
        places = np.concatenate([self.find(np.fromiter(redirects.values(), np.int64)), self.places])
        order = ids.argsort(kind="stable")
        return _IdLookup(ids[order], places[order])

    def find(self, ids: Integers) -> Integers:
        """Each id's place, or -1."""
        order = ids.argsort()  # Searching in order stays in the processor's cache.
        at = np.empty_like(order)
        at[order] = self.ids.searchsorted(ids[order]).clip(max=len(self.ids) - 1)
        return np.where(self.ids[at] == ids, self.places[at], -1)


def _normalised(scores: Scores) -> Scores:
    return scores / (float(scores.sum()) or 1.0)


def _converge(step: Callable[[Scores], Scores], scores: Scores) -> Scores:
    """Repeat `step` until the scores stop moving, and return them."""
    for _ in range(MAX_ROUNDS):
        before, scores = scores, step(scores)
        if np.abs(scores - before).sum() < TOLERANCE:
            break
    return scores
