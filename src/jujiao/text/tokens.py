"""Cuts of folded text that need no dictionary, and so are the same in a page and in a query.

A run is a stretch of Han characters, or one word of any other script. A unit is a single Han
character, or such a word.
"""

import re
from collections.abc import Iterable
from operator import add

from jujiao.text.folding import HAN

LETTER = rf"[^\W_{HAN}]"
"""A pattern for a letter or digit that is not Han."""

# C++ and C# are words of their own, but `count++` is `count`.
RUN = re.compile(rf"[a-z](?:\+\+|#)(?![a-z])|{LETTER}+|[{HAN}]+")
_ASCII_RUN = re.compile(r"[a-z](?:\+\+|#)(?![a-z])|[a-z0-9]+")
_HAN = re.compile(f"[{HAN}]")


def runs(folded: str) -> list[str]:
    return (_ASCII_RUN if folded.isascii() else RUN).findall(folded)


def is_han(run: str) -> bool:
    return not run.isascii() and _HAN.match(run) is not None


def units(folded: str) -> list[str]:
    return [unit for run in runs(folded) for unit in (run if is_han(run) else [run])]


def bigrams(run: str) -> Iterable[str]:
    """Each two adjacent characters."""
    return map(add, run, run[1:])
