"""What an HTML page says about the pages and files that it links to: their names and dates."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import cached_property
from operator import itemgetter

from jujiao.core.pages import Link, Mention, Page
from jujiao.core.urls import site_of
from jujiao.extract.cleaning import clean_line, width_of
from jujiao.extract.dates import date_in, has_year, without_date
from jujiao.extract.html.bylines import is_dateline
from jujiao.extract.html.layout import HEADINGS, Anchor, Layout, Line, boxes_around
from jujiao.extract.html.roles import Role
from jujiao.extract.links import Resolver
from jujiao.text.file_titles import FILE_SUFFIXES, WEB_PAGE_ENDINGS, file_title

_FILE_URL = re.compile(
    rf"\.(?:{FILE_SUFFIXES})(?:$|[?&])|(?:down(?:load|file)|attach|getfile).*\d", re.IGNORECASE
)
_FILE_LABEL = re.compile(rf"\.(?:{FILE_SUFFIXES})\b|^\W?附件|^(?:点击)?下载$", re.IGNORECASE)
_PREVIOUS = re.compile(r"上一?页|^\W*(?:prev(?:ious)?(?: page)?|newer\b.*)\W*$", re.IGNORECASE)
_FRAMING = (Role.CHROME, Role.SIDE, Role.COMMENTS)
_ROW_TAGS = ("li", "tr", "article")
# A calendar leaf sets the day apart from the month, or the year from both.
_LEAVES = [
    re.compile(rf"(?<![\w./-]){form}(?![\w./-])")
    for form in (
        r"(?P<day>\d\d?)日? ?(?P<year>\d{4})[-./年](?P<month>\d\d?)月?",
        r"(?P<year>\d{4})[-./年](?P<month>\d\d?)月? (?P<day>\d\d?)日?",
        r"(?P<year>\d{4})年? (?P<month>\d\d?)[-./月](?P<day>\d\d?)日?",
        r"(?P<month>\d\d?)[-./月](?P<day>\d\d?)日? (?P<year>\d{4})年?",
    )
]
_FRAME = " []【】()（）|·•>"
_SENTENCE = re.compile(r"[。；，]|\.(?: [A-Z]|$)")
# These are chosen by judgement.
_HEADLINE_WIDTH = 12
"""Four Han characters, or two words."""
_NAME_LENGTH = 200
_ROW_LINES = 8
_ROW_LENGTH = 600
_LINES_BELOW = 12
_RIVAL_SHARE = 0.6
"""A much shorter link in a headline's row is its section or its author, and no other item."""
_LABEL_REPEATS = 3
_SPARSE_TEXT = 1000
"""A page with less text may be a list that has too few items to be known for one."""
_LEAST_ITEMS = 3
_SECTION_WIDTH = 24
_STEM_LENGTH = 8
_LIST_WORDING = 30
"""In letters: the heading, the names of the columns and the pager."""
_UNKNOWN_LINKS = 10
"""A notice has few links. Where there are more, only those that look like files are noted."""


def find_mentions(
    page: Page, layout: Layout, text_end: int, resolver: Resolver, latest: date
) -> tuple[Mention, ...]:
    """Returns the page's listed headlines, and its links that may lead to attachments.

    `text_end` numbers the main text's last line. No date in them is after `latest`.
    """
    rows, is_list, site = _Rows(layout, resolver), page.kind == "list", site_of(page.url)
    others = [link for link in page.links if not link.url.endswith(WEB_PAGE_ENDINGS)]
    files = {x.id for x in others if _FILE_URL.search(x.url) or _FILE_LABEL.search(x.anchor)}
    below = rows.targets_below(text_end) if others and not is_list else {}
    inside = below.keys() | {link.id for link in others if link.in_content}
    unknown = {x.id for x in others if x.id in inside and site_of(x.url) == site}
    wanted = files | unknown if len(unknown) <= _UNKNOWN_LINKS else files
    has_items = is_list or len(page.text) < _SPARSE_TEXT
    mentions = []
    for link in page.links:
        name, day = link.anchor, None
        if link.id in files or (has_items and link.in_content):
            name, rest = rows.read(link, is_list)
            day = next((day for day in map(_date_of, rest) if day and day <= latest), None)
            if link.id in files and not file_title(name):
                name = _caption(rest) or name
        is_headline = is_list and link.in_content and width_of(name) >= _HEADLINE_WIDTH
        if day or is_headline or link.id in wanted:
            name, in_content = name[:_NAME_LENGTH], link.in_content or below.get(link.id, False)
            mentions.append(Mention(link.id, name, day, in_content, link.id in files))
    return tuple(mentions)


def is_only_headlines(page: Page) -> bool:
    """Tells by its mentions whether a page is a list, though it shows too few links to seem one.

    Such are a list's last page, and a list whose links a script makes.
    """
    if len(page.text) >= _SPARSE_TEXT:
        return False
    names = [mention.name for mention in page.mentions if mention.day and not mention.is_file]
    is_paged = any(link.pager or _PREVIOUS.search(link.anchor) for link in page.links)
    has_headline = page.headline == page.title and width_of(page.title) > _SECTION_WIDTH
    if len(names) < (1 if is_paged else _LEAST_ITEMS) or has_headline:
        return False
    stems = {name[:_STEM_LENGTH] for name in names}
    lines = f"{page.text}\n{page.aside}".splitlines()
    own = [line for line in lines if not any(stem in line for stem in stems)]
    is_wordy = sum(map(str.isalpha, "".join(own))) > _LIST_WORDING
    return not (is_wordy or any(_SENTENCE.search(line) for line in own))


