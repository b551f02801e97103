"""Where a query's words and phrases stand in a text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from jujiao.core.results import Span
from jujiao.text.analyser import Analyser
from jujiao.text.folding import traced
from jujiao.text.regional import spellings
from jujiao.text.stopwords import LIGHT_WORDS
from jujiao.text.tokens import LETTER, is_han, runs, units

_MOST_NEEDLES = 32
_PLACES = 8
"""How many places are weighed in seeking the best, so that a page's length costs little."""
_LETTERS = re.compile(f"{LETTER}*")
_INSIDE_WORD = re.compile(f"(?<={LETTER}){LETTER}")


@dataclass(frozen=True, slots=True)
class _Needle:
    root: str
    """What every match begins with."""
    worth: float
    stem: str = ""
    """For a word that takes any ending, what it must stem to."""
    pattern: re.Pattern[str] | None = None
    """For what a plain string can't find, such as words among which any signs may stand."""

    def may_be_in(self, folded: str) -> bool:
        return self.root in folded and (not self.pattern or bool(self.pattern.search(folded)))


class Highlighter:
    """Finds one query's words and phrases, both given folded."""

    def __init__(self, words: Iterable[str], phrases: Iterable[str], analyser: Analyser) -> None:
        self._analyser = analyser
        words = list(words)
        needles = [_phrase(text, 4) for phrase in phrases for text in spellings(phrase)]
        needles += [self._word(word, 1 if word in LIGHT_WORDS else 2) for word in words]
        inner = (part for word in words for part in analyser.parts(word) or runs(word))
        needles += [self._word(part, 1) for part in dict.fromkeys(inner) if part not in words]
        self._needles = needles[:_MOST_NEEDLES]

    def highlights(self, text: str) -> tuple[Span, ...]:
        """Merged ranges of the original characters."""
        folded, places = traced(text)
        present = (needle for needle in self._needles if needle.root in folded)
        found = sorted(span for needle in present for span in self._find(needle, folded))
        merged: list[Span] = []
        for first, last in found:
            # An end takes along what folded to nothing after it, such as a combining accent.
            start, end = places[first], max(places[last], places[last - 1] + 1)
            if merged and start <= merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return tuple(merged)

    def best(self, folded: str, reach: int) -> Span:
        """A match that has much of the query within `reach` after it, or else the start."""
        present = {
            needle: spans
            for needle in self._needles
            if (spans := list(islice(self._find(needle, folded), _PLACES)))
        }
        # Around a rare word the common ones are likely to be found too, but not the reverse.
        by_rarity = sorted(present, key=lambda needle: len(present[needle]) / needle.worth)
        places = sorted(islice((span for n in by_rarity for span in present[n]), _PLACES * 2))

        def worth(span: Span) -> float:
            around = folded[max(0, span[0] - reach // 4) : span[1] + reach]
            return sum(needle.worth for needle in present if needle.may_be_in(around))

        return max(places, key=worth, default=(0, 0))

    def _word(self, word: str, worth: float) -> _Needle:
        if is_han(word):
            return _Needle(word, worth / 2 if len(word) == 1 else worth)
        if not word.isalnum():
            return _phrase(word, worth)
        if len(word) == 1:  # Nearly every word holds the letter, so let a pattern pass them over.
            return _Needle(word, worth, pattern=re.compile(rf"{word}(?<![a-z].)(?![a-z+#])"))
        (stem,) = self._analyser.stems([word])
        # Inflections part from the stem in its last letter at most: study, studies.
        root = stem[:-1] if len(stem) > 2 and stem[-1] in "eiy" else stem
        while not word.startswith(root):
            root = root[:-1]
        return _Needle(root, worth, stem)

    def _find(self, needle: _Needle, folded: str) -> Iterator[Span]:
        # Words' edges are checked afterwards, since a plain start is sought much faster.
        start = -1
        while True:
            if needle.pattern is None:
                start = folded.find(needle.root, start + 1)
                end = start + len(needle.root)
            else:
                found = needle.pattern.search(folded, start + 1)
                start, end = found.span() if found else (-1, -1)
            if start < 0:
                return
            if _INSIDE_WORD.match(folded, start):
                continue
            if needle.stem and (ending := _LETTERS.match(folded, end)):
                if self._analyser.stems([folded[start : ending.end()]]) == [needle.stem]:
                    yield start, ending.end()
            elif not _INSIDE_WORD.match(folded, end):
                yield start, end


def _phrase(folded: str, worth: float) -> _Needle:
    tokens = units(folded)
    return _Needle(tokens[0], worth, pattern=re.compile(r"[\W_]*".join(map(re.escape, tokens))))
