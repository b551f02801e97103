"""A page's title without its site's name, and the line that shows it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from jujiao.extract.cleaning import letters_of
from jujiao.extract.html.head import Head
from jujiao.extract.html.layout import HEADINGS, Box, Layout, Line
from jujiao.extract.html.roles import Role

TITLE_LENGTH = 300
_SEPARATOR = re.compile(
    r"\s[-–—·•»«/:]{1,2}\s|\s?[|｜丨]\s?|(?<=[^\x00-\x7f])[-_—–]{1,2}|[-_—–]{1,2}(?=[^\x00-\x7f])"
    r"|(?<=.)(?=【)"
)
_TAG = re.compile(r"^(?:[\[【][^\]】]{1,12}[\]】]|\w{2,8} ?[:：]|[A-Z]\w+ (?=[A-Z].{20})) ?")
_OFFICE = re.compile(r"[^\W\d]{0,20}(?:政府|[局厅网处]|委员会|办公室|大学|学院|中心)")
_NOTICE_BYLINE = re.compile(
    r"(?:发布(?:时间|日期)|日期|时间|(?:信息|文章)?来源|作者) ?[:：].*\d{4}"
)
_NOTICE_TITLE = re.compile(r"[^:：]{6,100}(?<!。)")
_SEARCHED_LINES = 1500
_DECLARED_TITLES = 4
_DECORATION = 4
_BANNER_DEPTH = 4
_BANNER_LINES = 20
_BANNER_LENGTH = 40


@dataclass(frozen=True, slots=True)
class Title:
    text: str
    line: int | None = None
    """The number of the line that shows it, if any does."""


def find_title(head: Head, layout: Layout) -> Title:
    """Returns the page's own title: the part of a declared one that it also shows as a heading."""
    titles = [
        head.title,
        *head.meta("citation_title", "articletitle", "og:title"),
        *head.values("headline"),
    ]
    declared = [title[:TITLE_LENGTH] for title in titles if title][:_DECLARED_TITLES]
    sites = {letters_of(name) for name in head.meta("og:site_name", "application-name")}
    lines = layout.lines[:_SEARCHED_LINES]
    if shown := _shown_title(declared, sites, lines):
        return shown
    text = _without_site(declared, sites)
    if not text or letters_of(text) in sites:
        for number, line in enumerate(lines):
            if _heading_of(line) == "h1" and not line.linked and len(line.text) <= TITLE_LENGTH:
                return Title(line.text, number)
    if not text or _OFFICE.fullmatch(text):
        # Older official sites give each page the office's name, and set its title in a plain cell.
        for number, (line, below) in enumerate(pairwise(lines)):
            is_title = not line.linked and _NOTICE_TITLE.fullmatch(line.text)
            if is_title and _NOTICE_BYLINE.match(below.text):
                return Title(line.text, number)
    return Title(text)


def _shown_title(declared: list[str], sites: set[str], lines: list[Line]) -> Title | None:
    wholes = [letters_of(title) for title in declared]
    parts = {letters_of(part) for title in declared for part in _parts(title)} - sites - {""}
    longest = max(map(len, wholes), default=0)
    lengths = range(min(map(len, parts), default=0), 2 * longest + _DECORATION)
    fitting = [(number, line) for number, line in enumerate(lines) if len(line.text) in lengths]
    headings = _showing(parts, (n for n, line in fitting if _heading_of(line)), lines)
    others = (n for n, line in fitting if not line.linked and 2 * len(line.text) > longest)
    if not (found := headings or _showing(parts, others, lines)):
        return None
    key = max(found, key=lambda key: (_rank(lines[found[key]]), len(key)))
    # Where both halves are headings, the site's name stands above the page's.
    if rest := [other for other in headings if key + other in wholes or other + key in wholes]:
        leading = key if key + rest[0] in wholes else rest[0]
        key = max(
            key, rest[0], key=lambda k: (k == leading or not lines[found[k]].linked, found[k])
        )
    if rest or any(whole.startswith(key) for whole in wholes):
        shown = lines[found[key]].text
        return Title(shown if letters_of(shown) == key else _TAG.sub("", shown), found[key])
    # The last part alone may be either name, so the title keeps both.
    return Title(_without_site(declared, sites), found[key]) if 2 * len(key) > longest else None


def _showing(parts: set[str], numbers: Iterable[int], lines: list[Line]) -> dict[str, int]:
    """For each part of the title that one of those lines shows, the best such line."""
    found: dict[str, int] = {}
    for number in numbers:
        line = lines[number]
        key = _key_among(parts, line.text)
        is_better = key and (key not in found or _rank(line) > _rank(lines[found[key]]))
        if is_better and not _is_in_banner(line, lines):
            found[key] = number
    return found


def _key_among(parts: set[str], text: str) -> str:
    """A forum may put a tag before the title."""
    key = letters_of(text)
    if key not in parts and (tag := _TAG.match(text)):
        key = letters_of(text[tag.end() :])
    return key if key in parts else ""


def _rank(line: Line) -> tuple[bool, bool]:
    return _heading_of(line) == "h1", not line.linked


def _is_in_banner(line: Line, lines: list[Line]) -> bool:
    """A site shows its own name in a logo, or in a header beside its menu."""
    box: Box | None = line.box
    for _ in range(_BANNER_DEPTH):
        if box is None or box.end - box.start > _BANNER_LINES:
            break
        inside = lines[box.start : box.end]
        if any(len(other.text) > _BANNER_LENGTH and not other.linked for other in inside):
            return False
        has_menu = any(_is_menu_item(other.box) for other in inside)
        if box.role is Role.CHROME or (box.tag == "header" and has_menu):
            return True
        box = box.parent
    return False


def _is_menu_item(box: Box | None) -> bool:
    while box and box.tag in ("li", "ul"):
        box = box.parent
    return box is not None and box.tag == "nav"


def _heading_of(line: Line) -> str:
    box = line.box
    if box.tag not in HEADINGS and box.parent:
        box = box.parent
    return box.tag if box.tag in HEADINGS and box.role is not Role.HIDDEN else ""


def _parts(title: str) -> list[str]:
    """The title, and what is left when it is cut at one separator."""
    cuts = list(_SEPARATOR.finditer(title))
    return [title, *(title[: cut.start()] for cut in cuts), *(title[cut.end() :] for cut in cuts)]


def _without_site(declared: list[str], sites: set[str]) -> str:
    title, *others = declared or [""]
    for cut in _SEPARATOR.finditer(title):
        before, after = title[: cut.start()].strip(), title[cut.end() :].strip()
        if before and (letters_of(after) in sites or before in others):
            return before
        if after and (letters_of(before) in sites or after in others):
            return after
    return title