class _Rows:
    """Finds the lines that belong with each link of a page."""

    def __init__(self, layout: Layout, resolver: Resolver) -> None:
        self._layout, self._resolver = layout, resolver

    def read(self, link: Link, is_list: bool) -> tuple[str, list[list[str]]]:
        """Returns a link's name, and the other texts in each box around it, innermost first."""
        if anchor := self._widest.get(link.id):
            shown, number = self._shown_name(anchor), anchor.line
            name = _whole_name(shown or link.anchor, anchor)
        elif link.anchor in self._numbers:  # A script makes it a link.
            name, shown, number = link.anchor, link.anchor, self._numbers[link.anchor]
        else:  # A script shows it too, and its record is its context.
            is_record = link.anchor and link.context.startswith(link.anchor)
            return link.anchor, [[link.context.removeprefix(link.anchor)]] if is_record else []
        boxes = self._around(number, link.id, width_of(shown), is_list)
        return name, [[line.text.replace(shown, "").strip() for line in box] for box in boxes]

    def targets_below(self, end: int) -> dict[int, bool]:
        """Returns what is linked right below a line, where a notice lists its attachments.

        Each target has whether it shares a box with that line, as a footer's do not.
        """
        lines, found = self._layout.lines, {}
        last = min(end + _LINES_BELOW, len(lines) - 1)
        for anchor in self._layout.anchors:
            if end < anchor.line <= last and (target := self._resolver.target(anchor.href)):
                boxes = list(boxes_around(lines[anchor.line].box))
                if all(box.role not in _FRAMING for box in boxes):
                    found[target[0]] = any(box.start and box.holds(end) for box in boxes)
        return found

    def _shown_name(self, anchor: Anchor) -> str:
        """A link may wrap a whole card, with a date and a summary beside the headline."""
        names = []
        for line in self._lines[anchor.line : anchor.line + _ROW_LINES]:
            pieces = [line.raw[start:end] for start, end, link, _ in line.spans if link is anchor]
            name = clean_line("".join([piece for piece in pieces if not _is_date(piece)]))
            if name and line.box.tag in HEADINGS:
                return name
            names.append(name)
        return next((n for n in names if width_of(n) > _HEADLINE_WIDTH), max(names, key=width_of))

    def _around(self, number: int, target: int, width: int, is_list: bool) -> Iterator[list[Line]]:
        """Yields the link's line and then its boxes, for as long as they hold no other item."""
        spans, is_row = [(number, number + 1)], False
        for box in boxes_around(self._lines[number].box):
            if is_row or box.end - box.start > _ROW_LINES:
                break
            spans.append((box.start, box.end))
            is_row = box.tag in _ROW_TAGS
            if box.tag in ("dt", "dd"):
                spans.append((box.start - (box.tag == "dd"), box.end + (box.tag == "dt")))
        # In an article, the lines around a link have the article's own date.
        for start, end in spans if is_list or is_row else spans[:1]:
            links = (link for line in range(start, end) for link in self._headlines.get(line, ()))
            rival = width if is_row else _RIVAL_SHARE * width
            if any(id != target and other > rival for id, other in links):
                return
            yield self._lines[max(start, 0) : end]

    @cached_property
    def _lines(self) -> list[Line]:
        """A huge line is no row, and would be gone through once for each of its links."""
        return [
            line
            if len(line.text) + len(line.spans) <= _ROW_LENGTH
            else replace(line, text="", spans=())
            for line in self._layout.lines
        ]

    @cached_property
    def _anchors(self) -> list[tuple[Anchor, int, int]]:
        """Each anchor with its target and its width."""
        return [
            (anchor, target[0], width_of("".join(anchor.parts).strip()))
            for anchor in self._layout.anchors
            if anchor.line < len(self._lines)
            and (target := self._resolver.target(anchor.href.partition("#")[0]))
        ]

    @cached_property
    def _widest(self) -> dict[int, Anchor]:
        return {id: anchor for anchor, id, _ in sorted(self._anchors, key=itemgetter(2))}

    @cached_property
    def _headlines(self) -> dict[int, list[tuple[int, int]]]:
        """By line, the targets and widths of long links, but for labels that many rows have."""
        long = [found for found in self._anchors if found[2] >= _HEADLINE_WIDTH]
        uses, by_line = Counter(id for _, id, _ in long), defaultdict(list)
        for anchor, id, width in long:
            if uses[id] < _LABEL_REPEATS:
                by_line[anchor.line].append((id, width))
        return by_line

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {line.text: number for number, line in enumerate(self._lines)}


def _whole_name(shown: str, anchor: Anchor) -> str:
    """A long headline is often cut short, and a file only numbered, but for the link's `title`."""
    title, stem = clean_line(anchor.node.attributes.get("title") or ""), shown.rstrip(".… ")
    is_whole = title.startswith(stem) and len(title) > len(stem)
    return title if is_whole or (file_title(title) and not file_title(shown)) else shown


def _is_date(text: str) -> bool:
    return has_year(text) and not "".join(without_date(text.strip())).strip(_FRAME + "0123456789:")


def _date_of(texts: list[str]) -> date | None:
    """Returns the first date in a row that is no deadline and stands in no sentence."""
    if not any(map(has_year, texts)):
        return None
    if day := next((date_in(text) for text in texts if is_dateline(text)), None):
        return day
    short = " ".join([text for text in texts if 0 < len(text) <= _HEADLINE_WIDTH])
    if leaf := next(filter(None, (form.search(short) for form in _LEAVES)), None):
        return date_in(leaf.expand(r"\g<year>-\g<month>-\g<day>"))
    return date_in(short) if is_dateline(short) else None


def _caption(boxes: list[list[str]]) -> str:
    """Returns the name that stands beside a link which only says "download" or the like."""
    texts = (text for box in boxes for text in box if not _SENTENCE.search(text))
    return next((text for text in texts if file_title(text) and not _is_date(text)), "")
