"""A page's title without its site's name, and the line that shows it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from html import unescape

from jujiao.extract.cleaning import letters_of, width_of
from jujiao.extract.html.head import Head
from jujiao.extract.html.headlines import (
    find_headline,
    is_home_page,
    is_organisation,
    names_a_section,
)
from jujiao.extract.html.layout import HEADINGS, Box, Layout, Line
from jujiao.extract.html.roles import Role
from jujiao.text.folding import HAN

TITLE_LENGTH = 300
_SEPARATOR = re.compile(
    r"\s[-–—·•»«/:]{1,2}\s|\s?[|｜丨]\s?|(?<=[^\x00-\x7f])[-_—–]{1,2}|[-_—–]{1,2}(?=[^\x00-\x7f])"
    r"|(?<=.)(?=【)"
)
_TAG = re.compile(r"^(?:[\[【][^\]】]{1,12}[\]】]|\w{2,8} ?[:：]|[A-Z]\w+ (?=[A-Z].{20})) ?")
_SITE_SEPARATORS = ("|", "｜", "丨", "_")
"""Unlike a dash or a colon, these hardly occur within a title."""
_HOST_NAME = re.compile(
    r"https?://(?:[^/.]+\.)*?([^/.]{3,})(?:\.(?:com?|org|net|gov|edu|ac))?\.[a-z]+(?:[:/]|$)"
)
_STEM = re.compile(rf"[{HAN}]|(?<![^\W{HAN}])[^\W{HAN}]{{1,4}}")
# Tuned on two thirds of the pages in benchmarks/kinds.py.
_SHARED_WORDS = 0.7
_FEWEST_WORDS = 6
_OWN_WIDTH = 20
_SITE_SUFFIX = 6
_HEADLINE_RATIO = 2
_HOME = ("", "home", "homepage", "首页", "首頁", "网站首页")
_SEARCHED_LINES = 1500
_DECLARED_TITLES = 4
_DECORATION = 4
_FAR_SHORTER = 3
_BANNER_DEPTH = 4
_BANNER_LINES = 20
_BANNER_LENGTH = 40


@dataclass(frozen=True, slots=True)
class Title:
    text: str
    line: int | None = None
    """The number of the line that shows it, if any does."""


def find_title(url: str, head: Head, layout: Layout, in_forum: bool) -> Title:
    """Returns the page's own title, and the line that shows it.

    That is the part of a declared title that the page shows as a heading, else a main heading in
    much the same words, else the declared title. Where that only names the site or a section, it
    is the headline above the text.
    """
    titles = [
        *map(unescape, (head.title, *head.meta("citation_title", "articletitle", "og:title"))),
        *head.values("headline"),
    ]
    declared = [title[:TITLE_LENGTH] for title in titles if title][:_DECLARED_TITLES]
    sites = _site_names(url, head, declared)
    lines = layout.lines[:_SEARCHED_LINES]
    title = _shown_title(declared, sites, lines)
    is_main_heading = title.line is not None and _is_main_heading(lines[title.line])
    main_heading = None if is_main_heading else _main_heading(lines)
    if main_heading and _rewords(main_heading.text, declared, sites, title.line is not None):
        return main_heading
    is_home = is_home_page(url)
    is_of_site = not title.text or (letters_of(title.text) in sites and not is_home)
    if in_forum or not (is_of_site or names_a_section(title.text, is_main_heading, layout)):
        return main_heading if main_heading and is_of_site else title
    if main_heading and (is_of_site or (not is_home and _is_longer(main_heading, title))):
        return main_heading
    must_be_sure = is_home or title.line is not None or main_heading is not None
    number = find_headline(lines, title.line, must_be_sure)
    return title if number is None else Title(lines[number].text, number)


def shown_headline(title: Title, layout: Layout) -> str:
    """Returns the page's headline, for use if its title turns out to be that of many pages.

    It is a likely line below the one that shows the title, or else the title if a line shows that.
    """
    lines = layout.lines[:_SEARCHED_LINES]
    if title.line is None and (main_heading := _main_heading(lines)):
        return main_heading.text
    number = find_headline(lines, title.line, must_be_sure=title.line is not None)
    if number is not None:
        return lines[number].text[:TITLE_LENGTH]
    is_shown = title.line is not None and layout.lines[title.line].text.endswith(title.text)
    return title.text if is_shown else ""


def _is_longer(heading: Title, title: Title) -> bool:
    return width_of(heading.text) > _HEADLINE_RATIO * max(
        map(width_of, _SEPARATOR.split(title.text))
    )


def given_title(text: str, layout: Layout) -> Title:
    """Returns a title that is known already, with the line that shows it."""
    text = text[:TITLE_LENGTH]
    shown = [number for number, line in enumerate(layout.lines) if line.text == text]
    return Title(text, max(shown, key=lambda n: _rank(layout.lines[n]), default=None))


def _site_names(url: str, head: Head, declared: list[str]) -> set[str]:
    """The letters of the declared names, and of a title's end that spells the host's name."""
    names = {letters_of(name) for name in head.meta("og:site_name", "application-name")}
    if host := _HOST_NAME.match(url) or _HOST_NAME.match(head.canonical):
        name = letters_of(host[1])
        for end in _endings(declared):
            if end.removeprefix("the").startswith(name) and len(end) <= len(name) + _SITE_SUFFIX:
                names.add(end)
    return names


def _endings(declared: list[str]) -> set[str]:
    return {letters_of(parts[-1]) for parts in map(_SEPARATOR.split, declared) if len(parts) > 1}


def _is_main_heading(line: Line) -> bool:
    return _heading_of(line) == "h1" and not is_organisation(line.text)


def _main_heading(lines: list[Line]) -> Title | None:
    """The page's `<h1>`. Several that differ are headings of its parts."""
    found: dict[str, int] = {}
    for number, line in enumerate(lines):
        if (
            _is_main_heading(line)
            and (number == 0 or lines[number - 1].box is not line.box)
            and not _is_in_banner(line, lines)
        ):
            found.setdefault(" ".join([part.text for part in lines[number : line.box.end]]), number)
    if len(found) > 1:
        found = {text: number for text, number in found.items() if not lines[number].linked}
    if len(found) != 1:
        return None
    ((text, number),) = found.items()
    return Title(text, number) if len(text) <= TITLE_LENGTH else None


