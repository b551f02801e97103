"""Recent results, kept only as long as the index stays the same."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable

from jujiao.core.results import Results


class ResultCache:
    """Holds the most recently used results, up to `size` hits in all."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._lock = threading.Lock()
        self._version: Hashable = None
        self._results: OrderedDict[Hashable, Results] = OrderedDict()
        self._used = 0

    def get(self, version: Hashable, request: Hashable, compute: Callable[[], Results]) -> Results:
        """Return the cached results, or compute them. A new index `version` empties the cache."""
        with self._lock:
            if version != self._version:
                self._version, self._used = version, 0
                self._results.clear()
            if request in self._results:
                self._results.move_to_end(request)
                return self._results[request]
        results = compute()  # Outside the lock, so that a slow query holds up no other.
        with self._lock:
            if version == self._version and request not in self._results:
                self._results[request] = results
                self._used += _cost(results)
                while self._used > self._size:
                    self._used -= _cost(self._results.popitem(last=False)[1])
        return results


def _cost(results: Results) -> int:
    """Return the results' size in hits, counting ten for the query, facets and the rest."""
    return len(results.hits) + 10
