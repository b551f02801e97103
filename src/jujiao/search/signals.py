"""What raises a page's score for a query, and by how much."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from jujiao.index.clauses import Row, Signal, Slot, Term
from jujiao.index.entries import name_of
from jujiao.text.analyser import Analyser
from jujiao.text.tokens import bigrams, is_han, runs, units

WEIGHTS = {
    "words": 1.0,
    "title": 0.3,
    "anchors": 0.3,
    "aside": 0.3,
    "name": 1.0,
    "characters": 0.5,
    "pairs": 0.3,
    "phrase": 0.3,
}
"""Of each part's BM25 score."""
COARSE = frozenset({"words", "title", "anchors", "aside", "name"})
"""The parts that are cheap enough to work out for every matching page."""

_ALTERNATIVE = 0.6
"""What a synonym or a regional variant is worth beside the word that was typed."""
_PART = 1.0
_WORD_SLOTS = (Slot.WORDS, Slot.TITLE, Slot.ANCHORS, Slot.ASIDE)
_MOST_SIGNALS = 400


def signals_of(
    texts: Sequence[str], alternatives: Sequence[str], analyser: Analyser
) -> tuple[Signal, ...]:
    """The signals for the folded texts that a query wants, in the order typed."""
    whole = " ".join(texts)
    boosts: dict[tuple[str, Term | Row], float] = defaultdict(float)
    for text, worth in ((whole, 1.0), *((other, _ALTERNATIVE) for other in alternatives)):
        for name, clause, share in _evidence(text, analyser):
            boosts[name, clause] += WEIGHTS[name] * worth * share
    signals = [Signal(clause, boost, name) for (name, clause), boost in boosts.items()]
    return tuple(signals[:_MOST_SIGNALS])


def _evidence(text: str, analyser: Analyser) -> Iterator[tuple[str, Term | Row, float]]:
    text_runs = runs(text)
    all_words = analyser.cut(text_runs)
    words = analyser.without_stop_words(all_words) or all_words
    if not words:
        return
    yield "name", Term(Slot.NAMES, name_of(text)), 1.0
    stems = analyser.stems(words)
    for word, stem in zip(words, stems, strict=True):
        for slot in _WORD_SLOTS:
            yield slot.value, Term(slot, stem), 1.0
            for part in analyser.parts(word):
                yield slot.value, Term(slot, part), _PART
    for word in words:
        for unit in units(word):
            yield "characters", Term(Slot.UNITS, unit), 1.0
    for run in filter(is_han, text_runs):
        for pair in bigrams(run):
            yield "pairs", Term(Slot.GRAMS, pair), 1.0
    for first, second in pairwise(stems):
        if not (is_han(first) and is_han(second)):
            yield "pairs", Row(Slot.WORDS, (first, second)), 1.0
    if len(tokens := units(text)) > 2:
        yield "phrase", Row(Slot.UNITS, tuple(tokens)), 1.0
