"""The topic: what the user said, a bounded sample of the articles seen, and the model of both."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from jujiao.focus.classifier.model import Model, Scores
from jujiao.focus.classifier.page_features import FRAGMENT, PageFeatures
from jujiao.focus.vectors import BUCKETS, Bags, unpack
from jujiao.text.stopwords import LIGHT_WORDS

SAMPLE, SEEDS, MARKS = 800, 100, 400
"""The most that are kept of each, since training takes time by the square of their sum."""

_GROWTH = 1 / 7
_PAUSE = (4, 300)
"""The model is trained again when the pages have grown by that share, within these counts."""


class Score(NamedTuple):
    """One page's part of `Scores`."""

    relevance: float
    rank: float
    match: float


class Topic:
    """Trains its model again as pages and marks arrive. Lists teach it nothing."""

    def __init__(self, words: PageFeatures) -> None:
        self._words = words
        self._pages: dict[int, PageFeatures] = {}
        self._seeds: dict[int, PageFeatures] = {}
        self._examples: dict[int, PageFeatures] = {}
        self._marked: dict[int, PageFeatures] = {}
        self._marks: dict[int, bool] = {}
        self.seen = 0
        self._model: Model | None = None
        self._rows: dict[int, int] = {}
        self.trained_on = np.zeros(0, np.int64)
        """The ids that go with the model's scores of its sample."""
        self._due = 0

    def observe(self, id: int, features: PageFeatures, seed: bool = False) -> None:
        if id not in self._marks:
            self._rows.pop(id, None)
        if features.is_list:
            return
        self.seen += 1
        if seed or id in self._seeds:
            self._pages.pop(id, None)
            _keep_fairly(self._seeds, id, features, SEEDS)
        else:
            _keep_fairly(self._pages, id, features, SAMPLE)
        if self.seen >= self._due or (seed and self.seen <= SEEDS):
            self.retrain()

    def add_example(self, id: int, features: PageFeatures) -> None:
        """An example helps to define the topic, where a mark only corrects verdicts."""
        _keep_fairly(self._examples, id, features, MARKS)
        self.mark(id, features, True)

    def mark(self, id: int, features: PageFeatures, on_topic: bool) -> None:
        _keep_fairly(self._marked, id, features, MARKS)
        self._marks[id] = on_topic
        self.retrain()

    def retrain(self) -> None:
        """The work waits until the model is next needed, so a burst of changes costs one."""
        self._model = None

    @property
    def model(self) -> Model:
        if self._model is None:
            sample = self._sample()
            rejected = {id for id, on_topic in self._marks.items() if not on_topic}
            seeds, examples = self._seeds.keys() - rejected, self._examples.keys() - rejected
            self._model = Model(self._words, sample, seeds, examples, self._marks)
            self._rows = {id: row for row, id in enumerate(sample)}
            self.trained_on = np.array(list(sample), np.int64)
            self._due = self.seen + int(np.clip(self.seen * _GROWTH, *_PAUSE))
        return self._model

    def score(self, pages: Mapping[int, PageFeatures]) -> dict[int, Score]:
        model = self.model
        # The model has learned from its sample, and knows how to leave out each page's own part.
        scores = {id: _one(model.sample, self._rows[id]) for id in pages if id in self._rows}
        if others := {id: page for id, page in pages.items() if id not in scores}:
            theirs = model.score(others)
            scores |= {id: _one(theirs, row) for row, id in enumerate(others)}
        return scores

    def lexicon(self, limit: int) -> list[tuple[str, float]]:
        """The heaviest terms, each shown as the word that most often stood for it."""
        weights = self.model.profile
        forms: defaultdict[int, Counter[str]] = defaultdict(Counter)
        for features in self._sample().values():
            for bucket, word in _words(features):
                if weights[bucket] > 0 and _is_telling(word):
                    forms[bucket][word] += 1
        shown = {bucket: words.most_common(1)[0][0] for bucket, words in forms.items()}
        shown.update(pair for pair in _words(self._words) if pair[1] != FRAGMENT)
        pairs = [(word, float(weights[bucket])) for bucket, word in shown.items()]
        return sorted(pairs, key=lambda pair: -pair[1])[:limit]

    def reasons(self, features: PageFeatures, limit: int) -> list[tuple[str, float]]:
        """The words that weigh most in a page: for the topic if positive, else against."""
        text = Bags.of_texts([features]).normalised()
        parts = (text.values * self.model.profile[text.buckets]).tolist()
        own = set(self._words.words.split()) - {FRAGMENT}
        pairs = zip(features.words.split(), parts, strict=True)
        told = [(word, part) for word, part in pairs if part and (word in own or _is_telling(word))]
        return sorted(told, key=lambda pair: -abs(pair[1]))[:limit]

    def _sample(self) -> dict[int, PageFeatures]:
        return self._seeds | self._pages | self._marked | self._examples


def _is_telling(word: str) -> bool:
    """False for a fragment, a lone character, a number or a function word."""
    return len(word) > 1 and not word.isdigit() and word not in LIGHT_WORDS


def _words(features: PageFeatures) -> Iterator[tuple[int, str]]:
    return zip((unpack(features.terms) % BUCKETS).tolist(), features.words.split(), strict=True)


def _one(scores: Scores, row: int) -> Score:
    return Score(*(float(column[row]) for column in scores))


def _keep_fairly(sample: dict[int, PageFeatures], id: int, page: PageFeatures, size: int) -> None:
    """Ids are hashes, so the smallest are a fair sample in whatever order the pages come."""
    sample[id] = page.without_links()
    if len(sample) > size:
        del sample[max(sample)]
