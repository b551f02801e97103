"""Who wrote an HTML page, and when: as it declares, or else as its byline says."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import chain

from jujiao.extract.dates import date_in, date_in_url, date_of_timestamp, has_year, without_date
from jujiao.extract.html.head import Head

_AUTHOR_METAS = ("citation_author", "author", "article:author", "dc.creator", "byl")
_DATE_METAS = (
    "article:published_time citation_publication_date citation_date datepublished pubdate "
    "publishdate publish_date publish-date dc.date.issued dcterms.issued dc.date date "
    "og:published_time og:release_date firstpublishedtime".split()
)
_OTHER_DATE_META = re.compile(r"pub\w*[-_.:]?(?:date|time)|date[-_.:]?(?:pub|creat)|^\w+\.date$")
_NAME = r"[A-Z][\w.'’-]*(?: (?:and |de |van |von )?(?!On\b|Published|Updated)[A-Z][\w.'’-]*){1,5}"
_BYLINE = re.compile(
    rf"(?:^(?:(?:Written|Posted) )?[Bb][Yy]:? |\bAuthors?: ?)({_NAME})"
    r"|(?:(?:作者|撰稿人?|撰文) ?[:：] ?|^文 ?[/／|｜丨] ?|记者[ :：]|記者[ :：])"
    r"(?!来源|來源|[发發]布|时间|日期)([^\W\d]{2,12}?)(?=来源|[发發]布|时间|日期|[\W\d]|$)"
)
_BYLINE_HINT = re.compile("B[Yy]|b[Yy]|Author|者|撰|文")
"""Every byline has one of these, and they are much quicker to look for."""
_PUBLISHED = re.compile(
    r"(?i)published|posted|\basked\b|\bstarted by|[发發][布佈表](?:时间|時間|日期|于|於)?|成文日期"
)
_UPDATED = re.compile(r"(?i)updated|modified|更新|修改")
_CREDIT = re.compile(
    r"(?i)(?:^|[\s|｜【\[])(?:(?:发[布表稿]|發[布佈表]|更新|添加|录入)(?:时间|時間|日期|者|人)"
    r"|(?:信息|文章|稿件)?[来來]源|作者|编辑"
    r"|(?:浏览|点击|阅读|访问)\w{0,2}|字[号体]|source|author) ?[:：]"
    r"|^(?:by|posted|published|(?:last )?updated|written)\b"
)
_EVENT = re.compile(
    r"(?i)deadline|\b(?:due|until|before|after|must|will|shall|expires?|clos(?:es?|ing)|ends?"
    r"|opens?|opening|starts?|effective|valid|joined|registered|today is)\b|截止|截至|今天是|注册"
)
_OWN_LABEL = re.compile(
    r"(?i)(?:publi\w+|post\w*|updated?|modified|edited|created|written|added|reviewed|released?"
    r"|(?:^|[^\w ]|\bby\b.*) ?(?:date|time|on))(?: (?:on|at|date))?\W*$"
    r"|(?:[发發][布佈表稿文帖]|成文|更新|修改|添加|录入|创建|生成|公开|上传|信息|文章|印发|^|\W)"
    r"(?:时间|時間|日期|于|於)\W*$|(?:更新|来源|作者)\W*$"
)
"""Matches the end of the words before a date, if they call it the date of the page itself."""
_LABEL_END = re.compile(r"(?i)(?:[:：]|\b(?:on|by|from|to|of)|[于於自至到]) ?$")
_RUNS_ON = re.compile(r"日?[前起止至到—~～]|日[^\W\d星周上下来作发浏点阅]")
_SCRIPT_TIME = re.compile(
    r"""var (?:ct|(?:oriC|c)reate_?[Tt]ime|publish_?[Tt]ime) ?= ?["']?([\d-]{10})(?!\d)"""
)
_BYLINE_LENGTH = 120
_BARE_LETTERS = 12
_DATED_ROWS = 4
_MAX_AUTHORS = 20


def find_author(head: Head, nearby: Sequence[str]) -> str:
    """Returns the declared authors joined by "; ", or else the one named in the `nearby` lines."""
    for names in (head.values("author"), *(list(head.meta(name)) for name in _AUTHOR_METAS)):
        names = [re.sub(r"(?i)^by ", "", name) for name in names if "://" not in name]
        if names:
            return "; ".join(list(dict.fromkeys(names))[:_MAX_AUTHORS])
    for line in nearby:
        start = line[:_BYLINE_LENGTH]
        if _BYLINE_HINT.search(start) and (match := _BYLINE.search(start)):
            return match[1] or match[2]
    return ""


def find_published(
    url: str, source: str, head: Head, nearby: Sequence[str], latest: date
) -> date | None:
    """Returns the date of publication, from the surest source that has one up to `latest`.

    A date in a sentence is what the page is about, so of the `nearby` lines only those with a
    labelled or bare date count. `source` is searched for the date in a WeChat article's script.
    """
    days = _candidate_days(url, source, head, nearby)
    return next((day for day in days if day and day <= latest), None)


def is_byline(text: str) -> bool:
    """Tells whether a line only credits or dates the page, and says nothing of its own."""
    if len(text) > _BYLINE_LENGTH or _is_sentence(text):
        return False
    is_credit = _CREDIT.search(text) is not None
    if len(rest := without_date(text)) == 1:
        return is_credit
    is_bare = sum(map(str.isalpha, "".join(rest))) <= _BARE_LETTERS
    return (is_credit or is_bare) and is_dateline(text)


def is_dateline(text: str) -> bool:
    """Tells whether a line has a date that may be the page's own.

    A date under any other label, or within a clause, is that of a deadline or some other event.
    """
    if len(text) > _BYLINE_LENGTH or len(rest := without_date(text)) == 1 or _is_sentence(text):
        return False
    before, after = rest
    if _PUBLISHED.search(before):
        return True
    if _EVENT.search(text) or _RUNS_ON.match(after):
        return False
    return not _LABEL_END.search(before) or _OWN_LABEL.search(before) is not None


def _candidate_days(
    url: str, source: str, head: Head, nearby: Sequence[str]
) -> Iterator[date | None]:
    declared = chain(
        head.values("datePublished"),
        head.meta(*_DATE_METAS),
        *(head.values("datePublished", thing) for thing in head.linked_data),
        head.values("dateCreated"),
    )
    yield from map(date_in, declared)
    short = [line for line in nearby if len(line) <= _BYLINE_LENGTH and has_year(line)]
    yield from (date_in(line[at.end() :]) for line in short if (at := _PUBLISHED.search(line)))
    yield from map(date_in, head.meta(*filter(_OTHER_DATE_META.search, head.metas)))
    marked = date_in(head.times[0]) if head.times else None
    if marked in map(date_in, short):
        yield marked
    bare = [line for line in short if is_dateline(line)]
    # Several bare dates in a row are those of a list's items or a table's rows.
    if len(set(map(date_in, bare))) < _DATED_ROWS:
        yield from (date_in(line) for line in bare if not _UPDATED.search(without_date(line)[0]))
    yield marked
    if match := _SCRIPT_TIME.search(source):
        yield date_of_timestamp(int(match[1])) if match[1].isdecimal() else date_in(match[1])
    yield date_in_url(url)


def _is_sentence(line: str) -> bool:
    return line.endswith(("。", "！", "；")) or (line.endswith(".") and not line.endswith("m."))
