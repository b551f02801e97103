"""Filing pages in the directory: the nearest category, if any is near enough.

Each category starts as the centroid of its words and examples, and its clearest members in a
sample of the collection then join it. That is done with the pages' terms and, for pages that have
them, with their vectors. The constants were tuned on the two one-site webs.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from jujiao.focus.classifier.page_features import PageFeatures
from jujiao.focus.vectors import Bags, Flags, Floats, Ints, filled, stacked, unit, weigh
from jujiao.text.tokens import has_han

SAMPLE = 2000
"""More pages than this teach it little more."""

_DOUBT = 10
"""What this many pages share is half believed."""
_RARITY_POWER = 0.75
_LONE_TERM_WEIGHT = 0.3
"""A term that no two pages share tells little of a category."""
_COMMON_SHARE = 0.9
"""How much of the terms that all pages share is taken out of each centroid."""
_HALF_EXAMPLES = 1.5
"""So many examples count half as much as a category's words, so one never outweighs them."""
_MEMBERS, _ROUNDS = 25, 4
_SPREADS = 0.02, 0.1
"""The cosines that unrelated pages reach by chance, with their terms and with their vectors."""
_NEAR_ENOUGH = 1.0
"""In those units."""


class FiledText(NamedTuple):
    """A page, or a category's words."""

    features: PageFeatures
    vector: bytes = b""


class CategoryGiven(NamedTuple):
    """What the user has said of a category. The vector of its words is already centred."""

    words: FiledText
    examples: Sequence[FiledText]


class _Rows(NamedTuple):
    terms: Bags
    vectors: Floats
    has_vector: Flags


class _Centroid(NamedTuple):
    terms: Floats
    vector: Floats


class Filer:
    """Learns the categories from a sample of pages that are not among their examples."""

    def __init__(
        self, categories: Mapping[str, CategoryGiven], sample: Sequence[FiledText]
    ) -> None:
        given = {n: c for n, c in categories.items() if c.words.features.terms or c.examples}
        self._names = list(given)
        self._dimensions = max((len(page.vector) for page in sample), default=0) // 2
        counts = Bags.of_texts([page.features for page in sample])
        frequencies = counts.frequencies()
        self._rarity = np.log((len(sample) + _DOUBT) / (frequencies + 1)) ** _RARITY_POWER
        self._rarity[frequencies < 2] *= _LONE_TERM_WEIGHT
        # Vectors lie nearer within a language than across, so each has its own centre.
        vectors, chinese = self._raw(sample)
        groups = (filled(vectors) & (chinese == each) for each in (0, 1))
        self._centres = np.array([weigh(each / (each.sum() + 0.1), vectors) for each in groups])
        rows = self._rows(sample)
        self._common = rows.terms.total(
            np.full(len(sample), _COMMON_SHARE / (len(sample) + _DOUBT))
        )

        self._centroids = starts = list(map(self._start, given.values()))
        for _ in range(_ROUNDS if starts else 0):
            scores = self._scores(rows)
            self._centroids = [
                self._joined(start, rows, _clearest(scores, at), _DOUBT)
                for at, start in enumerate(starts)
            ]

    def file(self, pages: Sequence[FiledText]) -> list[str]:
        """Returns for each page the path of the category that fits best, or an empty string."""
        if not self._names:
            return [""] * len(pages)
        scores = self._scores(self._rows(pages))
        best = zip(scores.argmax(0), scores.max(0), strict=True)
        return [self._names[at] if score >= _NEAR_ENOUGH else "" for at, score in best]

    def _scores(self, rows: _Rows) -> Floats:
        """Returns a row for each category: each page's cosines, in units of what chance gives."""
        terms = np.array([rows.terms.dot(each.terms) for each in self._centroids]) / _SPREADS[0]
        vectors = np.array([weigh(each.vector, rows.vectors.T) for each in self._centroids])
        both = np.outer([each.vector.any() for each in self._centroids], rows.has_vector)
        return np.where(both, (terms + vectors / _SPREADS[1]) / 2, terms)

    def _start(self, category: CategoryGiven) -> _Centroid:
        terms = Bags.of_texts([category.words.features]).normalised(self._rarity)
        words = _Centroid(terms.total(np.ones(1)), self._raw([category.words])[0][0])
        examples = self._rows(category.examples)
        return self._joined(words, examples, np.ones(len(category.examples)), _HALF_EXAMPLES)

    def _joined(self, centroid: _Centroid, rows: _Rows, members: Floats, half: float) -> _Centroid:
        """Returns the centroid moved toward some pages, the further the more they are."""
        if not (count := members.sum()):
            return centroid
        terms = unit(rows.terms.total(members / count) - self._common)
        vector = unit(weigh(members, rows.vectors))
        belief = count / (count + half)
        return _Centroid(
            unit(centroid.terms + belief * terms), unit(centroid.vector + belief * vector)
        )

    def _rows(self, pages: Sequence[FiledText]) -> _Rows:
        vectors, chinese = self._raw(pages)
        has_vector = filled(vectors)
        centred = (vectors - self._centres[chinese]) * has_vector[:, None]
        centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9
        terms = Bags.of_texts([page.features for page in pages]).normalised(self._rarity)
        return _Rows(terms, centred, has_vector)

    def _raw(self, pages: Sequence[FiledText]) -> tuple[Floats, Ints]:
        """Returns the pages' vectors, and ones for the pages in Chinese."""
        chinese = np.array([has_han(page.features.words) for page in pages], np.int64)
        return stacked([page.vector for page in pages], self._dimensions), chinese


def _clearest(scores: Floats, category: int) -> Floats:
    """Ones for the pages that are most clearly nearer to this category than to any other."""
    rivals = np.delete(scores, category, axis=0).max(0, initial=_NEAR_ENOUGH)
    leads = scores[category] - rivals
    members = np.zeros(len(leads))
    members[np.argsort(-leads)[:_MEMBERS]] = 1
    return np.asarray(members * (leads > leads.max(initial=0) / 4))
