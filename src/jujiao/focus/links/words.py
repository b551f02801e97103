"""A page's links as the link scorers see them, in hashed terms. The parse workers make them."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote
from zlib import crc32

from jujiao.core.pages import Link, Page
from jujiao.core.urls import site_of
from jujiao.text.analyser import Analyser
from jujiao.text.folding import HAN

_HEADLINE_BYTES = 18
"""In UTF-8: about three English words or six Han characters. The names in a menu are shorter."""
# These bound the work on a page.
_LINKS_IN_CONTEXT = 250
_CONTEXT_EACH_SIDE = 36
_SEARCHED_TEXT = 30_000
_PATH_LENGTH = 200

_SHAPES = re.compile(rf"([A-Z])[A-Z]*|([a-z])[a-z]*|(\d)\d*|([{HAN}])[{HAN}]*")
_EXTENSION = re.compile(r"\.\w{1,5}$")
_PATH_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{2,}(?![^\W_])")


class LinkPlace(IntEnum):
    """Where in its page a link stands."""

    MENU = 0
    LIST = 1
    PROSE = 2


class LinkKind(IntEnum):
    """What a link seems to lead to, from its anchor and where it stands."""

    OTHER = 0
    HEADLINE = 1
    """An article, which the anchor names."""
    SECTION = 2
    """Another list."""
    PAGER = 3
    """Another page of the same list."""


class Packed(NamedTuple):
    """Sets of terms, one after another, and the size of each. Both are 32-bit numbers."""

    terms: bytes = b""
    sizes: bytes = b""


class LinkWords(NamedTuple):
    """Three sets of terms for each link of a page."""

    ids: bytes = b""
    places: bytes = b""
    """A `LinkPlace` for each link."""
    kinds: bytes = b""
    """A `LinkKind` for each link."""
    names: Packed = Packed()
    """The words of the anchor and the URL."""
    contexts: Packed = Packed()
    cues: Packed = Packed()
    """What is not a word: first its site, then its folder, and the anchor's shape and setting."""

    @property
    def is_list(self) -> bool:
        """Whether they are those of a list of headlines."""
        return LinkKind.SECTION in self.kinds or LinkKind.PAGER in self.kinds


def is_headline(text: str) -> bool:
    """Whether a title or an anchor is long enough to tell what an article is about."""
    return len(text.encode(errors="replace")) >= _HEADLINE_BYTES


def address_words(url: str) -> str:
    """The words in the last two steps of a URL's path. Runs with digits are seldom words."""
    steps = url.partition("?")[0].rstrip("/").split("/")[3:][-2:]
    path = _EXTENSION.sub("", unquote(" ".join(steps)))
    return " ".join(_PATH_WORD.findall(path[-_PATH_LENGTH:]))


def folder_cue(url: str) -> str:
    return f"folder {url.partition('?')[0].rpartition('/')[0]}"


def site_cue(url: str) -> str:
    return f"site {site_of(url)}"


def link_words(page: Page, analyser: Analyser) -> LinkWords:
    names, contexts, cues, places = [], [], [], []
    lines = "\n" + page.text[:_SEARCHED_TEXT]
    room = _LINKS_IN_CONTEXT
    for link in page.links:
        name, cue = _read_name(link.anchor, link.url, analyser)
        place, context = LinkPlace.LIST if link.in_content else LinkPlace.MENU, b""
        if link.in_content and room:
            room -= 1
            place = LinkPlace.LIST if "\n" + link.anchor in lines else LinkPlace.PROSE
            context, beside = _read_context(link, analyser)
            cue += beside
        names.append(name)
        contexts.append(context)
        cues.append(cue)
        places.append(place)
    ids = array("q", [link.id for link in page.links]).tobytes()
    kinds = bytes(_link_kinds(page, places))
    return LinkWords(ids, bytes(places), kinds, _join(names), _join(contexts), _join(cues))


def _link_kinds(page: Page, places: Sequence[LinkPlace]) -> Iterable[LinkKind]:
    """On a list of headlines, the menu and anchors such as "More" lead to other lists."""
    is_list = page.kind == "list"
    repeats = Counter(link.anchor for link in page.links)
    balance = sum(1 if is_headline(link.anchor) else -link.in_content for link in page.links)
    for link, place in zip(page.links, places, strict=True):
        if is_list and link.pager:
            yield LinkKind.PAGER
        elif is_headline(link.anchor):
            yield LinkKind.HEADLINE if is_list or place is not LinkPlace.PROSE else LinkKind.OTHER
        elif is_list and balance > 0:
            is_item = link.in_content and repeats[link.anchor] == 1
            yield LinkKind.HEADLINE if is_item else LinkKind.SECTION
        else:
            yield LinkKind.OTHER


@lru_cache(maxsize=8192)
def _read_name(anchor: str, url: str, analyser: Analyser) -> tuple[bytes, bytes]:
    """A link's own terms and cues. Names of one kind look alike: `-ium`, `Array.…()`."""
    shape = _SHAPES.sub(_shape, anchor[:24])[:8]
    cues = (
        site_cue(url),
        folder_cue(url),
        f"shape {shape}",
        f"initial {shape[:1]}",
        f"start {anchor[:4].lower()}",
        f"end {anchor[-3:].lower()}",
    )
    return pack(set(hashed(analyser.terms(f"{anchor} {address_words(url)}")))), pack(hashed(cues))


def _read_context(link: Link, analyser: Analyser) -> tuple[bytes, bytes]:
    """The terms around a link, and as cues what touches it: a link after "in" is a place."""
    before, _, after = link.context.partition(link.anchor or "\n")
    before, after = before[-_CONTEXT_EACH_SIDE:], after[:_CONTEXT_EACH_SIDE]
    cues = (
        f"before {before.rstrip().rpartition(' ')[2][-4:].lower()}",
        f"after {after.lstrip().partition(' ')[0][:4].lower()}",
    )
    return pack(set(hashed(analyser.terms(f"{before} {after}")))), pack(hashed(cues))


def _shape(run: re.Match[str]) -> str:
    return " Aa0字"[run.lastindex or 0]


def hashed(terms: Iterable[str]) -> Iterable[int]:
    return map(crc32, map(str.encode, terms))


def pack(numbers: Iterable[int]) -> bytes:
    return array("I", list(numbers)).tobytes()


def _join(sets: Sequence[bytes]) -> Packed:
    return Packed(b"".join(sets), pack([len(terms) // 4 for terms in sets]))
