"""Folding: width, case, accents and script, so that a text compares equal however it was typed."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

from opencc import OpenCC

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"

_HAN = re.compile(f"[{HAN}]")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
_ACCENT_OR_VARIATION = re.compile("[\u0300-\u036f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# Forms in use in Taiwan and Hong Kong that OpenCC simplifies only inside words, or not at all.
_VARIANTS = str.maketrans(
    "衞敍枱粧糭衹簷痺睪揹伕暱甦澂鎗燄濬瞭薰锺钜馀谘讬迳",
    "卫叙台妆粽只檐痹睾背夫昵苏澄枪焰浚了熏钟巨余咨托径",
)


@cache
def converter(name: str) -> OpenCC:
    """One of OpenCC's conversions, loaded when first needed."""
    return OpenCC(name)


def _fold_character(character: str) -> str:
    if unicodedata.category(character) == "Cf":  # Invisible, as a soft hyphen is.
        return ""
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    folded = unicodedata.normalize("NFC", _ACCENT_OR_VARIATION.sub("", decomposed))
    if _HAN.search(folded):
        simplify = converter("t2s").convert
        # Twice, since a few simplified forms are also the traditional form of another character.
        folded = simplify(simplify(folded)).translate(_VARIANTS)
    return folded


class _Table(dict[int, str]):
    """Each character is folded alone, so a substring folds as it does inside its page."""

    def __missing__(self, code: int) -> str:
        if not (folded := _fold_character(chr(code))):
            _VANISHING.add(chr(code))
        self[code] = folded
        return folded


_TABLE = _Table()
_VANISHING: set[str] = set()
"""The characters in the table that fold to nothing."""


def fold(text: str) -> str:
    if not text.isascii():
        # Looking characters up is slow, and English with a few dashes needs little of it.
        text = _BEYOND_ASCII.sub(lambda run: run[0].translate(_TABLE), text)
    return text.lower()


def origins(text: str) -> Sequence[int]:
    """For each character of `fold(text)`, its source's place in `text`; then `len(text)`."""
    # If no character vanished, an equal length shows that none grew either.
    if text.isascii() or (len(fold(text)) == len(text) and _VANISHING.isdisjoint(text)):
        return range(len(text) + 1)
    places = [place for place, character in enumerate(text) for _ in _TABLE[ord(character)]]
    return [*places, len(text)]
