"""The headline of a page whose `<title>` only names its site or its section.

Many portals give all the pages of a section one title, and set the headline in a plain `div` or
table cell.
"""

import re
from itertools import takewhile

from jujiao.extract.cleaning import letters_of, width_of
from jujiao.extract.dates import date_in
from jujiao.extract.html.bylines import is_byline
from jujiao.extract.html.layout import HEADINGS, Box, Layout, Line, boxes_around
from jujiao.extract.html.roles import Role

_SECTION_WIDTH = 24
"""Eight Han characters, or three or four words: few sections have a longer name."""
_NAME_WIDTH = 90
_HEADLINE_WIDTHS = range(12, 300)
_LINES_TO_BYLINE = 3
_LINES_TO_TEXT = 20
_MENU_LINES = 300
_SIGNS_NEEDED = 3
_SURE_SIGNS = 5
_REPEATS = 3
_HOME_PAGE = re.compile(r"(?i)https?://[^/?]+/?(?:(?:index|default|home|main)\.\w+)?")
_PART = re.compile(r"[^-_|｜丨–—·>»:：]+")
_ORGANISATION = re.compile(
    r"(?!.*(?:的|关于|召开|举[办行]|开展|调研|参[加观]|走[访进]|成立|荣获|入[选驻]|赴|莅临))[^\W\d]{1,22}"
    r"(?:政府|[局厅网部委院所]|(?:[协学商工]|委员|联合|基金|促进|研究)会|办公室|大学|中心|公司|集团|网站)"
    r"|(?:The )?(?:Department|Ministry|Office|City|University) (?:of|for)"
    r"(?: (?:[A-Z]\S*|and|&)){1,5}"
    r"|(?:(?:[A-Z]\S*|and|&) ){1,4}"
    r"(?:Council|Association|Authority|Agency|Society|Institute|University)"
)
_TITLE_NAME = re.compile(r"(?i)tit(?:le|\b|[\d_])|headline|heading|biaoti|\bbt\b")
_NOTICE = re.compile(
    r"关于.+的|(?:通知|公告|公示|通告|通报|意见|办法|决定|批复)(?:[（(].{1,12}[)）])?$"
)
_NOT_HEADLINE_ENDS = tuple(".。:：;；,，")
_OUTSIDE = (Role.CHROME, Role.HIDDEN, Role.SIDE, Role.COMMENTS)


def is_home_page(url: str) -> bool:
    """Tells whether the URL is that of a site's front page."""
    return _HOME_PAGE.fullmatch(url) is not None


def is_organisation(text: str) -> bool:
    """Tells whether the text is just the name of an office, an association or the like."""
    return _ORGANISATION.fullmatch(text) is not None


def is_notice_title(text: str) -> bool:
    """Tells whether the text is worded as the title of one official notice, as 关于…的通知 is."""
    return width_of(text) > _SECTION_WIDTH and _NOTICE.search(text) is not None


def names_a_section(title: str, is_main_heading: bool, layout: Layout) -> bool:
    """Tells whether each part of a title is an organisation's name, a menu item, or just short."""
    parts = [part.strip() for part in _PART.findall(title)]
    if any(width_of(part) > _NAME_WIDTH for part in parts):
        return False
    parts = [part for part in parts if not is_organisation(part)]
    if is_main_heading and any(width_of(part) > _SECTION_WIDTH for part in parts):
        return False
    unknown = {letters_of(p) for p in parts if is_main_heading or width_of(p) > _SECTION_WIDTH}
    if not unknown:
        return True
    # Only links above the text can be menu items: further down, a page may link to itself.
    end = next((n for n, line in enumerate(layout.lines[:_MENU_LINES]) if _is_text(line)), 0)
    above = takewhile(lambda anchor: anchor.line < end, layout.anchors)
    return unknown <= {letters_of("".join(anchor.parts)) for anchor in above}


def find_headline(lines: list[Line], shown: int | None, must_be_sure: bool) -> int | None:
    """Returns the number of the line above the text that looks most like a headline, if any does.

    `shown` numbers the line that shows the declared title. A headline stands below that.
    """
    first = 0 if shown is None else shown + 1
    start = next((n for n in range(first, len(lines)) if _is_text(lines[n])), 0)
    if not start or (first and is_byline(lines[first].text)):
        return None
    above = range(max(first, start - _LINES_TO_TEXT), start)
    signs = {n: _signs(n, lines, start) for n in above if _may_be_headline(lines[n])}
    best = max(signs, key=lambda number: (signs[number], lines[number].width), default=None)
    if best is None or signs[best] < (_SURE_SIGNS if must_be_sure else _SIGNS_NEEDED):
        return None
    return None if _is_one_of_a_row(lines[best].box, lines) else best


def _is_one_of_a_row(box: Box, lines: list[Line]) -> bool:
    """Teasers and posts have headlines too, all in the same markup."""

    def markup(box: Box) -> list[tuple[str, str]]:
        return [(outer.tag, outer.classes) for outer in boxes_around(box)]

    if not box.classes and box.tag not in HEADINGS:
        return False
    alike = {line.box for line in lines if line.box.classes == box.classes}
    own = markup(box)
    return sum(markup(other) == own for other in alike) >= _REPEATS


def _signs(number: int, lines: list[Line], text_start: int) -> int:
    """A byline under it is enough. Without one, it takes its markup, its wording and its length."""
    line = lines[number]
    boxes = [box for box in boxes_around(line.box) if box is line.box or box.end - box.start == 1]
    below = lines[number + 1 : min(text_start, number + 1 + _LINES_TO_BYLINE)]
    is_named = any(_TITLE_NAME.search(f"{box.classes} {box.identifier}") for box in boxes)
    return (
        _SURE_SIGNS * any(is_byline(other.text) for other in below)
        + 2 * (is_named or line.box.tag == "h1")
        + (line.box.tag in HEADINGS)
        + 2 * bool(_NOTICE.search(line.text))
        + (1 if line.width > _SECTION_WIDTH else -1) * (number + _LINES_TO_BYLINE >= text_start)
    )


def _may_be_headline(line: Line) -> bool:
    return (
        line.width in _HEADLINE_WIDTHS
        and not (line.linked or line.is_code or line.text.endswith(_NOT_HEADLINE_ENDS))
        and not (is_byline(line.text) or is_organisation(line.text))
        and (date_in(line.text) is None or bool(_NOTICE.search(line.text)))
        and _is_inside(line)
    )


def _is_text(line: Line) -> bool:
    is_sentence = line.text.endswith((".", "。")) and line.width > _SECTION_WIDTH
    is_prose = is_sentence or line.width >= _HEADLINE_WIDTHS.stop
    return is_prose and 2 * line.linked < len(line.text) and _is_inside(line)


def _is_inside(line: Line) -> bool:
    return not any(box.role in _OUTSIDE for box in boxes_around(line.box))
