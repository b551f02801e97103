"""Which pages are copies of each other, and which of a group is the original."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from jujiao.core.pages import Page
from jujiao.core.urls import key_of, site_of
from jujiao.corpus.credits import without_credits
from jujiao.corpus.edits import ComparedText, Comparison, Edit
from jujiao.corpus.facts import facts_differ
from jujiao.corpus.fingerprints import Fingerprint, fingerprint
from jujiao.corpus.titles import TITLE_LENGTH, titles_agree
from jujiao.text.folding import fold

BAND_SIZE = 16
"""Pages from one template crowd a band. Its first few are enough to find a group, and bounding it
keeps the work for a page flat however many there are."""
_MOST_COMPARED = 4
MIN_RESEMBLANCE = 0.3
COMPARED_LENGTH = 200_000
"""Texts are aligned up to this many characters. Longer ones must also resemble as a whole."""
LONG_RESEMBLANCE = 0.8
SHORT_TOKENS = 25
"""A shorter text has only exact copies."""
TELLING_TOKENS = 35
"""A shorter text says too little to vouch for a changed title."""
MIN_SHARE_OF_EACH = 0.5
MIN_SHARE_OF_ONE = 0.8
"""A reprint adds or cuts; where both pages have much of their own, they are two texts."""
TEMPLATE_TOKENS = 12
TEMPLATE_SHARE = 0.1
"""Lines at an edge may be a site's own if they are within this count or this share of tokens."""

_HOME_PAGE = re.compile(r"https?://[^/]*(?:/[a-z]{2}(?:-\w+)?)?/?(?:(?:index|default)\.\w+)?")


@dataclass(frozen=True, slots=True)
class Member:
    """A page in a group of copies."""

    id: int
    canonical_id: int | None = None
    """The id of the URL that it declares canonical."""
    published: date | None = None
    importance: float = 0.0
    stored: float = 0.0
    """Anything that grows as pages are first stored, such as the time."""


def likeliest(
    ours: Fingerprint, near: Mapping[int, Fingerprint], named: int | None = None
) -> list[int]:
    """The few pages to compare in full, of those that share a band or are `named` as canonical."""
    likely = [
        (ours.resemblance(theirs), id)
        for id, theirs in near.items()
        if id == named or may_match(ours, theirs)
    ]
    return [id for _, id in sorted(likely, reverse=True)[:_MOST_COMPARED]]


def may_match(a: Fingerprint, b: Fingerprint) -> bool:
    """Whether two pages are alike enough to be worth loading for `is_copy`."""
    return a.resemblance(b) >= MIN_RESEMBLANCE


def is_copy(a: Page, b: Page) -> bool:
    """Whether the pages hold one text, give or take a template, credits, script and small edits.

    Overlap alone can't tell: two notices from one template overlap more than a reprint and its
    original do. So the places where they differ are read for changed facts.
    """
    if a.text != b.text and max(len(a.text), len(b.text)) > COMPARED_LENGTH:
        prints = fingerprint(a), fingerprint(b)
        if not (prints[0] and prints[1] and prints[0].resemblance(prints[1]) >= LONG_RESEMBLANCE):
            return False

    if (a.url, a.text) > (b.url, b.text):  # Alignment has a direction, and the answer must not.
        a, b = b, a
    texts = a.text[:COMPARED_LENGTH], b.text[:COMPARED_LENGTH]
    ours, theirs = (ComparedText.of(without_credits(text)) for text in texts)
    tokens = min(len(ours), len(theirs))
    apart = _are_apart(a, b) and tokens >= TELLING_TOKENS
    if not (
        _declares(a, b) or _declares(b, a) or titles_agree(a.title, b.title, ours, apart=apart)
    ):
        return False
    if a.text == b.text or tokens < SHORT_TOKENS:
        return _plain(texts[0]) == _plain(texts[1]) != ""

    comparison = Comparison(ours, theirs)
    lesser, greater = comparison.shares()
    if lesser < MIN_SHARE_OF_EACH or greater < MIN_SHARE_OF_ONE:
        return False
    edits = [edit for edit in comparison.edits() if not (apart and _is_template(edit))]
    return not (facts_differ(edits) or _differ_as_titles_do(edits, a.title, b.title))


def _plain(text: str) -> str:
    return "".join(fold(text).split())


def _declares(page: Page, original: Page) -> bool:
    """Whether a page calls the other its canonical. Many sites say that of their home page."""
    if not page.canonical or _HOME_PAGE.fullmatch(original.url):
        return False
    return key_of(page.canonical) == key_of(original.url) != key_of(page.url)


def _are_apart(a: Page, b: Page) -> bool:
    """Whether the pages may well have different templates. Imported files have no site."""
    return not site_of(a.url) or site_of(a.url) != site_of(b.url)


def _is_template(edit: Edit) -> bool:
    """Whether either page has a few lines of its own here, before or after all that is shared."""
    for span in edit:
        start, stop, signs = span.places.start, span.places.stop, span.text.signs
        opens = start == 0 and "\n" in signs[stop]
        closes = stop == len(span.text) and "\n" in signs[start]
        if (opens or closes) and len(span) <= max(TEMPLATE_TOKENS, TEMPLATE_SHARE * len(span.text)):
            return True
    return False


def _differ_as_titles_do(edits: Sequence[Edit], our_title: str, their_title: str) -> bool:
    """Whether one text has its title's own word where the other has its own: `sin` and `cos`."""
    a, b = (set(ComparedText.of(title[:TITLE_LENGTH]).tokens) for title in (our_title, their_title))
    our_own, their_own = a - b, b - a
    return any(
        our_own.issuperset(ours.tokens) and their_own.issuperset(theirs.tokens)
        for ours, theirs in edits
        if ours and theirs
    )


def choose_original(members: Sequence[Member]) -> Member:
    """The member that the others declare canonical, then the earliest, then the most important.

    Pointing at itself earns a page nothing, since publishing systems do that for reprints too.
    """
    ids = {member.id for member in members}
    pointing = {m.id: m.canonical_id for m in members if m.id != m.canonical_id in ids}
    votes = Counter(pointing.values())
    declared = [member for member in members if votes[member.id]]
    final = [member for member in declared if member.id not in pointing]
    return min(
        final or declared or members,
        key=lambda m: (-votes[m.id], m.published or date.max, -m.importance, m.stored, m.id),
    )
