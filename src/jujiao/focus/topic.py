"""The topic: what the user said, a bounded sample of the pages seen, and the model of both."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from jujiao.focus.classifier.model import Model, Scores
from jujiao.focus.classifier.page_features import PageFeatures
from jujiao.focus.vectors import BUCKETS, Bags, unpack

_SAMPLE = 800
_SEEDS = 100
_GROWTH = 1 / 7
_PAUSE = (4, 300)
"""The model is trained again when the pages have grown by that share, within these counts."""


class Score(NamedTuple):
    """One page's part of `Scores`."""

    relevance: float
    rank: float
    match: float


class Topic:
    def __init__(self, words: PageFeatures) -> None:
        self._words = words
        self.pages: dict[int, PageFeatures] = {}
        self.seeds: dict[int, PageFeatures] = {}
        self.seen = 0
        self._marks: dict[int, tuple[PageFeatures, bool]] = {}
        self._model: Model | None = None
        self._rows: dict[int, int] = {}
        self.trained_on = np.zeros(0, np.int64)
        """The ids that go with the model's scores of its sample."""
        self._due = 0
        self._last: tuple[Model, int, PageFeatures, Score] | None = None

    def observe(self, id: int, features: PageFeatures, seed: bool = False) -> None:
        self.seen += 1
        if id not in self._marks:
            self._rows.pop(id, None)
        if seed or id in self.seeds:
            self.pages.pop(id, None)
            keep_fairly(self.seeds, id, features, _SEEDS)
        else:
            keep_fairly(self.pages, id, features, _SAMPLE)
        if self.seen >= self._due or (seed and self.seen <= _SEEDS):
            self.retrain()

    def teach(self, id: int, features: PageFeatures, on_topic: bool | None) -> None:
        if on_topic is None:
            self._marks.pop(id, None)
        else:
            self._marks[id] = features.without_links(), on_topic
        self.retrain()

    def retrain(self) -> None:
        """The work waits until the model is next needed, so a burst of changes costs one."""
        self._model = None

    @property
    def model(self) -> Model:
        if self._model is None:
            sample = self.sample()
            marks = {id: on_topic for id, (_, on_topic) in self._marks.items()}
            self._model = Model(self._words, sample, self.seeds.keys(), marks)
            self._rows = {id: row for row, id in enumerate(sample)}
            self.trained_on = np.array(list(sample), np.int64)
            self._due = self.seen + int(np.clip(self.seen * _GROWTH, *_PAUSE))
        return self._model

    def sample(self) -> dict[int, PageFeatures]:
        return self.seeds | self.pages | {id: mark[0] for id, mark in self._marks.items()}

    def score(self, id: int, features: PageFeatures) -> Score:
        model = self.model
        if id in self._rows:
            # The model has learned from this page, and knows how to leave that out.
            return _one(model.sample, self._rows[id])
        # A crawl asks twice about each page: for its links, and for its verdict.
        if self._last is None or self._last[:3] != (model, id, features):
            self._last = model, id, features, _one(model.score({id: features}), 0)
        return self._last[3]

    def lexicon(self, limit: int) -> list[tuple[str, float]]:
        """The heaviest terms, each shown as the word that most often stood for it."""
        weights = self.model.profile
        forms: defaultdict[int, Counter[str]] = defaultdict(Counter)
        for features in self.sample().values():
            for bucket, word in _words(features):
                if weights[bucket] > 0:
                    forms[bucket][word] += 1
        shown = {bucket: words.most_common(1)[0][0] for bucket, words in forms.items()}
        shown.update(_words(self._words))
        pairs = [(word, float(weights[bucket])) for bucket, word in shown.items()]
        return sorted(pairs, key=lambda pair: -pair[1])[:limit]

    def reasons(self, features: PageFeatures, limit: int) -> list[tuple[str, float]]:
        """The words that weigh most in a page: for the topic if positive, else against."""
        text = Bags.of_texts([features]).normalised()
        parts = (text.values * self.model.profile[text.buckets]).tolist()
        pairs = [pair for pair in zip(features.words.split(), parts, strict=True) if pair[1]]
        return sorted(pairs, key=lambda pair: -abs(pair[1]))[:limit]


def _words(features: PageFeatures) -> Iterator[tuple[int, str]]:
    return zip((unpack(features.terms) % BUCKETS).tolist(), features.words.split(), strict=True)


def _one(scores: Scores, row: int) -> Score:
    return Score(*(float(column[row]) for column in scores))


def keep_fairly(
    sample: dict[int, PageFeatures], id: int, features: PageFeatures, size: int
) -> bool:
    """Whether the page is kept. Ids are hashes, so the smallest are a fair sample in any order."""
    sample[id] = features.without_links()
    if len(sample) > size:
        del sample[max(sample)]
    return id in sample
