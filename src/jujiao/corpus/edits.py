"""Where two texts differ, found in one pass along both. difflib's time grows with the square."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from jujiao.text.folding import HAN, fold

RUN = 3
"""So many equal tokens in a row bring two texts back into step."""

_TOKEN = re.compile(rf"([{HAN}]|\d+(?:[.,]\d+)*|[^\W\d{HAN}]+)")

_Run = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Text:
    """A text as words, numbers and single Han characters, which needs no dictionary."""

    tokens: list[str]
    """Folded."""
    typed: list[str]
    signs: list[str]
    """What stands before each token, and after the last."""

    @classmethod
    def of(cls, text: str) -> Self:
        pieces = _TOKEN.split(unicodedata.normalize("NFKC", text))
        typed = pieces[1::2]
        return cls(list(map(fold, typed)), typed, pieces[::2])

    def __len__(self) -> int:
        return len(self.tokens)

    def runs(self) -> list[_Run]:
        return list(zip(*(self.tokens[shift:] for shift in range(RUN)), strict=False))

    def share_in(self, other: "Text") -> float:
        """The share of its tokens that lie in a run which the other text has too, anywhere."""
        known, covered, reach = set(other.runs()), 0, 0
        for start, run in enumerate(self.runs()):
            if run in known:
                covered += start + RUN - max(start, reach)
                reach = start + RUN
        return covered / max(len(self), 1)


@dataclass(frozen=True, slots=True)
class Span:
    """Some of a text's tokens in a row, or the place between two."""

    text: Text
    places: range

    @property
    def tokens(self) -> list[str]:
        return self.text.tokens[self.places.start : self.places.stop]

    def __len__(self) -> int:
        return len(self.places)


Edit = tuple[Span, Span]
"""What each of two texts has at a place where they differ. One side may be empty."""


def edits(ours: Text, theirs: Text) -> Iterator[Edit]:
    our_runs, their_runs = ours.runs(), defaultdict[_Run, list[int]](list)
    for place, run in enumerate(theirs.runs()):
        their_runs[run].append(place)

    i = j = 0
    while i < len(ours) or j < len(theirs):
        if i < len(ours) and j < len(theirs) and ours.tokens[i] == theirs.tokens[j]:
            i, j = i + 1, j + 1
            continue
        next_i, next_j = _back_in_step(our_runs, their_runs, i, j) or (len(ours), len(theirs))
        yield Span(ours, range(i, next_i)), Span(theirs, range(j, next_j))
        i, j = next_i, next_j


def _back_in_step(
    ours: Sequence[_Run], theirs: dict[_Run, list[int]], i: int, j: int
) -> tuple[int, int] | None:
    """The nearest places from (i, j) on where both have one run. It looks no farther than that."""
    best = None
    for our_place in range(i, len(ours)):
        if best and our_place + j >= sum(best):
            break
        places = theirs.get(ours[our_place], ())
        at = bisect_left(places, j)
        if at < len(places) and (not best or our_place + places[at] < sum(best)):
            best = our_place, places[at]
    return best
