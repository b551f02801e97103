"""The page model: evidence weighed into a rank among the pages seen, and a chance."""

from collections.abc import Mapping, Set
from functools import cached_property
from typing import NamedTuple

import numpy as np

from jujiao.focus.classifier.calibration import Calibration, clarity, hiding_cut
from jujiao.focus.classifier.features import Evidence, Pages, PageSignals, Scale
from jujiao.focus.classifier.page_features import PageFeatures
from jujiao.focus.vectors import BUCKETS, Floats, Table, sigmoid, sums, unit, weigh

_WEIGHTS = PageSignals(
    match=1.6,
    coverage=0.0,
    likeness=0.1,
    kinship=0.0,
    lexicon=1.4,
    title=0.15,
    examples_title=0.25,
    examples_links=0.55,
    children=0.35,
    parents=0.1,
    degree=-0.35,
    contrast=0.0,
)
_MATCH_ROW, _CONTRAST_ROW = map(PageSignals._fields.index, ("match", "contrast"))
_SHARPNESS = 2.0
_OPTIMISM = 0.9
_CONTRAST = 15.0
"""How much it costs a page to be more like the counter-examples than like the best pages."""


class Scores(NamedTuple):
    """Each has an entry a page."""

    relevance: Floats
    """The chance of being on topic."""
    rank: Floats
    """From 0 to 1 against the rest of the sample, so it ranks where all or none are on topic."""
    match: Floats
    """The weight of the user's own words."""


class Model:
    """A pure function of the user's words and marks, and of a sample that holds the seeds."""

    def __init__(
        self,
        words: PageFeatures,
        sample: Mapping[int, PageFeatures],
        seeds: Set[int],
        marks: Mapping[int, bool],
    ) -> None:
        self._evidence = evidence = Evidence(words, sample, seeds, marks)
        self.pages = evidence.pages
        self.keywords = evidence.keywords
        self._weights = np.array(_WEIGHTS)
        self._each = Scale(evidence.of_sample, evidence.ordinary)
        merits = weigh(self._weights, self._each(evidence.of_sample))
        self._all = Scale(merits, evidence.ordinary, floor=0.1)
        self._calibration = Calibration(evidence)
        self._clarity = clarity(self._odds(evidence.of_sample)[0])
        relevance, rank, match = self._scores(evidence.of_sample)
        rank = evidence.corrected(rank)
        self.sample = Scores(evidence.corrected(relevance), rank, match)
        self.cut = hiding_cut(self.sample.relevance)
        """Pages of less relevance are clearly off topic."""
        self.usual = evidence.usual(rank)
        """The rank to expect of a page about which nothing is known."""
        self._leads = rank - self.usual

    def score(self, pages: Mapping[int, PageFeatures]) -> Scores:
        """For pages outside the sample."""
        return self._scores(self._evidence.of(Pages(pages)))

    def _scores(self, evidence: Floats) -> Scores:
        relevance, rank = self._odds(evidence)
        return Scores(sigmoid(self._clarity * relevance), sigmoid(rank), evidence[_MATCH_ROW])

    def _odds(self, evidence: Floats) -> tuple[Floats, Floats]:
        """Relevance and rank as log odds."""
        standard = self._each(evidence)
        merit = self._all(weigh(self._weights, standard))
        doubt = _CONTRAST * np.maximum(evidence[_CONTRAST_ROW], 0)
        relevance = self._calibration.odds(evidence, standard, merit)
        return relevance - doubt, _SHARPNESS * merit + _OPTIMISM - doubt

    @cached_property
    def lexicon(self) -> Table:
        """How far each term sets pages of high rank apart from the rest."""
        return unit(self._evidence.texts.total(self._leads) * self._evidence.rarity)

    @cached_property
    def examples(self) -> Table:
        return self._evidence.examples * self._evidence.rarity

    @cached_property
    def in_titles(self) -> Table:
        """How much better than usual the pages are that have each term in their title."""
        titles = self.pages.titles
        return titles.total(self._leads) / (titles.total(np.ones(len(self._leads))) + 1)

    @cached_property
    def in_texts(self) -> Table:
        """The same for a term anywhere in the page."""
        texts = self._evidence.texts
        leads = sums(texts.buckets, self._leads.repeat(texts.sizes), BUCKETS)
        return leads / (self._evidence.frequencies + 3)

    @cached_property
    def profile(self) -> Table:
        """The topic as one vector: the user's words and examples, and what was learned."""
        return unit(unit(self.keywords.table) + unit(self.examples) + 2 * self.lexicon)
