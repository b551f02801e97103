"""How the addresses of one list's pages differ, and what the next one is likely to be."""

import re
from collections import Counter
from collections.abc import Sequence

from jujiao.core.urls import site_of

_TOKEN = re.compile(r"%[0-9a-f]{2}|[a-z]+|\d+")
_SUFFIX = r"s?html?|j?html|php|aspx?|jspx?"
_DISPENSABLE = re.compile(rf"\d+|index|default|page|{_SUFFIX}")
_MOST_NEW_WORDS = 3
_DATE = re.compile(
    r"(?<!\d)(?:19|20)\d\d[-/_]?[01]?\d(?!\d)|\b(?:year|month|week|day|date)[=/][\d-]+"
)
_PAGE_NUMBER = re.compile(
    r"(?:page(?:_?(?:no|num|number|index))?[=/_-]?|[?&]p[gn]=)(\d{1,5})(?![\w-])", re.IGNORECASE
)
_NUMBERED_FILE = re.compile(rf"[_-](\d{{1,4}})\.(?:{_SUFFIX})$", re.IGNORECASE)
_FILE = re.compile(rf"(?P<stem>.+)\.(?P<suffix>{_SUFFIX})", re.IGNORECASE)
_ARGUMENT_SUFFIX = re.compile(rf"\.?(?:{_SUFFIX})", re.IGNORECASE)
_STEM = re.compile(r"[A-Za-z][\w-]*")


def is_alike(url: str, target: str) -> bool:
    """Tell whether two addresses have one site and the same dates, unlike a calendar's months."""
    return site_of(url) == site_of(target) and _DATE.findall(url) == _DATE.findall(target)


def is_other_page(url: str, target: str, is_next: bool) -> bool:
    """Tell whether two addresses differ as a list's pages do, which is in a number.

    The one that `is_next` may have any other query, such as a cursor.
    """
    url, target = url.lower(), target.lower()
    if not is_alike(url, target):
        return False
    if url.partition("?")[0] == target.partition("?")[0] and (is_next or has_page_number(target)):
        return True
    old, new = Counter(_TOKEN.findall(url)), Counter(_TOKEN.findall(target))
    added = list((new - old).elements())
    numbers = sum(map(str.isdigit, added))
    is_kept = all(map(_DISPENSABLE.fullmatch, old - new))
    return is_kept and numbers in (1, 2) and len(added) - numbers <= _MOST_NEW_WORDS


def has_page_number(url: str) -> bool:
    """Tell whether the address itself calls one of its numbers a page's."""
    return bool(_PAGE_NUMBER.search(url))


def names_files(arguments: Sequence[str]) -> bool:
    """Tell whether a call's strings include a page's file suffix, such as `html`."""
    return any(map(_ARGUMENT_SUFFIX.fullmatch, arguments))


def guess_next(url: str, numbers: Sequence[int], strings: Sequence[str]) -> str:
    """Return the likeliest href of the list's next page, or "" if this is known to be the last.

    `numbers` and `strings` are the arguments of the call that should have written the pager.
    """
    path, mark, query = url.partition("?")
    name = path.rpartition("/")[2]
    stem = next((s for s in strings if _STEM.fullmatch(s) and not names_files([s])), "")
    is_first = names_files(strings) and name.rpartition(".")[0] == stem
    if not is_first and (slot := _PAGE_NUMBER.search(url) or _NUMBERED_FILE.search(path)):
        following = int(slot[1]) + 1
        if len(numbers) > 1 and following > max(numbers):
            return ""
        return f"{url[: slot.start(1)]}{following}{url[slot.end(1) :]}"
    second = 1 if 0 in numbers else 2
    if stem and names_files(strings):
        suffix = next(filter(_ARGUMENT_SUFFIX.fullmatch, strings)).lstrip(".")
        return f"{stem}_{second}.{suffix}"
    if not mark and (file := _FILE.fullmatch(name)) and "htm" in file["suffix"].lower():
        return f"{file['stem']}_{second}.{file['suffix']}"
    return f"{path}?{query}{'&' * bool(query)}page=2"
