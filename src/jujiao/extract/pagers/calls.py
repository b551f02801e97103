"""Calls in a page's scripts that may write a pager, told by their look and not by their name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from jujiao.extract.pagers.addresses import names_files

_CALL = re.compile(r"(?<![\w$])(?P<defined>function\s++)?(?P<name>[\w$]++(?:\.render)?)\s*+\(")
_ARGUMENTS = re.compile(r"[^()]{0,400}")
_PAGING = re.compile(r"pag(?:e|in)|fenye", re.IGNORECASE)
_COUNTING = re.compile(r"view|track|stat|visit|hit|log|load|init|error|print", re.IGNORECASE)
_STRING = re.compile(r"""(["'])([^"'\n]*+)\1""")
_NUMBER = re.compile(r"""(?:^|[,:])\s*+["']?(\d{1,7})["']?\s*+(?=[,}]|$)""")
_STARTS_WITH_NUMBERS = re.compile(r"\s*+\d++\s*+,\s*+\d++\s*+(?:,|$)")
_MOST_NAMELESS_SCRIPT = 300
# A longer script is a library or an application, and a call in it is not about this one page.
_MOST_SCRIPT = 10_000


@dataclass(frozen=True, slots=True)
class Call:
    script: int
    """The place of its script among the page's."""
    numbers: list[int]
    strings: list[str]
    is_sure: bool
    """Its name or its arguments speak of pages. Otherwise only its numbers suggest a pager."""


def calls_in(code: str, script: int) -> Iterator[Call]:
    """Yield the calls that may write a pager of more than one page."""
    is_short = len(code) <= _MOST_NAMELESS_SCRIPT
    if len(code) > _MOST_SCRIPT or not (is_short or _PAGING.search(code)):
        return
    for call in _CALL.finditer(code):
        is_named = _PAGING.search(call["name"]) and not _COUNTING.search(call["name"])
        if call["defined"] or not (is_named or is_short):
            continue
        arguments = _ARGUMENTS.match(code, call.end())
        assert arguments is not None
        numbers = list(map(int, _NUMBER.findall(arguments[0])))
        strings = [text for _, text in _STRING.findall(arguments[0])]
        if max(numbers, default=2) < 2 and len(numbers) > 1:
            continue
        if (is_named and "," in arguments[0]) or (numbers and names_files(strings)):
            yield Call(script, numbers, strings, is_sure=bool(numbers))
        elif is_named or _STARTS_WITH_NUMBERS.match(arguments[0]):
            yield Call(script, numbers, strings, is_sure=False)
