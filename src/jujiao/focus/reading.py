"""A page as the topic model sees it. This runs in the parse workers, so it needs no numpy."""

import struct
import zlib
from array import array
from collections import Counter
from dataclasses import dataclass, field
from typing import Self

from jujiao.core.pages import Page
from jujiao.text.analyser import Analyser

BUCKETS = 2**18
"""Terms are hashed to this many numbers, so that no model grows with the vocabulary."""

_TEXT = 3000


@dataclass(frozen=True, slots=True)
class Reading:
    """The distinct terms of a page, each with a word that shows it and a weighted count."""

    words: str = ""
    terms: "array[int]" = field(default_factory=lambda: array("I"))
    counts: bytes = b""

    def dump(self) -> bytes:
        size = len(self.terms)
        head = struct.pack(f"<H{size}I", size, *self.terms)
        return head + self.counts + self.words.encode()

    @classmethod
    def load(cls, data: bytes) -> Self:
        (size,) = struct.unpack_from("<H", data)
        terms = array("I", struct.unpack_from(f"<{size}I", data, 2))
        rest = data[2 + 4 * size :]
        return cls(rest[size:].decode(), terms, rest[:size])


def read(page: Page, analyser: Analyser) -> Reading:
    tally = Counter(analyser.words(page.title) * 3 + analyser.words(page.text[:_TEXT]))
    counts: Counter[int] = Counter()
    shown: dict[int, str] = {}
    for (word, count), stem in zip(tally.items(), analyser.stems(list(tally)), strict=True):
        term = zlib.crc32(stem.encode()) % BUCKETS
        counts[term] += count
        shown.setdefault(term, word)
    capped = bytes(min(count, 255) for count in counts.values())
    return Reading(" ".join(shown.values()), array("I", counts), capped)
