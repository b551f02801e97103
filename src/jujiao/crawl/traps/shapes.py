"""A URL taken apart into the shape that it shares with others, and its own values."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from jujiao.core.urls import key_of

Parameter = tuple[str, str]
"""A name and its value."""

_MOST_SEGMENTS = 32
_MOST_REPEATS = 3
PATH_TOKEN = re.compile(r"(?<![%a-z\d])((?=[a-z]*+\d)[a-z\d]{8,}+)", re.IGNORECASE)
_NUMBER = re.compile(r"(%\w\w)|-?\d+")
_URL_VALUE = re.compile(r"(?:https?(?::|%3A|%253A))?(?:/|%2F|%252F)", re.IGNORECASE)


class ShapedUrl(NamedTuple):
    """For `http://a.test/s/9f3k20ab/p7?id=5`: the template `/s/*/p#` and the shape `/s/*/p#?id`."""

    stem: str
    """The URL without its parameters."""
    template: str
    """The path, with `#` for a number and `*` for a long token."""
    shape: str
    """The template and the names in the query."""
    query: tuple[Parameter, ...]
    tokens: tuple[Parameter, ...]
    """The path's long tokens, which may be session ids. Each is named by what precedes it."""

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.tokens + self.query

    def key_without(self, names: set[str]) -> int:
        """Return a hash that is shared by the URLs which differ only in these parameters."""
        return hash((self.stem, *(pair for pair in self.parameters if pair[0] not in names)))


@lru_cache(maxsize=4096)
def address_of(url: str) -> ShapedUrl:
    start, _, rest = key_of(url).partition("?")
    path = "/" + start.partition("://")[2].partition("/")[2]
    pieces = PATH_TOKEN.split(path)
    fixed = [_NUMBER.sub(lambda found: found[1] or "#", piece) for piece in pieces[::2]]
    tokens = tuple(("*".join(fixed[: n + 1]) + "*", value) for n, value in enumerate(pieces[1::2]))
    pairs = (pair.partition("=") for pair in rest.split("&") if pair)
    # In `?1699999999` the value stands alone.
    query = tuple((name, value) if equals else ("", name) for name, equals, value in pairs)
    template = "*".join(fixed)
    names = "&".join(dict.fromkeys(name for name, _ in query))
    stem = start.removesuffix(path) + "*".join(pieces[::2])
    return ShapedUrl(stem, template, f"{template}?{names}" if query else template, query, tokens)


def is_url(value: str) -> bool:
    """Return whether a parameter's value is itself a URL or a path, as in `next=/about`."""
    return bool(_URL_VALUE.match(value))


def is_token(value: str) -> bool:
    """Return whether a value is too long to be a page's number or a choice from a menu."""
    return len(value) >= (4 if any(map(str.isdigit, value)) else 12) or is_url(value)


def grows(url: str) -> bool:
    """Return whether parts of a URL repeat, as those of a relative link to its own page do."""
    path, _, query = url.partition("?")
    if path.count("/") > _MOST_REPEATS + 2:
        segments = path.split("/")[3:]
        if len(segments) > _MOST_SEGMENTS:
            return True
        words = (part for part in segments if part and not part.isdigit())
        if any(segments.count(word) > _MOST_REPEATS for word in words):
            return True
    return query.count("&") >= _MOST_REPEATS and (
        max(Counter(query.split("&")).values()) > _MOST_REPEATS
    )