def _rewords(heading: str, declared: list[str], sites: set[str], is_shown: bool) -> bool:
    """Sites word a `<title>` for search engines, and the heading for readers."""
    key = letters_of(heading)
    if key in sites or key in _endings(declared):
        return False
    if is_shown and any(key in letters_of(title) for title in declared):
        return False
    stems = _stems(heading)
    known = _stems(" ".join([_without_site([title], sites) for title in declared]))
    fewest = min(len(stems), max(len(_stems(_without_site(declared, sites))), _FEWEST_WORDS))
    return len(stems & known) >= max(1, _SHARED_WORDS * fewest)


def _stems(text: str) -> set[str]:
    """Each word's first letters, so that a plural matches. A Han character is a word."""
    return set(_STEM.findall(text.lower()))


def _shown_title(declared: list[str], sites: set[str], lines: list[Line]) -> Title:
    wholes = [letters_of(title) for title in declared]
    parts = {letters_of(part) for title in declared for part in _parts(title)} - sites - {""}
    longest = max(map(len, wholes), default=0)
    lengths = range(min(map(len, parts), default=0), 2 * longest + _DECORATION)
    fitting = [(number, line) for number, line in enumerate(lines) if len(line.text) in lengths]
    headings = _showing(parts, (n for n, line in fitting if _heading_of(line)), lines)
    # A body's name in a plain line is its signature under a notice, or part of the footer.
    others = (
        number
        for number, line in fitting
        if not line.linked and 2 * len(line.text) > longest and not is_organisation(line.text)
    )
    if not (found := headings or _showing(parts, others, lines)):
        return Title(_without_site(declared, sites))
    # A tag or a section's name may be a heading too, and is far shorter.
    least = max(map(len, found)) / _FAR_SHORTER
    key = max(found, key=lambda key: (len(key) > least, _rank(lines[found[key]]), len(key)))
    # Where both halves are headings, the site's name stands above the page's.
    rest = [other for other in headings if key + other in wholes or other + key in wholes]
    if rest and len(key) <= _BANNER_LENGTH:
        leading = key if key + rest[0] in wholes else rest[0]
        key = max(
            key, rest[0], key=lambda k: (k == leading or not lines[found[k]].linked, found[k])
        )
    if rest or any(whole.startswith(key) for whole in wholes):
        shown = lines[found[key]].text
        return Title(shown if letters_of(shown) == key else _TAG.sub("", shown), found[key])
    # The last part alone may be either name, so the title keeps both.
    return Title(_without_site(declared, sites), found[key] if 2 * len(key) > longest else None)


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
    """A main heading may link to its own page. Any other link is likely a breadcrumb."""
    is_main = _heading_of(line) == "h1"
    return is_main, is_main or not line.linked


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
    cuts = list(_SEPARATOR.finditer(title))
    for cut in cuts:
        before, after = title[: cut.start()].strip(), title[cut.end() :].strip()
        if after and letters_of(before) in _HOME:
            return after
        if before and (letters_of(after) in sites or before in others):
            return before
        if after and (letters_of(before) in sites or after in others):
            return after
    if cuts and cuts[-1][0].strip() in _SITE_SEPARATORS:
        before, after = title[: cuts[-1].start()], title[cuts[-1].end() :]
        if width_of(before) > max(_OWN_WIDTH, width_of(after)):
            return before.strip()
    return title
