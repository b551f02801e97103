"""Which pages of the sample a page resembles, so that they can vouch for it.

The constants were tuned on the same crawls and samples as the model's odds.
"""

from typing import NamedTuple

import numpy as np

from jujiao.focus.vectors import Bags, Floats

_VECTOR_WEIGHT = 0.1
"""Cosines of vectors spread several times wider than those of words."""
_COMMON_SHARE = 0.7
"""So much of either page's mean cosine is put down to what all share, such as a template."""
_OWN_WEIGHT = 0.02
"""What a page counts for in its own neighbourhood: as much as a neighbour at a cosine of 0.14."""


class Neighbourhoods(NamedTuple):
    """For some pages, the weights of their neighbours and of themselves, which sum to one."""

    others: Floats
    """A row for each page, and a column for each page of the sample."""
    own: Floats

    def mean(self, of_sample: Floats, own: Floats) -> Floats:
        """Returns each neighbourhood's mean of a value that every page has."""
        return np.asarray(np.einsum("ij,j", self.others, of_sample) + self.own * own)


class Neighbours:
    """The sample's terms as an inverted index, without those that no two of its pages share."""

    def __init__(self, texts: Bags, vectors: Floats) -> None:
        shared = texts.frequencies() > 1
        self._rows = shared.cumsum() * shared
        self._postings = np.zeros((shared.sum() + 1, len(vectors)), np.float32)
        pages = np.arange(len(vectors)).repeat(texts.sizes)
        self._postings[self._rows[texts.buckets], pages] = texts.values
        self._postings[0] = 0
        self._vectors = vectors.astype(np.float32)
        cosines = self._cosines(texts, vectors)
        np.fill_diagonal(cosines, 0)
        self._usual = cosines.sum(1) / max(len(vectors) - 1, 1)
        self.of_sample = self._weighed(cosines, self._usual)

    def of(self, texts: Bags, vectors: Floats) -> Neighbourhoods:
        cosines = self._cosines(texts, vectors)
        return self._weighed(cosines, cosines.sum(1) / max(len(self._usual), 1))

    def _cosines(self, texts: Bags, vectors: Floats) -> Floats:
        cosines = _VECTOR_WEIGHT * (vectors.astype(np.float32) @ self._vectors.T)
        rows, values = self._rows[texts.buckets], texts.values.astype(np.float32)
        for page, start in zip(texts.filled.tolist(), texts.starts.tolist(), strict=True):
            terms = slice(start, start + texts.sizes[page])
            cosines[page] += values[terms] @ self._postings[rows[terms]]
        return cosines.astype(np.float64)

    def _weighed(self, cosines: Floats, usual: Floats) -> Neighbourhoods:
        common = _COMMON_SHARE * np.maximum(usual[:, None], self._usual)
        weights = (cosines - common).clip(0) ** 2
        # A handful of pages cannot show which words are common, so each relies on itself.
        own = _OWN_WEIGHT + 2 / (len(self._usual) ** 2 + 1)
        totals = weights.sum(1) + own
        return Neighbourhoods(weights / totals[:, None], own / totals)
