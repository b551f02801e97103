"""What speaks for a page's being on topic, learned from the user's words and a sample of pages.

Nobody labels the sample, so it labels itself. The user's words and examples rank it roughly, and
what sets the top of that ranking apart from the bottom becomes further evidence. Each training
starts again from what the user gave, so the topic cannot drift.
"""

from collections.abc import Collection, Mapping, Set
from typing import NamedTuple

import numpy as np

from jujiao.focus.classifier.page_features import PageFeatures
from jujiao.focus.vectors import BUCKETS, Bags, Flags, Floats, Keywords, sigmoid, sums, unpack

# A focused crawl is full of the topic's own terms, so their rarity in it counts only mildly.
_RARITY_POWER = 0.55
_KEYWORD_RARITY_POWER = 0.7
_UNSEEN_PAGES = 100
_MATCH_POWER = 0.6
_KEYWORDS_FROM_EXAMPLES = 10
_FULL_MATCH = 0.04
"""A seed with this much of the user's words, about one mention, is an example of the topic."""
_MENTION = 1 / 3
"""Unless that is less than this share of what the best page has."""
_PORTAL_PROSE = (0.35, 0.6)
"""Between these shares of prose, a seed goes from being a portal to being an example."""
_ARTICLE_PROSE, _ARTICLE_TERMS = 0.85, 150
_LIKENESS_BY_COHERENCE = (-1.5, 1.2), (0.15, 1.35)
_ROUGH_MIDPOINT = 0.15
_COUNTER_WEIGHT = 3.0
_COUNTER_LIKENESS = 0.7
_FEW = 3


class PageSignals(NamedTuple):
    """A number for each kind of evidence, in the order of its rows."""

    match: float
    """The user's words."""
    coverage: float
    """The share of them that the page has at all."""
    likeness: float
    """Cosine to the examples."""
    kinship: float
    """Cosine to the best pages of the sample."""
    lexicon: float
    title: float
    examples_title: float
    """Words in the titles of several examples."""
    examples_links: float
    """Links to the same pages as the examples."""
    children: float
    parents: float
    degree: float
    contrast: float
    """Cosine to the counter-examples, less that to the best pages."""


class Pages:
    """Pages as sparse rows."""

    def __init__(self, pages: Mapping[int, PageFeatures]) -> None:
        all_features = list(pages.values())
        self.places = np.array(list(pages), np.int64) % BUCKETS
        self.counts = Bags.of_texts(all_features)
        self.plain = self.counts.normalised()
        self.titles = Bags.of([features.title for features in all_features]).normalised()
        self.targets = Bags.of([features.targets for features in all_features])
        self.degrees = np.log1p([features.degree for features in all_features])


class Scale:
    """Standard scores against the ordinary pages of a sample, along the last axis."""

    def __init__(self, values: Floats, ordinary: Flags, floor: float = 1e-3) -> None:
        known = values[..., ordinary] if ordinary.any() else np.zeros((*values.shape[:-1], 1))
        self.mean = known.mean(-1, keepdims=True)
        self.deviation = known.std(-1, keepdims=True) + floor

    def __call__(self, values: Floats) -> Floats:
        return np.asarray(((values - self.mean) / self.deviation).clip(-5, 5))


def _at_most_one(weights: Floats) -> Floats:
    return weights / float(weights.max(initial=1e-9))


def _trust(is_seed: Flags, match: Floats, all_features: Collection[PageFeatures]) -> Floats:
    """A seed is an example if it has the user's words and is no mere list of links.

    A long article that lacks the words is taken on trust when most of the seeds have them:
    this user's seeds are examples, not portals.
    """
    prose = np.interp([features.prose for features in all_features], _PORTAL_PROSE, (0, 1))
    trust = is_seed * prose * np.minimum(match / _FULL_MATCH, 1)
    if trust.sum() > is_seed.sum() / 2:
        articles = [
            r.prose > _ARTICLE_PROSE and len(r.counts) > _ARTICLE_TERMS for r in all_features
        ]
        trust[is_seed & articles] = 1
    return np.asarray(trust)


