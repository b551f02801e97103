"""Filing pages in the directory: the nearest category, if any is near enough.

Each category starts as the centroid of its words and examples. A sample of the collection then
gives the rarity of terms, and its clearest members of each category join that centroid.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from jujiao.core.pages import Page
from jujiao.core.settings import Category
from jujiao.focus import saving
from jujiao.focus.classifier.page_features import PageFeatures, features_of
from jujiao.focus.topic import keep_fairly
from jujiao.focus.vectors import Bags, Floats, Table, unit
from jujiao.text.analyser import Analyser

_SAMPLE = 2000
_UNSEEN_PAGES = 10
_WORDS_WEIGHT = 1.2
_MEMBERS_WEIGHT = 1.0
_COMMON_WEIGHT = 0.7
"""How much of what all pages share is taken out of each centroid."""
_MEMBERS = 60
_ROUNDS = 2
_NEAR_ENOUGH = 0.2
"""A page fits a category with this share of the cosine that its clearest members have."""
_LEAST_COSINE = 0.02


class _Centroids(NamedTuple):
    rarity: Table
    tables: list[Table]
    typical: Floats
    """For each category, the cosine of its clearest members."""


class Filer:
    """`examples` has the all_features of each category's example pages, by the category's name."""

    def __init__(
        self,
        categories: Sequence[Category],
        analyser: Analyser,
        examples: Mapping[str, Sequence[PageFeatures]],
        saved: bytes | None = None,
    ) -> None:
        words = {c.name: features_of(Page("", text=c.words), analyser) for c in categories}
        self._given = {
            name: (features, examples.get(name, ()))
            for name, features in words.items()
            if features.terms or examples.get(name)
        }
        self._tag = analyser.version
        self._sample: dict[int, PageFeatures] = {}
        arrays = saving.open_tagged(self._tag, saved) if saved else None
        self.restored = arrays is not None
        """Whether `saved` was taken up. It outlives a change of categories or examples."""
        for data in saving.unpacked("pages", arrays) if arrays else ():
            self.observe(PageFeatures.load(data))

    def observe(self, features: PageFeatures) -> None:
        """Learn from a page. Observe pages in bulk: the next `file` trains again if need be."""
        key = int.from_bytes(blake2b(features.terms, digest_size=8).digest())
        if key not in self._sample and keep_fairly(self._sample, key, features, _SAMPLE):
            vars(self).pop("_centroids", None)

    def file(self, features: PageFeatures) -> tuple[str, ...]:
        """The path of the category that fits best, or nothing."""
        if not self._given:
            return ()
        rarity, tables, typical = self._centroids
        text = Bags.of_texts([features]).normalised(rarity)
        cosines = np.array([text.dot(table)[0] for table in tables])
        best = int(cosines.argmax())
        fits = cosines[best] >= max(_NEAR_ENOUGH * typical[best], _LEAST_COSINE)
        return (list(self._given)[best],) if fits else ()

    def dump(self) -> bytes:
        """What `saved` takes: the sample."""
        all_features = map(PageFeatures.dump, self._sample.values())
        return saving.write(self._tag, saving.packed("pages", all_features))

    @cached_property
    def _centroids(self) -> _Centroids:
        counts = Bags.of_texts([self._sample[key] for key in sorted(self._sample)])
        size = len(counts.sizes)
        rarity = np.log((size + _UNSEEN_PAGES) / (counts.frequencies() + 1))
        texts = counts.normalised(rarity)
        common = texts.total(np.full(size, _COMMON_WEIGHT / (size + _UNSEEN_PAGES)))
        given = [
            _WORDS_WEIGHT * unit(_mean([words], rarity))
            + unit(_mean(examples, rarity) - common * bool(examples))
            for words, examples in self._given.values()
        ]
        tables = [unit(table) for table in given]
        typical = np.zeros(len(tables))
        for _ in range(_ROUNDS):
            cosines = np.array([texts.dot(table) for table in tables])
            for at, table in enumerate(given):
                members = _clearest(cosines, at)
                if members.any():
                    learned = unit(texts.total(members / members.sum()) - common)
                    belief = members.sum() / (members.sum() + _UNSEEN_PAGES)
                    tables[at] = unit(unit(table) + _MEMBERS_WEIGHT * belief * learned)
                    typical[at] = np.median(cosines[at, members > 0])
        return _Centroids(rarity, tables, typical)


def _mean(all_features: Sequence[PageFeatures], rarity: Table) -> Table:
    texts = Bags.of_texts(all_features).normalised(rarity)
    return texts.total(np.full(len(all_features), 1 / max(len(all_features), 1)))


def _clearest(cosines: Floats, category: int) -> Floats:
    """Ones for the pages that are most clearly nearer to this category than to any other."""
    rivals = np.delete(cosines, category, axis=0).max(0, initial=_LEAST_COSINE)
    leads = cosines[category] - rivals
    members = np.zeros(len(leads))
    members[np.argsort(-leads)[:_MEMBERS]] = 1
    return np.asarray(members * (leads > leads.max(initial=0) / 4))
