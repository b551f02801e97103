"""The little linear algebra that focusing needs, without BLAS threads or scipy's start-up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jujiao.focus.classifier.page_features import PageFeatures
from jujiao.focus.links.words import Packed

BUCKETS = 2**16
"""Terms share this many weights, so that no model grows with the vocabulary."""

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Table = Floats
"""A number for each bucket."""

_LOGARITHMS = np.log1p(np.arange(256.0))


def unpack(data: bytes) -> Ints:
    """Returns packed 32-bit hashes as an array."""
    return np.frombuffer(data, np.uint32).astype(np.int64)


def sums(groups: Ints, values: Floats | Flags | None, size: int) -> Floats:
    """The total of the values in each group; without values, its number of members."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def weigh(weights: Floats, rows: Floats) -> Floats:
    """`weights @ rows`, which would wake BLAS's threads and leave them spinning."""
    return np.asarray(np.einsum("i,ij->j", weights, rows))


def sigmoid(x: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(x / 2)


def logit(chances: Floats) -> Floats:
    chances = chances.clip(1e-4, 1 - 1e-4)
    return np.log(chances / (1 - chances))


def unit(table: Table) -> Table:
    """Returns the vector scaled to length one, unless it is zero."""
    return table * (1 / (float(np.sqrt(np.einsum("i,i", table, table))) or 1.0))


class Bags(NamedTuple):
    """A sparse matrix with a row for each page or link, and a column for each bucket."""

    sizes: Ints
    """The number of terms in each row."""
    filled: Ints
    """The rows that have terms."""
    starts: Ints
    """Where those rows start."""
    hashes: NDArray[np.uint32]
    buckets: Ints
    values: Floats

    @staticmethod
    def of(sets: Sequence[bytes]) -> "Bags":
        sizes = np.fromiter(map(len, sets), np.int64, len(sets)) // 4
        return _ones(b"".join(sets), sizes)

    @staticmethod
    def of_packed(packs: Sequence[Packed]) -> "Bags":
        sizes = unpack(b"".join([pack.sizes for pack in packs]))
        return _ones(b"".join([pack.terms for pack in packs]), sizes)

    @staticmethod
    def of_texts(pages: Sequence[PageFeatures]) -> "Bags":
        """Term frequencies on a logarithmic scale."""
        counts = np.frombuffer(b"".join([page.counts for page in pages]), np.uint8)
        return Bags.of([page.terms for page in pages]).holding(_LOGARITHMS.take(counts))

    def holding(self, values: Floats) -> "Bags":
        return Bags(self.sizes, self.filled, self.starts, self.hashes, self.buckets, values)

    def normalised(self, weights: Table | None = None) -> "Bags":
        """With its terms weighted, and each row of length one."""
        values = self.values if weights is None else self.values * weights.take(self.buckets)
        lengths = np.sqrt(self.by_row(values * values))
        return self.holding(values / lengths.repeat(self.sizes))

    def evened(self) -> "Bags":
        """With each row's terms equal, and together of length one."""
        return self.holding((1 / np.sqrt(np.maximum(self.sizes, 1))).repeat(self.sizes))

    def frequencies(self) -> Ints:
        """The number of rows that have each term."""
        return np.bincount(self.buckets, minlength=BUCKETS)

    def dot(self, table: Table) -> Floats:
        return self.by_row(table.take(self.buckets) * self.values)

    def total(self, weights: Floats) -> Table:
        """The weighted sum of the rows."""
        return sums(self.buckets, weights.repeat(self.sizes) * self.values, BUCKETS)

    def by_row(self, values: Floats) -> Floats:
        totals = np.zeros(len(self.sizes))
        totals[self.filled] = np.add.reduceat(values, self.starts)
        return totals


def _ones(terms: bytes, sizes: Ints) -> Bags:
    hashes = np.frombuffer(terms, np.uint32)
    filled = sizes.nonzero()[0]
    starts = (sizes.cumsum() - sizes)[filled]
    buckets = (hashes & (BUCKETS - 1)).astype(np.int64)
    return Bags(sizes, filled, starts, hashes, buckets, np.ones(len(hashes)))


class Keywords:
    """A few terms that count so much that a bucket's other terms must not pass for them."""

    def __init__(self, hashes: Ints, weights: Floats) -> None:
        self.table = np.zeros(BUCKETS)
        self.table[hashes % BUCKETS] = weights
        self.length = float(np.sqrt((weights * weights).sum()))
        self._owners = np.zeros(BUCKETS, np.uint32)
        self._owners[hashes % BUCKETS] = hashes

    def count_in(self, bags: Bags) -> Floats:
        """For each row, how many of the keywords it has."""
        return bags.by_row((self._owners.take(bags.buckets) == bags.hashes).astype(np.float64))

    def found_in(self, bags: Bags) -> Floats:
        """For each row, the weighted sum of its values at the keywords."""
        found = (self._owners.take(bags.buckets) == bags.hashes).nonzero()[0]
        rows = bags.filled[bags.starts.searchsorted(found, "right") - 1]
        return sums(rows, self.table[bags.buckets[found]] * bags.values[found], len(bags.sizes))


def stacked(vectors: Sequence[bytes], size: int) -> Floats:
    """Returns embedding vectors as rows of this size, with zeros for any that is missing."""
    blank = bytes(2 * size)
    data = b"".join([vector if len(vector) == len(blank) else blank for vector in vectors])
    return np.frombuffer(data, np.float16).reshape(len(vectors), size).astype(np.float64)


def filled(vectors: Floats) -> Flags:
    """Returns which of the rows from `stacked` hold a vector."""
    return np.asarray(vectors.any(1))
