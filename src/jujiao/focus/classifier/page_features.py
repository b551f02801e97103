"""A page as the topic model sees it: all the text analysis, done in the parse workers.

Terms are hashed to numbers and kept as packed bytes. Those cross between processes cheaply,
become arrays without a copy, and spare the workers from loading numpy.
"""

import re
import struct
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, Self
from urllib.parse import unquote
from zlib import crc32

from jujiao.core.pages import Link, Page
from jujiao.core.urls import site_of
from jujiao.text.analyser import Analyser
from jujiao.text.folding import HAN
from jujiao.text.tokenised import PageTokens, Tokens, tokenise

_TITLE_LENGTH = 200
_TITLE_WEIGHT = 10
_ADDRESS_WEIGHT = 3
_OPENING = ((0, 200, 6), (200, 700, 2), (700, 1600, 1))
"""Start, end and weight: a page says first what it is about."""
_EXCERPTS, _EXCERPT_LENGTH = 4, 250
"""Of the rest only a few excerpts are read, so a long page costs no more than a short one."""
_WORD_LENGTH = 40
_TARGETS = 100
_FEW_LINKS, _LISTED_LINE = 30, 35
_LINKS_IN_CONTEXT = 250
_CONTEXT_EACH_SIDE = 36
_SEARCHED_TEXT = 30_000

_NUMBERING = frozenset(map(str, range(32)))
"""These number sections and days, and say nothing of a topic."""

_HEAD = struct.Struct("<4Hf")
_SHAPES = re.compile(rf"([A-Z])[A-Z]*|([a-z])[a-z]*|(\d)\d*|([{HAN}])[{HAN}]*")
_EXTENSION = re.compile(r"\.\w{1,5}$")
_PATH_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{2,}(?![^\W_])")


class Place(IntEnum):
    MENU = 0
    LIST = 1
    PROSE = 2


class Packed(NamedTuple):
    """Sets of terms, one after another, and the size of each. Both are 32-bit numbers."""

    terms: bytes = b""
    sizes: bytes = b""


class LinkWords(NamedTuple):
    """Three sets of terms for each link of a page."""

    ids: bytes = b""
    places: bytes = b""
    """A `Place` for each link."""
    names: Packed = Packed()
    """The words of the anchor and the URL."""
    contexts: Packed = Packed()
    cues: Packed = Packed()
    """What is not a word: the anchor's shape and ends, what stands beside it, site and folder."""


_NO_LINKS = LinkWords()


@dataclass(frozen=True, slots=True)
class PageFeatures:
    words: str = ""
    """A word to show for each term, with spaces between."""
    terms: bytes = b""
    counts: bytes = b""
    """A byte for each term: its occurrences, weighted by where they stand."""
    title: bytes = b""
    targets: bytes = b""
    """The pages that its main text links to, by the low bits of their ids."""
    degree: int = 0
    """How many links it has."""
    prose: float = 1.0
    """The share of its text that is not links. A portal has little."""
    links: LinkWords = _NO_LINKS

    def without_links(self) -> Self:
        return replace(self, links=_NO_LINKS)

    def dump(self) -> bytes:
        """All that judging the page needs, which leaves out the words of its links."""
        sizes = len(self.counts), len(self.title), len(self.targets), min(self.degree, 0xFFFF)
        parts = self.terms, self.counts, self.title, self.targets, self.words.encode()
        return _HEAD.pack(*sizes, self.prose) + b"".join(parts)

    @classmethod
    def load(cls, data: bytes) -> Self:
        size, title_size, targets_size, degree, prose = _HEAD.unpack_from(data)
        parts, at = [], _HEAD.size
        for length in 4 * size, size, title_size, targets_size:
            parts.append(data[at : at + length])
            at += length
        terms, counts, title, targets = parts
        return cls(data[at:].decode(), terms, counts, title, targets, degree, prose)


