"""Who wrote an HTML page, and when: as it declares, or else as its byline says."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import chain

from jujiao.extract.dates import date_in, has_year
from jujiao.extract.html.head import Head

_AUTHOR_METAS = ("citation_author", "author", "article:author", "dc.creator", "byl")
_DATE_METAS = (
    "article:published_time citation_publication_date citation_date datepublished pubdate "
    "publishdate publish_date publish-date dc.date.issued dcterms.issued dc.date date "
    "og:published_time og:release_date firstpublishedtime".split()
)
_NAME = r"[A-Z][\w.'’-]*(?: (?:and |de |van |von )?(?!On\b|Published|Updated)[A-Z][\w.'’-]*){1,5}"
_BYLINE = re.compile(
    rf"(?:^(?:(?:Written|Posted) )?[Bb][Yy]:? |\bAuthors?: ?)({_NAME})"
    r"|(?:(?:作者|撰稿人?|撰文) ?[:：] ?|^文 ?[/／|｜丨] ?|记者[ :：]|記者[ :：])"
    r"(?!来源|來源|[发發]布|时间|日期)([^\W\d]{2,12}?)(?=来源|[发發]布|时间|日期|[\W\d]|$)"
)
_BYLINE_HINT = re.compile("B[Yy]|b[Yy]|Author|者|撰|文")
"""Every byline has one of these, and they are much quicker to look for."""
_PUBLISHED = re.compile(r"(?i)published|posted|[发發][布佈表](?:时间|時間|日期|于|於)?|成文日期")
_NOT_PUBLISHED = re.compile(r"(?i)updated|modified|deadline|更新|修改|截止|今天是")
_BYLINE_LENGTH = 120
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


def find_published(head: Head, nearby: Sequence[str], latest: date) -> date | None:
    """Returns the declared date of publication, or else the one in the `nearby` lines.

    A date in a sentence is what the page is about, so only labelled or bare dates count.
    """
    short = [line for line in nearby if len(line) <= _BYLINE_LENGTH and has_year(line)]
    labelled = (line[label.end() :] for line in short if (label := _PUBLISHED.search(line)))
    bare = (line for line in short if _is_date_line(line))
    declared = chain(head.values("datePublished"), head.meta(*_DATE_METAS))
    candidates = chain(declared, labelled, bare, head.times[:1])
    return next((found for text in candidates if (found := date_in(text, latest))), None)


def _is_date_line(line: str) -> bool:
    is_sentence = line.endswith(("。", "！", "；")) or (
        line.endswith(".") and not line.endswith("m.")
    )
    return not is_sentence and not _NOT_PUBLISHED.search(line)
