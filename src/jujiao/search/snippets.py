"""The passage of a page that best shows why it was found, with the query's words marked."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

from jujiao.core.results import Span
from jujiao.index.records import STRIDE, Record
from jujiao.text.analyser import Analyser
from jujiao.text.folding import fold, origins
from jujiao.text.regional import spellings
from jujiao.text.tokens import LETTER, is_han, runs, units

_WIDTH = 220
"""A snippet's length in Latin letters. A Han character takes the room of two."""
_OCCURRENCES = 20
"""How many of each word are weighed in choosing a passage, so that length costs little."""
_MOST_NEEDLES = 48
_LETTER = re.compile(LETTER)
_SENTENCE_END = re.compile(r"[。！？；\n][”」）]?\s*|[.!?;][\"')]?\s+")
_PAUSE = re.compile(r"[，、：]|\s+")
_SPACES = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


@dataclass(frozen=True, slots=True)
class _Needle:
    pattern: re.Pattern[str]
    worth: float
    stem: str = ""
    """What a match must stem to, if the pattern takes any ending."""
    marked: bool = True


class _Found(NamedTuple):
    start: int
    end: int
    needle: int


class Highlighter:
    """Finds one query's words and phrases, both given folded."""

    def __init__(self, words: Iterable[str], phrases: Iterable[str], analyser: Analyser) -> None:
        self._analyser = analyser
        words = list(words)
        needles = [_phrase(text, 4) for phrase in phrases for text in spellings(phrase)]
        needles += [self._word(word, 2) for word in words]
        inner = (part for word in words for part in analyser.parts(word) or runs(word))
        needles += [self._word(part, 1) for part in dict.fromkeys(inner) if part not in words]
        # Neighbours in the query are sought together too: their words may be common apart.
        needles += [_phrase(" ".join(pair), 1, marked=False) for pair in pairwise(words)]
        self._needles = needles[:_MOST_NEEDLES]

    def highlights(self, text: str) -> tuple[Span, ...]:
        """Merged ranges of the original characters."""
        merged: list[Span] = []
        for start, end, needle in self._found_in(text):
            if not self._needles[needle].marked:
                continue
            if merged and start <= merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return tuple(merged)

    def snippet(self, record: Record) -> str:
        first, last = 0, len(record.text)
        if last > 3 * STRIDE:
            best = self._best(sorted(self._find(record.folded)), _width_for(record.text))
            first, last = record.around(best[0])
        text = record.text[first:last]
        width = _width_for(text)
        core_start, core_end = self._best(self._found_in(text), width)
        start = _opening(text, core_start, width - (core_end - core_start))
        end = _closing(text, core_end, max(start + width, core_end))
        snippet = _SPACES.sub(" ", text[start:end]).strip()
        opens_sentence = first + start == 0 or _ends_sentence(text, start)
        ends_sentence = first + end == len(record.text) or _ends_sentence(text, end)
        return "…" * (not opens_sentence) + snippet + "…" * (not ends_sentence)

    def _word(self, word: str, worth: float) -> _Needle:
        if is_han(word) or runs(word) != [word] or not word.isalpha():
            return _phrase(word, worth / 2 if len(word) == 1 else worth)
        (stem,) = self._analyser.stems([word])
        # Inflections part from the stem in its last letter at most: study, studies.
        root = stem[:-1] if len(stem) > 2 and stem[-1] in "eiy" else stem
        while not word.startswith(root):
            root = root[:-1]
        return _Needle(re.compile(rf"{root}[^\W_\u3000-\U0010ffff]*"), worth, stem)

    def _find(self, folded: str) -> Iterator[_Found]:
        for number, needle in enumerate(self._needles):
            matches = (m for m in needle.pattern.finditer(folded) if self._accepts(needle, m))
            limit = _OCCURRENCES if len(folded) > 4 * STRIDE else None
            yield from (_Found(*match.span(), number) for match in islice(matches, limit))

    def _accepts(self, needle: _Needle, match: re.Match[str]) -> bool:
        # Checked here and not by the pattern, which is sought much faster if it starts plainly.
        text, (start, end) = match.string, match.span()
        for edge in (start, end):
            if edge and _LETTER.match(text, edge - 1) and _LETTER.match(text, edge):
                return False
        return not needle.stem or self._analyser.stems([match[0]]) == [needle.stem]

    def _found_in(self, text: str) -> list[_Found]:
        if not (found := sorted(self._find(fold(text)))):
            return []
        places = origins(text)
        # An end takes along what folded to nothing after it, such as a combining accent.
        return [
            _Found(places[start], max(places[end], places[end - 1] + 1), needle)
            for start, end, needle in found
        ]

    def _best(self, found: list[_Found], width: int) -> Span:
        """The earliest range within `width` that holds the most of the query."""
        best, best_worth = (0, 0), 0.0
        starts = [one.start for one in found]
        for at, start in enumerate(starts):
            near = found[at : bisect_left(starts, start + width * 2 // 3)]
            firsts = {one.needle: one.end for one in reversed(near)}
            worth = sum(self._needles[needle].worth for needle in firsts)
            if worth > best_worth:
                best, best_worth = (start, min(max(firsts.values()), start + 2 * width)), worth
        return best


def _phrase(folded: str, worth: float, marked: bool = True) -> _Needle:
    pattern = r"[\W_]{0,12}".join(map(re.escape, units(folded)))
    return _Needle(re.compile(pattern), worth, marked=marked)


def _width_for(text: str) -> int:
    sample = text[:STRIDE]
    wide = (len(sample.encode()) - len(sample)) / 2
    return int(_WIDTH / (1 + wide / max(len(sample), 1)))


def _opening(text: str, core: int, room: int) -> int:
    """Where to start: with the core's sentence if that fits, else at a pause before the core."""
    earliest = max(0, core - max(room * 2 // 3, 0))
    if sentences := [found.end() for found in _SENTENCE_END.finditer(text, earliest, core)]:
        return sentences[-1]
    if earliest == 0:
        return 0
    earliest = (earliest + core) // 2
    pause = _PAUSE.search(text, earliest, core)
    return pause.end() if pause else earliest


def _closing(text: str, core: int, latest: int) -> int:
    """Where to end: after a late sentence, else at a late pause."""
    if latest >= len(text):
        return len(text)
    earliest = max(core, latest - (latest - core) // 3)
    for pattern in (_SENTENCE_END, _PAUSE):
        if ends := [found.end() for found in pattern.finditer(text, earliest, latest)]:
            return ends[-1]
    return latest


def _ends_sentence(text: str, place: int) -> bool:
    return any(m.end() == place for m in _SENTENCE_END.finditer(text, max(0, place - 8), place))