def features_of(page: Page, analyser: Analyser, tokens: PageTokens | None = None) -> PageFeatures:
    tokens = tokens or PageTokens.of(page, analyser)
    title = tokens.title.words_in(0, _TITLE_LENGTH)
    found = title * _TITLE_WEIGHT + analyser.words(_address(page.url)) * _ADDRESS_WEIGHT
    tally = Counter(found)
    for words, weight in _passages(tokens.text if page.text else tokenise(page.aside, analyser)):
        if not all(map(str.isascii, words)):
            # 网络安全 is one word, yet a page that has it is also about 安全.
            words += chain.from_iterable(list(map(analyser.parts, words)))
        tally.update(words * weight)

    for number in tally.keys() & _NUMBERING:
        del tally[number]

    counts: dict[int, int] = {}
    shown = []
    for (word, count), term in zip(tally.items(), _hashed(analyser.stems(tally)), strict=True):
        if term in counts:
            count += counts[term]
        else:
            shown.append(word[:_WORD_LENGTH])
        counts[term] = count if count < 255 else 255

    content = [link for link in page.links if link.in_content]
    return PageFeatures(
        words=" ".join(shown),
        terms=_pack(counts),
        counts=bytes(counts.values()),
        title=_pack(set(_hashed(analyser.stems(title)))),
        targets=_pack(link.id % 2**32 for link in content[:_TARGETS]),
        degree=len(page.links),
        prose=_prose(page.text, content),
        links=_read_links(page, analyser),
    )


def _passages(text: Tokens) -> Iterable[tuple[list[str], int]]:
    for start, end, weight in _OPENING:
        yield text.words_in(start, end), weight
    step = max(_EXCERPT_LENGTH, (text.length - end) // _EXCERPTS)
    for start in range(end, text.length, step)[:_EXCERPTS]:
        yield text.words_in(start, start + _EXCERPT_LENGTH), 1


def _prose(text: str, links: Sequence[Link]) -> float:
    """A table of contents has many links to each page's parts, but only one of them is kept."""
    linked = sum(len(link.anchor) for link in links)
    linked += _LISTED_LINE * max(0, len(links) - _FEW_LINKS)
    return max(0.0, 1 - linked / len(text)) if text else 0.0


def _address(url: str) -> str:
    """The words in the last two steps of a URL's path. Runs with digits are seldom words."""
    steps = url.partition("?")[0].rstrip("/").split("/")[3:][-2:]
    path = _EXTENSION.sub("", unquote(" ".join(steps)))
    return " ".join(_PATH_WORD.findall(path[-_TITLE_LENGTH:]))


def _read_links(page: Page, analyser: Analyser) -> LinkWords:
    names, contexts, cues, places = [], [], [], []
    lines = "\n" + page.text[:_SEARCHED_TEXT]
    room = _LINKS_IN_CONTEXT
    for link in page.links:
        name, cue = _read_name(link.anchor, link.url, analyser)
        place, context = Place.LIST if link.in_content else Place.MENU, b""
        if link.in_content and room:
            room -= 1
            place = Place.LIST if "\n" + link.anchor in lines else Place.PROSE
            context, beside = _read_context(link, analyser)
            cue += beside
        names.append(name)
        contexts.append(context)
        cues.append(cue)
        places.append(place)
    ids = array("q", [link.id for link in page.links]).tobytes()
    return LinkWords(ids, bytes(places), _join(names), _join(contexts), _join(cues))


@lru_cache(maxsize=8192)
def _read_name(anchor: str, url: str, analyser: Analyser) -> tuple[bytes, bytes]:
    """A link's own terms and cues. Names of one kind look alike: `-ium`, `Array.…()`."""
    shape = _SHAPES.sub(_shape, anchor[:24])[:8]
    cues = (
        f"shape {shape}",
        f"initial {shape[:1]}",
        f"start {anchor[:4].lower()}",
        f"end {anchor[-3:].lower()}",
        f"folder {url.partition('?')[0].rpartition('/')[0]}",
        f"site {site_of(url)}",
    )
    return _pack(set(_hashed(analyser.terms(f"{anchor} {_address(url)}")))), _pack(_hashed(cues))


def _read_context(link: Link, analyser: Analyser) -> tuple[bytes, bytes]:
    """The terms around a link, and as cues what touches it: a link after "in" is a place."""
    before, _, after = link.context.partition(link.anchor or "\n")
    before, after = before[-_CONTEXT_EACH_SIDE:], after[:_CONTEXT_EACH_SIDE]
    cues = (
        f"before {before.rstrip().rpartition(' ')[2][-4:].lower()}",
        f"after {after.lstrip().partition(' ')[0][:4].lower()}",
    )
    return _pack(set(_hashed(analyser.terms(f"{before} {after}")))), _pack(_hashed(cues))


def _shape(run: re.Match[str]) -> str:
    return " Aa0字"[run.lastindex or 0]


def _hashed(terms: Iterable[str]) -> Iterable[int]:
    return map(crc32, map(str.encode, terms))


def _pack(numbers: Iterable[int]) -> bytes:
    return array("I", list(numbers)).tobytes()


def _join(sets: Sequence[bytes]) -> Packed:
    return Packed(b"".join(sets), _pack([len(terms) // 4 for terms in sets]))
