"""Which pages are copies of each other, and which of a group is the original."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from jujiao.core.pages import Page
from jujiao.corpus.fingerprints import Fingerprint, fingerprint, skeleton

MIN_RESEMBLANCE = 0.35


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
    ours, theirs = fingerprint(a), fingerprint(b)
    if ours is None or theirs is None:
        return False
    return ours.resemblance(theirs) >= 0.8 and skeleton(a.title) == skeleton(b.title)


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
