"""A page as the topic model sees it: all the text analysis, done in the parse workers.

Terms are hashed to numbers and kept as packed bytes. Those cross between processes cheaply,
become arrays without a copy, and spare the workers from loading numpy.
"""

import struct
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, pairwise
from typing import Self
from zlib import crc32

from jujiao.core.pages import Link, Page
from jujiao.focus.links.words import (
    LinkWords,
    address_words,
    folder_cue,
    hashed,
    is_headline,
    link_words,
    pack,
)
from jujiao.text.analyser import Analyser
from jujiao.text.tokenised import PageTokens, Tokens, tokenise

FRAGMENT = "-"
"""Stands in `PageFeatures.words` for a term that the page has only inside longer words."""

# The weights were tuned for the harvest of simulated crawls of the two one-site webs.
_TITLE_WEIGHT, _ADDRESS_WEIGHT = 10, 3
_OPENING = ((0, 200, 6), (200, 700, 2), (700, 1600, 1))
"""Start, end and weight: a page says first what it is about."""
_EXCERPTS, _EXCERPT_LENGTH = 4, 250
"""Of the rest only a few excerpts are read, so a long page costs no more than a short one."""
_TITLE_LENGTH, _HEADLINE_LENGTH, _WORD_LENGTH, _TARGETS = 200, 200, 40, 100
"""Bounds on what is kept of a page."""
_FEW_LINKS, _LISTED_LINE = 30, 35
"""Each link beyond so many is taken to stand for a line of so many characters."""

_NUMBERING = frozenset(map(str, range(32)))
"""These number sections and days, and say nothing of a topic."""

_HEAD = struct.Struct("<7HfI?")
_NO_LINKS = LinkWords()


@dataclass(frozen=True, slots=True)
class PageFeatures:
    """All that the topic model and the directory know of a page."""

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
    folder: int = 0
    """A hash of its URL up to the last slash. A portal keeps each section in a folder."""
    is_list: bool = False
    headline: str = ""
    """Its title and, if that is short, its first words: what its vector is made of."""
    model: str = ""
    """The name of the embedding model that made `vector`; empty until one has."""
    vector: bytes = b""
    links: LinkWords = _NO_LINKS

    def without_links(self) -> Self:
        return replace(self, links=_NO_LINKS)

    def without_vector(self) -> Self:
        return replace(self, model="", vector=b"") if self.model else self

    def dump(self) -> bytes:
        """All that judging the page needs, which leaves out the words of its links."""
        headline, model, words = (
            text.encode(errors="replace") for text in (self.headline, self.model, self.words)
        )
        parts = self.counts, self.title, self.targets, self.vector, headline, model
        numbers = min(self.degree, 0xFFFF), self.prose, self.folder, self.is_list
        return _HEAD.pack(*map(len, parts), *numbers) + b"".join([self.terms, *parts, words])

    @classmethod
    def load(cls, data: bytes) -> Self:
        *sizes, degree, prose, folder, is_list = _HEAD.unpack_from(data)
        ends = accumulate([_HEAD.size, 4 * sizes[0], *sizes, len(data)])
        terms, counts, title, targets, vector, *texts = (data[a:b] for a, b in pairwise(ends))
        headline, model, words = map(bytes.decode, texts)
        bags = words, terms, counts, title, targets
        return cls(*bags, degree, prose, folder, is_list, headline, model, vector)


def features_of(page: Page, analyser: Analyser, tokens: PageTokens | None = None) -> PageFeatures:
    """Returns a page's features, without a vector. `tokens` spares cutting its text again."""
    tokens = tokens or PageTokens.of(page, analyser)
    title = tokens.title.words_in(0, _TITLE_LENGTH)
    found = title * _TITLE_WEIGHT + analyser.words(address_words(page.url)) * _ADDRESS_WEIGHT
    tally, whole = Counter(found), set(found)
    for words, weight in _passages(tokens.text if page.text else tokenise(page.aside, analyser)):
        whole.update(words)
        if not all(map(str.isascii, words)):
            # 网络安全 is one word, yet a page that has it is also about 安全.
            words += chain.from_iterable(list(map(analyser.parts, words)))
        tally.update(words * weight)

    for number in tally.keys() & _NUMBERING:
        del tally[number]

    counts: dict[int, int] = {}
    shown = []
    for (word, count), term in zip(tally.items(), hashed(analyser.stems(tally)), strict=True):
        if term in counts:
            count += counts[term]
        else:
            shown.append(word[:_WORD_LENGTH] if word in whole else FRAGMENT)
        counts[term] = count if count < 255 else 255

    content = [link for link in page.links if link.in_content]
    return PageFeatures(
        words=" ".join(shown),
        terms=pack(counts),
        counts=bytes(counts.values()),
        title=pack(set(hashed(analyser.stems(title)))),
        targets=pack(link.id % 2**32 for link in content[:_TARGETS]),
        degree=len(page.links),
        prose=_prose(page.text, content),
        folder=crc32(folder_cue(page.url).encode()),
        is_list=page.kind == "list",
        headline=_headline(page),
        links=link_words(page, analyser),
    )


def _headline(page: Page) -> str:
    """A title alone is also the anchor of the links to the page, so one vector serves both."""
    if is_headline(page.title) or page.kind == "list":
        return page.title[:_HEADLINE_LENGTH]
    return f"{page.title}\n{(page.text or page.aside)[:_HEADLINE_LENGTH]}".strip()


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
