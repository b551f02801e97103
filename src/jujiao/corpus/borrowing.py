"""The title and the date that a page borrows from the lists and notices that link to it."""

import re
from collections.abc import Container, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple
from urllib.parse import unquote

from jujiao.core.pages import Page, Referral
from jujiao.core.urls import host_of, site_of
from jujiao.corpus.anchors import descriptive_text
from jujiao.corpus.site_titles import title_key, without_shared_ends
from jujiao.text.file_titles import FILE_SUFFIXES, file_title

_IN_THE_FOOTER = 4
"""A file that so many pages link to outside their text is the site's, and no one notice's."""
_ON_EVERY_PAGE = 40
"""So is one that so many link to anywhere, since not every footer is marked as one."""
_OPENING_LINES = 5
_HEADLINE_LENGTH = 200
_CUT_SHORT = re.compile(r" ?(?:\.{3,}|…+)$")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
# The letterhead of an official paper, and the first row of a table.
_NO_TITLE = re.compile(r"\w+(?:政府|办公[室厅]|委员会|[局厅部委会院])文件|序号\b.*")
_ATTACHED = re.compile(r"\W?(?:附件|attachment\b|annex\b)", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:附[件表录]|(?:attachment|annex|appendix) )\w{1,3}", re.IGNORECASE)
_FILE_NAME = re.compile(rf"\.(?:{FILE_SUFFIXES})$", re.IGNORECASE)
_SPREADSHEETS = ("xls", "xlsx", "ods")


class Borrowed(NamedTuple):
    """What a page is shown with."""

    title: str
    published: date | None
    notices: Sequence[Referral] = ()
    """For a file, the articles that have it attached. The first is the one that it belongs to."""


def borrow(page: Page, referrals: Sequence[Referral], shared: Container[int]) -> Borrowed:
    """Returns a page's title, date and notices, whatever the order of the referrals.

    `shared` has the keys of the titles and ends of titles that its site's pages share.
    """
    site = site_of(page.url)
    ordered = sorted(referrals, key=_precedence)
    items = [r for r in ordered if r.source.kind == "list" or r.mention.day]
    listed = min((r.mention.day for r in items if r.mention.day), default=None)
    is_shared = title_key(site, page.title) in shared
    if page.filetype != "html":
        notices = _notices(page, ordered)
        title = _file_title(page, notices, items, is_shared)
        published = next((r.source.published for r in notices if r.source.published), None)
        current = [r for r in notices if r.is_current]
        return Borrowed(title, published or page.published or listed, current)
    title = page.title
    if page.headline != title:
        title = without_shared_ends(site, title, shared)
    if page.kind == "article" and (is_shared or not title):
        title = _headline(replace(page, title=title), items) or title
    return Borrowed(title, None if page.kind == "list" else page.published or listed)


def _precedence(referral: Referral) -> tuple[object, ...]:
    """A link that is still there comes first, and then that of the first article to have it."""
    source, mention = referral.source, referral.mention
    is_cut = _CUT_SHORT.search(mention.name) is not None
    published = source.published or date.max
    return not referral.is_current, not mention.in_content, is_cut, published, source.url


def _notices(file: Page, referrals: Sequence[Referral]) -> list[Referral]:
    if len(referrals) >= _ON_EVERY_PAGE:
        return []
    is_in_footer = sum(not r.mention.in_content for r in referrals) >= _IN_THE_FOOTER
    return [
        r
        for r in referrals
        if r.source.kind == "article"
        and (r.mention.in_content or not is_in_footer)
        and may_be_attached(r.source.url, file.url, r.mention.name)
    ]


def may_be_attached(article: str, file: str, label: str) -> bool:
    """Tells by the URLs and the link's label whether a file is an article's own, and not cited.

    Its host must be the article's or a sibling, as files.example.org is of www.example.org, or
    the label must call it an attachment.
    """
    return _domain(host_of(article)) == _domain(host_of(file)) or bool(_ATTACHED.match(label))


def _domain(host: str) -> str:
    found = re.search(r"[^.]+\.(?:(?:com?|org|net|gov|edu|ac)\.)?[a-z]+$", host)
    return found[0] if found else host


def _file_title(
    file: Page, notices: Sequence[Referral], items: Sequence[Referral], is_shared: bool
) -> str:
    is_sheet_name = file.filetype in _SPREADSHEETS and file.text.startswith(f"{file.title}\n")
    says_little = not file_title(file.title) or _NO_TITLE.fullmatch(file.title)
    is_file_name = _FILE_NAME.search(file.title) or f"/{file.title}" in unquote(file.url)
    if not (says_little or is_file_name or is_sheet_name or is_shared):
        return file.title
    names = (file_title(referral.mention.name) for referral in (*notices, *items))
    if name := next(filter(descriptive_text, names), ""):
        return name
    if says_little and notices and notices[0].source.title:
        # Its number, if it has one, tells it from the notice's other files.
        numbers = filter(_NUMBERED.fullmatch, (notices[0].mention.name, file.title))
        return notices[0].source.title + next((f" ({number})" for number in numbers), "")
    return file.title


def _headline(page: Page, items: Sequence[Referral]) -> str:
    """Returns what a page with a shared title is really called, or else an empty string."""
    is_heading = bool(page.title) and page.headline == page.title
    own = "" if is_heading else page.headline
    # A page's own heading gives way only to a dated headline. An index calls it many things.
    named = [r.mention for r in items if r.mention.day or not is_heading]
    names = [m.name for m in sorted(named, key=lambda m: not m.day) if descriptive_text(m.name)]
    opening = page.text[: _OPENING_LINES * _HEADLINE_LENGTH].splitlines()[:_OPENING_LINES]
    for name in names:
        stem = _letters(name)
        if stem in _letters(page.title):
            return ""
        if stem in _letters(own):
            return own
        if _CUT_SHORT.search(name):
            whole = (line for line in opening if _letters(line).startswith(stem))
            if line := next((line for line in whole if len(line) <= _HEADLINE_LENGTH), ""):
                return line
    whole_names = [name for name in names if not _CUT_SHORT.search(name)]
    return next(filter(None, (*whole_names, own, *names)), "")


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).lower()
