"""What PDF, OFD and scans share: text that comes as the lines of printed pages."""

import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import median

from jujiao.core.pages import Link, Page, PrintedLine
from jujiao.extract.cleaning import clean_line
from jujiao.extract.documents.document import html_of, page_from_html, usable_property
from jujiao.extract.documents.headings import heading_tag
from jujiao.extract.documents.papers import read_paper
from jujiao.extract.html.titles import TITLE_LENGTH
from jujiao.extract.wrapping import paragraphs
from jujiao.text.folding import HAN

# By judgement: a title is near the top, a size larger than the text, and all in about one size.
_TITLE_SEARCH_LINES = 12
_TITLE_SCALE = 1.15
_SAME_SIZE = 0.93
_PAGE_NUMBER = re.compile(r"[-—–\s]*(?:第 ?)?\d{1,4}(?: ?页| ?/ ?\d+)?[-—–\s]*")
_ONE_HAN = re.compile(f"[{HAN}]")
_WIDE = f"{HAN}\u3001-\u303f\uff01-\uff60"
# A space beside a Han character that stands alone. Between two longer runs it parts two cells.
_SPACE_IN_WORD = re.compile(rf" (?<=[{_WIDE}] )(?=[{_WIDE}])(?:(?<![^ ]. )|(?!.[^ ]))")
_LETTER_SPACED = re.compile(r"(?:\S ){3,}\S")
# Where a font draws a radical and a character with one glyph, a PDF's writer may name the radical.
# The CJK Radicals Supplement follows Unicode's Equivalent_Unified_Ideograph. Normalising maps the
# Kangxi Radicals and the ligatures, though two of them to forms that are out of use.
_AS_TYPED = (
    str.maketrans(
        "⺁⺂⺃⺄⺅⺆⺈⺉⺊⺌⺍⺎⺏⺐⺒⺓⺔⺕⺖⺗⺘⺙⺛⺜⺝⺞⺟⺠⺡⺢⺣⺤⺥⺦⺧⺨⺩⺫⺬⺭"
        "⺯⺰⺱⺲⺴⺶⺹⺺⺻⺼⺾⺿⻀⻁⻂⻃⻄⻅⻆⻈⻉⻋⻌⻍⻎⻏⻐⻑⻒⻓⻔⻖⻗⻘⻙⻚⻛⻜⻝⻟"
        "⻠⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳",
        "厂乛乚乙亻冂刀刂卜小小兀尣尢巳幺彑彐忄心扌攵旡日月歺母民氵氺灬爫爫丬牛犭王目示礻"
        "糹纟罓罒冗羊耂肀聿肉艹艹艹虎衤覀西见角讠贝车辶辶辶邑钅長镸长门阝雨青韦页风飞食飠"
        "饣马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟",
    )
    | {
        code: unicodedata.normalize("NFKC", chr(code))
        for code in (*range(0x2F00, 0x2FD6), *range(0xFB00, 0xFB07))
    }
    | str.maketrans("⼾⾭", "户青")
)


def text_lines(raw_lines: Iterable[str]) -> list[str]:
    """Return a page's lines as typed, without its number, which would cut a sentence in two."""
    lines = [line for raw in raw_lines if (line := clean_line(raw.translate(_AS_TYPED)))]
    for edge in (-1, 0):
        if len(lines) > 1 and _PAGE_NUMBER.fullmatch(lines[edge]):
            del lines[edge]
    return lines


def headline_of(first_page: Sequence[PrintedLine]) -> str:
    """Return the first run of lines in the largest type, if that is clearly larger than most."""
    lines = [line for line in first_page if len(line.text.strip()) > 1]
    if not lines:
        return ""
    largest = max(size for _, size in lines[:_TITLE_SEARCH_LINES])
    if largest < _TITLE_SCALE * median(size for _, size in lines):
        return ""
    run: list[str] = []
    for line, size in lines[:_TITLE_SEARCH_LINES]:
        if size >= _SAME_SIZE * largest:
            run.append(line)
        elif run:
            break
    return clean_line("\n".join(_closed_up(text_lines(run))))[:TITLE_LENGTH]


def page_from_print(
    url: str,
    filetype: str,
    pages: Sequence[Sequence[str]],
    *,
    title: str = "",
    headline: str = "",
    author: str = "",
    links: Iterable[Link] = (),
    headings: Mapping[str, str] | None = None,
) -> Page:
    """Build a page from each printed page's `text_lines`, with its record if it is a paper.

    The headline is the title if the declared one is unusable. `headings` gives the tags of the
    lines that are known to be headings.
    """
    mended = [_closed_up(lines) for lines in pages]
    page = page_from_html(
        url,
        filetype,
        html_of(paragraphs(mended, lambda line: line in (headings or {}) or heading_tag(line))),
        title=usable_property(title) or headline,
        author=author,
        links=links,
        headings=headings,
    )
    if filetype == "pdf" and page.sections:
        page = _with_page_numbers(page, mended)
    if (paper := read_paper(pages, headline or page.title)) is None:
        return page
    author = "; ".join(paper.authors) or page.author
    return replace(page, title=paper.title, author=author, fields=paper.fields())


def _closed_up(lines: Sequence[str]) -> list[str]:
    """Return the lines with their Han characters together, where spacing had set them apart."""
    closed: list[str] = []
    for is_column, run in groupby(lines, lambda line: _ONE_HAN.fullmatch(line) is not None):
        together = list(map(_without_spacing, run))
        closed += ["".join(together)] if is_column else together
    return closed


def _without_spacing(line: str) -> str:
    if line.isascii() or " " not in line:
        return line
    if _LETTER_SPACED.fullmatch(line) and 2 * len(_ONE_HAN.findall(line)) > line.count(" "):
        return line.replace(" ", "")
    return _SPACE_IN_WORD.sub("", line)


def _with_page_numbers(page: Page, pages: Sequence[Sequence[str]]) -> Page:
    """Give each section the fragment that opens a PDF at the page of its heading."""
    titles = {section.title for section in page.sections}
    found: dict[str, deque[int]] = defaultdict(deque)
    for number, lines in enumerate(pages, 1):
        for line in filter(titles.__contains__, lines):
            found[line].append(number)
    sections = (
        s._replace(fragment=f"page={found[s.title].popleft()}") if found[s.title] else s
        for s in page.sections
    )
    return replace(page, sections=tuple(sections))