class Evidence:
    def __init__(
        self,
        words: PageFeatures,
        sample: Mapping[int, PageFeatures],
        seeds: Set[int],
        marks: Mapping[int, bool],
    ) -> None:
        self.pages = pages = Pages(sample)
        on = np.array([marks.get(id) is True for id in sample], bool)
        self.off = np.array([marks.get(id) is False for id in sample], bool)
        rarities = np.log((len(sample) + _UNSEEN_PAGES) / np.arange(1, len(sample) + 2))
        self.frequencies = pages.counts.frequencies()
        self.rarity = (rarities**_RARITY_POWER).take(self.frequencies, mode="clip")
        self.texts = pages.counts.normalised(self.rarity)
        self.keywords = self._choose_keywords(words, pages.plain, on)
        match = self.keywords.found_in(pages.plain)

        is_seed = np.array([id in seeds for id in sample], bool) & ~self.off
        meant = match * ~self._merely_mention(match)
        self.trust = np.where(on, 1.0, _trust(is_seed, meant, sample.values()))
        """How far each page of the sample is an example."""
        self.ordinary = (self.trust == 0) & ~self.off
        if self.ordinary.sum() <= _FEW:
            self.ordinary = np.ones(len(sample), bool)

        share = self.trust / max(self.trust.sum(), 1)
        self.examples = self.texts.total(share)
        titled = sums(pages.titles.buckets, self.trust.repeat(pages.titles.sizes), BUCKETS)
        self._examples_title = (titled / max(self.trust.sum() / 3, 1) - 1).clip(0, 1)
        citations = pages.targets.frequencies()
        self._link_rarity = rarities.take(citations, mode="clip")
        links = pages.targets.normalised(self._link_rarity)
        self._examples_links = links.total(share)

        self._counters = self.texts.total(self.off / self.off.sum()) if self.off.any() else None
        labels = self._label(match, self.texts.dot(self.examples) - share)
        self.best = labels.clip(0) ** 2 / max((labels.clip(0) ** 2).sum(), 1e-9)
        """Weights for the mean of the pages that are most likely on topic."""
        self._kin = self.texts.total(self.best)
        self._lexicon = self.texts.total(labels)
        self._title = pages.titles.total(labels)
        self._children = sums(pages.places, labels, BUCKETS), sums(pages.places, None, BUCKETS)
        self._parents = pages.targets.total(labels) / (citations + 2)
        self.of_sample = self._gather(pages, match, self.texts, links, (labels, share, self.best))
        """A row for each of `PageSignals`, and a column for each page."""

    def of(self, pages: Pages) -> Floats:
        """The same for pages outside the sample."""
        match = self.keywords.found_in(pages.plain)
        texts = pages.counts.normalised(self.rarity)
        return self._gather(pages, match, texts, pages.targets.normalised(self._link_rarity))

    def _choose_keywords(self, words: PageFeatures, plain: Bags, examples: Flags) -> Keywords:
        """The user's words, and those that stand out in any examples that lack them."""
        hashes = unpack(words.terms)
        weights = _at_most_one(self.rarity[hashes % BUCKETS] ** _KEYWORD_RARITY_POWER)
        given = Keywords(hashes, weights)
        if examples.any():
            examples = examples & (given.found_in(plain) < _FULL_MATCH)
        if not examples.any():
            return given
        found = np.setdiff1d(plain.hashes[examples.repeat(plain.sizes)], hashes).astype(np.int64)
        contrast = examples / examples.sum() - 1 / (len(examples) + 1)
        merits = self.texts.total(contrast)[found % BUCKETS].clip(0)
        best = np.argsort(-merits)[:_KEYWORDS_FROM_EXAMPLES]
        more = _at_most_one(merits[best]) / (2 if len(hashes) else 1)
        return Keywords(np.append(found[best], hashes), np.append(more, weights))

    def _merely_mention(self, match: Floats) -> Flags:
        """Pages with a little of just one keyword, which otherwise read like those with none."""
        if len(match) <= _FEW:
            return np.zeros(len(match), bool)
        leads = match - match.mean()
        resemblance = self.texts.dot(self.texts.total(leads)) - leads
        slight = (self.keywords.count_in(self.texts) <= 1) & (match < _MENTION * match.max())
        return np.asarray(slight & (resemblance < min(resemblance.mean(), 0)))

    def _label(self, match: Floats, likeness: Floats) -> Floats:
        """A guess at each page of the sample, as its difference from the average."""
        rough = self._standard(match**_MATCH_POWER)
        likeness = self._standard(likeness)
        # Examples that are alike define the topic; unlike ones each lead off their own way.
        coherence = (likeness * self.trust).sum() / (self.trust.sum() + 0.5)
        rough += min(self.trust.sum(), 1) * np.interp(coherence, *_LIKENESS_BY_COHERENCE) * likeness
        if self._counters is not None:
            rough -= _COUNTER_LIKENESS * self._standard(self.texts.dot(self._counters)).clip(0)
        labels = self.corrected(sigmoid(2 * (self._standard(rough) - _ROUGH_MIDPOINT)))
        labels -= self.usual(labels)
        labels[self.off] *= _COUNTER_WEIGHT
        return labels

    def corrected(self, guesses: Floats) -> Floats:
        """Guesses at the sample, overruled by what the user said."""
        return np.asarray((guesses + self.trust * (1 - guesses)) * ~self.off)

    def usual(self, guesses: Floats) -> float:
        """The sample's mean. Examples must stand out even if it has no other pages."""
        return float(guesses.sum() / max(len(guesses) + min(self.trust.sum(), 1), 1))

    def _standard(self, values: Floats) -> Floats:
        return Scale(values, self.ordinary)(values)

    def _gather(
        self,
        pages: Pages,
        match: Floats,
        texts: Bags,
        links: Bags,
        own: tuple[Floats | float, ...] = (0.0, 0.0, 0.0),
    ) -> Floats:
        """A page of the sample would vouch for itself, so its `own` weights are taken out."""
        label, share, best = own
        kinship = (texts.dot(self._kin) - best) / np.maximum(1 - best, 0.1)
        labels, known = self._children
        cited = self._examples_links[pages.places] / 3
        return np.array(
            [
                match**_MATCH_POWER,
                self.keywords.coverage(texts),
                texts.dot(self.examples) - share,
                kinship,
                texts.dot(self._lexicon) - label,
                pages.titles.dot(self._title) - label * (pages.titles.sizes > 0),
                pages.titles.by_row(self._examples_title[pages.titles.buckets]),
                np.sqrt(np.maximum(links.dot(self._examples_links) - share, 0) + cited),
                pages.targets.dot(labels) / (pages.targets.dot(known) + 2),
                self._parents[pages.places],
                pages.degrees,
                -kinship if self._counters is None else texts.dot(self._counters) - kinship,
            ]
        )
