"""Folding: width, case and script, so that one text compares equal however it was typed."""

import unicodedata
from functools import cache

from opencc import OpenCC

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")


class _Table(dict[int, str]):
    """Each character is folded alone, so a substring folds as it does inside its page."""

    def __missing__(self, code: int) -> str:
        folded = unicodedata.normalize("NFKC", chr(code)).lower()
        if folded >= "\u3400" and not "\ud800" <= folded <= "\udfff":
            folded = _simplifier().convert(folded)
        self[code] = folded
        return folded


_TABLE = _Table()


def fold(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(_TABLE)
