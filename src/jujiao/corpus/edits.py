"""Where two texts differ, found in one pass along both. difflib's time grows with the square."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from jujiao.text.folding import HAN, fold

STEP_RUN = 3
"""So many equal tokens in a row bring two texts back into step."""
SHARED_RUN = 4
"""So many tokens in a row count as shared, wherever the other text has them."""

_TOKEN = re.compile(rf"([{HAN}]|\d+|[^\W\d{HAN}]+)")
_THOUSANDS_COMMA = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")

_Run = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ComparedText:
    """A text as words, numbers and single Han characters, which needs no dictionary."""

    tokens: list[str]
    """The tokens, folded."""
    typed: list[str]
    """The same tokens as they are written."""
    signs: list[str]
    """What stands before each token, and after the last."""

    @classmethod
    def of(cls, text: str) -> Self:
        pieces = _TOKEN.split(_THOUSANDS_COMMA.sub("", unicodedata.normalize("NFKC", text)))
        typed = pieces[1::2]
        return cls(list(map(fold, typed)), typed, pieces[::2])

    def __len__(self) -> int:
        return len(self.tokens)

    def runs(self, length: int) -> Iterator[_Run]:
        """Yield every sequence of `length` consecutive tokens."""
        return zip(*(self.tokens[shift:] for shift in range(length)), strict=False)

    def shared_with(self, other: Self) -> list[bool]:
        """For each token, whether it lies in a run that the other text has too."""
        known, shared = set(other.runs(SHARED_RUN)), [False] * len(self)
        for start, run in enumerate(self.runs(SHARED_RUN)):
            if run in known:
                shared[start : start + SHARED_RUN] = [True] * SHARED_RUN
        return shared


@dataclass(frozen=True, slots=True)
class Span:
    """A range of a text's tokens. An empty one is the place between two tokens."""

    text: ComparedText
    places: range
    novel: frozenset[int]
    """The places that are not shared. The rest were moved, or the alignment slipped."""
    foreign: frozenset[int]
    """The places whose token the other text has nowhere."""

    @property
    def tokens(self) -> list[str]:
        return self.text.tokens[self.places.start : self.places.stop]

    def __len__(self) -> int:
        return len(self.places)


Edit = tuple[Span, Span]
"""What each of two texts has at a place where they differ. One side may be empty."""


class Comparison:
    """Aligns two texts, to tell how much they share and where they differ."""

    def __init__(self, ours: ComparedText, theirs: ComparedText) -> None:
        self._texts = ours, theirs
        self._shared = ours.shared_with(theirs), theirs.shared_with(ours)
        self._common = set(ours.tokens) & set(theirs.tokens)

    def shares(self) -> list[float]:
        """Return the share of each text that the other has too, the smaller first."""
        return sorted(sum(shared) / max(len(shared), 1) for shared in self._shared)

    def edits(self) -> Iterator[Edit]:
        """Yield the places where the texts differ, in order."""
        for ours, theirs in _differences(*self._texts):
            yield self._span(0, ours), self._span(1, theirs)

    def _span(self, side: int, places: range) -> Span:
        text, shared = self._texts[side], self._shared[side]
        novel = frozenset(place for place in places if not shared[place])
        foreign = frozenset(place for place in novel if text.tokens[place] not in self._common)
        return Span(text, places, novel, foreign)


def _differences(ours: ComparedText, theirs: ComparedText) -> Iterator[tuple[range, range]]:
    our_runs, their_runs = list(ours.runs(STEP_RUN)), defaultdict[_Run, list[int]](list)
    for place, run in enumerate(theirs.runs(STEP_RUN)):
        their_runs[run].append(place)

    i = j = 0
    ends = len(ours), len(theirs)
    while (i, j) != ends:
        if i < ends[0] and j < ends[1] and ours.tokens[i] == theirs.tokens[j]:
            i, j = i + 1, j + 1
        else:
            next_i, next_j = _back_in_step(our_runs, their_runs, i, j) or ends
            yield range(i, next_i), range(j, next_j)
            i, j = next_i, next_j


def _back_in_step(
    ours: Sequence[_Run], theirs: dict[_Run, list[int]], i: int, j: int
) -> tuple[int, int] | None:
    """Return the nearest places from (i, j) on where both texts have the same run, if any."""
    best = None
    for our_place in range(i, len(ours)):
        if best and our_place + j >= sum(best):
            break
        places = theirs.get(ours[our_place], ())
        at = bisect_left(places, j)
        if at < len(places) and (not best or our_place + places[at] < sum(best)):
            best = our_place, places[at]
    return best
