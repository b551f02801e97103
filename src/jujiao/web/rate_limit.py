"""A limit on how many different things one client may try in a while."""

import threading
import time
from collections.abc import Callable
from ipaddress import IPv6Address, ip_address, ip_network

_MOST_CLIENTS = 10_000


class RateLimit:
    """Allows each client `tries` different attempts in `seconds`.

    Repeating an attempt is free, so a script with a stale token locks nobody out.
    """

    def __init__(
        self, tries: int, seconds: int, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.seconds = seconds
        self._tries, self._clock = tries, clock
        self._windows: dict[str, tuple[float, set[int]]] = {}
        self._lock = threading.Lock()

    def is_spent(self, client: str) -> bool:
        """Whether the client has no attempts left."""
        with self._lock:
            return len(self._tried(client)) >= self._tries

    def spend(self, client: str, attempt: str) -> bool:
        """Count an attempt, and return whether it was within the limit."""
        with self._lock:
            tried = self._tried(client)
            if allowed := len(tried) < self._tries:
                tried.add(hash(attempt))
            return allowed

    def _tried(self, client: str) -> set[int]:
        key, now = _subscriber(client), self._clock()
        if key not in self._windows or self._windows[key][0] <= now:
            self._windows.pop(key, None)
            self._windows[key] = now + self.seconds, set()
            if len(self._windows) > _MOST_CLIENTS:
                del self._windows[next(iter(self._windows))]
        return self._windows[key][1]


def _subscriber(client: str) -> str:
    """Return the key that a client is counted under. One subscriber has a whole IPv6 /64."""
    try:
        address = ip_address(client)
    except ValueError:
        return ""
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return client
