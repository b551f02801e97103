"""Which pages are copies of each other, and which of a group is the original."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from jujiao.core.pages import Page
from jujiao.core.urls import site_of
from jujiao.corpus.credits import without_credits
from jujiao.corpus.edits import Edit, Span, Text, edits
from jujiao.corpus.facts import FACT_TOKENS, changes_name, changes_number
from jujiao.corpus.fingerprints import Fingerprint, fingerprint
from jujiao.corpus.titles import TITLE_LENGTH, titles_agree

MIN_RESEMBLANCE = 0.3
COMPARED_LENGTH = 200_000
"""Texts are aligned up to this many characters. Longer ones must also resemble as a whole."""
LONG_RESEMBLANCE = 0.8
SHORT_TOKENS = 25
"""A shorter text has only exact copies."""
MIN_SHARE_OF_EACH = 0.55
MIN_SHARE_OF_ONE = 0.8
"""A reprint adds or cuts; where both pages have much of their own, they are two texts."""
NUMBER_WEIGHT = 8
NAME_WEIGHT = 3
"""A changed number or name makes two texts distinct, unless it is one of this many swaps."""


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

    if a.url > b.url:  # Alignment has a direction, and the answer must not.
        a, b = b, a
    ours, theirs = (Text.of(without_credits(page.text[:COMPARED_LENGTH])) for page in (a, b))
    apart = _are_apart(a, b)
    if not titles_agree(a.title, b.title, ours, apart=apart):
        return False
    if a.text == b.text:
        return bool(a.text.strip())
    if min(len(ours), len(theirs)) < SHORT_TOKENS:
        return Text.of(a.text[:COMPARED_LENGTH]).tokens == Text.of(b.text[:COMPARED_LENGTH]).tokens

    lesser, greater = sorted((ours.share_in(theirs), theirs.share_in(ours)))
    if lesser < MIN_SHARE_OF_EACH or greater < MIN_SHARE_OF_ONE:
        return False
    swaps = [edit for edit in edits(ours, theirs) if all(edit) and not _is_template(edit, apart)]
    return not (_swaps_facts(swaps) or _swaps_subject(swaps, a.title, b.title))


def _are_apart(a: Page, b: Page) -> bool:
    """Whether the pages may well have different templates. Imported files have no site."""
    return not site_of(a.url) or site_of(a.url) != site_of(b.url)


def _is_template(edit: Edit, apart: bool) -> bool:
    """Whether the edit is in whole lines before or after all that the texts share."""
    return apart and (all(map(_opens, edit)) or all(map(_closes, edit)))


def _opens(span: Span) -> bool:
    return span.places.start == 0 and "\n" in span.text.signs[span.places.stop]


def _closes(span: Span) -> bool:
    return span.places.stop == len(span.text) and "\n" in span.text.signs[span.places.start]


def _swaps_facts(swaps: Sequence[Edit]) -> bool:
    """Whether facts are a fair part of what differs. Among many slips, one may look like a fact."""
    weight = 0
    for ours, theirs in swaps:
        if max(len(ours), len(theirs)) <= FACT_TOKENS:
            weight += (
                NUMBER_WEIGHT
                if changes_number(ours, theirs)
                else NAME_WEIGHT * changes_name(ours, theirs)
            )
    return weight > len(swaps)


def _swaps_subject(swaps: Sequence[Edit], our_title: str, their_title: str) -> bool:
    """Whether the texts differ just as the titles do, as those of `sin` and `cos` would."""
    a, b = (set(Text.of(title[:TITLE_LENGTH]).tokens) for title in (our_title, their_title))
    our_own, their_own = a - b, b - a
    return any(
        our_own.issuperset(ours.tokens) and their_own.issuperset(theirs.tokens)
        for ours, theirs in swaps
    )


def choose_original(members: Sequence[Member]) -> Member:
    """The member that most others declare canonical, then the earliest, then the most important.

    Pointing at itself earns a page nothing, since publishing systems do that for reprints too.
    """
    votes = Counter(member.canonical_id for member in members if member.canonical_id != member.id)
    return min(
        members,
        key=lambda member: (
            -votes[member.id],
            member.published or date.max,
            -member.importance,
            member.stored,
            member.id,
        ),
    )
