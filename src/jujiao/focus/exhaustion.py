"""Tells when a crawl has stopped finding pages on its topic. The figures are by judgement."""

_FIND = 0.7
"""Among many off-topic pages some always pass for relevant, so a find must be surer."""
_PAGES_A_FIND = 25
"""A crawl that finds fewer than one relevant page in this many is running dry."""
_PATIENCE = 150
_MOST_PATIENCE = 2000


class Exhaustion:
    """Counts the misses that finds have not made up for. A crawl that found much waits longer."""

    def __init__(self) -> None:
        self._misses = 0
        self._found = 0

    def note(self, relevance: float, seed: bool) -> None:
        if relevance >= _FIND:
            self._found += 1
            self._misses = max(0, self._misses - _PAGES_A_FIND + 1)
        elif not seed:
            self._misses += 1

    @property
    def reached(self) -> bool:
        return self._misses >= min(_PATIENCE + self._found // 4, _MOST_PATIENCE)
