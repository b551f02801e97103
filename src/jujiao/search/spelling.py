"""Did you mean: the query with its unknown words replaced by like ones from the pages."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from string import ascii_lowercase

from jujiao.index.base import Snapshot
from jujiao.index.clauses import HIDDEN, IndexField, Term, all_of
from jujiao.text import pinyin
from jujiao.text.analyser import Analyser
from jujiao.text.folding import traced
from jujiao.text.tokens import RUN, bigrams, is_han

_MOST_WORDS = 6
"""A longer query is a question, which few pages match in full however it is spelt."""
_LATIN = re.compile("[a-z]{4,24}")
_KNOWN_START = 3
_CANDIDATES = 200
_CHECKED = 5


class Speller:
    """Corrects the words of a query that no visible page has."""

    def __init__(self, snapshot: Snapshot, analyser: Analyser) -> None:
        self._snapshot = snapshot
        self._analyser = analyser

    def corrected(self, query: str, plain: tuple[str, ...]) -> str | None:
        """Return the query with its `plain` words corrected, or None if none of them changes."""
        if not 0 < len(plain) <= _MOST_WORDS:
            return None
        folded, places = traced(query)
        corrected = query
        for found in reversed(list(RUN.finditer(folded))):
            run = found[0]
            if is_han(run) and any(word in run for word in plain):
                better = self._chinese(run)
            elif run in plain and _LATIN.fullmatch(run):
                better = self._latin(run)
            else:
                continue
            if better:
                start, end = places[found.start()], places[found.end()]
                corrected = corrected[:start] + better + corrected[end:]
        return None if corrected == query else corrected

    def _latin(self, word: str) -> str | None:
        if self._is_visible(Term(IndexField.GRAMS, *self._analyser.stems([word]))):
            return None
        edits = sorted(set(_edits(word)))
        counts = zip(self._snapshot.frequencies(IndexField.UNITS, edits), edits, strict=True)
        near = [edit for count, edit in sorted(counts, reverse=True) if count]
        if not near:
            alike = self._snapshot.completions(IndexField.UNITS, [word[:_KNOWN_START]], _CANDIDATES)
            near = get_close_matches(word, list(alike), _CHECKED, cutoff=0.8)
        return next(
            (w for w in near[:_CHECKED] if self._is_visible(Term(IndexField.UNITS, w))), None
        )

    def _chinese(self, run: str) -> str | None:
        """Return the run with a homophone for one character: an input method's usual slip."""
        pairs = list(bigrams(run))
        counts = self._snapshot.frequencies(IndexField.GRAMS, pairs)
        unknown = [at for at, count in enumerate(counts) if not count]
        places = sorted({at + side for at in unknown for side in (0, 1)})[:_MOST_WORDS]
        new_pairs = {
            (at, other): list(bigrams(run[max(at - 1, 0) : at] + other + run[at + 1 : at + 2]))
            for at in places
            for other in pinyin.homophones(run[at])
        }
        asked = [pair for own in new_pairs.values() for pair in own]
        pages = dict(zip(asked, self._snapshot.frequencies(IndexField.GRAMS, asked), strict=True))
        best, best_count = None, 0
        for (at, other), own in new_pairs.items():
            candidate, count = run[:at] + other + run[at + 1 :], min(pages[pair] for pair in own)
            if count > best_count and self._is_word_at(candidate, at):
                best, best_count = candidate, count
        return best

    def _is_word_at(self, run: str, place: int) -> bool:
        """Whether the character there belongs to a longer word that a visible page has."""
        for word in self._analyser.cut([run]):
            if (place := place - len(word)) < 0:
                return len(word) > 1 and self._is_visible(Term(IndexField.WORDS, word))
        return False

    def _is_visible(self, term: Term) -> bool:
        return self._snapshot.search(all_of([term], without=[HIDDEN])).total > 0


def _edits(word: str) -> Iterator[str]:
    """The words one slip of the keyboard away."""
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            yield head + letter + tail[1:]
