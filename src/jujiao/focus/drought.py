"""Has the topic dried up?"""

_FIND = 0.7
"""Among many off-topic pages some always pass for relevant, so a find must be surer."""
_PAGES_A_FIND = 25
"""A crawl that finds fewer than one relevant page in this many is running dry."""
_PATIENCE = 150
_MOST_PATIENCE = 2000


class Drought:
    """Each miss deepens it and each find relieves it. A crawl that has found much waits longer."""

    def __init__(self) -> None:
        self._depth = 0
        self._found = 0

    def note(self, relevance: float, seed: bool) -> None:
        if relevance >= _FIND:
            self._found += 1
            self._depth = max(0, self._depth - _PAGES_A_FIND + 1)
        elif not seed:
            self._depth += 1

    @property
    def severe(self) -> bool:
        return self._depth >= min(_PATIENCE + self._found // 4, _MOST_PATIENCE)
