"""Which pages are copies of each other, and which of a group is the original."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import zip_longest

from jujiao.core.pages import Field, Page
from jujiao.core.urls import key_of, site_of
from jujiao.corpus.changes import lasting_fields, without_counters
from jujiao.corpus.credits import credits_of, dates_differ, without_credits
from jujiao.corpus.edits import THOUSANDS_COMMA, ComparedText, Comparison, Edit
from jujiao.corpus.facts import SWAPPED_TOKENS, facts_differ
from jujiao.corpus.fingerprints import Fingerprint
from jujiao.corpus.titles import TITLE_LENGTH, titles_agree
from jujiao.text.folding import HAN, fold

BAND_SIZE = 16
"""Pages from one template crowd a band. Its first few are enough to find a group, and bounding it
keeps the work for a page flat however many there are."""
_MOST_COMPARED = 4
_MOST_LOADED = 64
"""The pages of a group whose language is looked at: more than a site has translations."""
MIN_RESEMBLANCE = 0.3
COMPARED_LENGTH = 1_000_000
"""A longer text has only exact copies, since aligning takes about a second for this many."""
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

_DIGITS = re.compile(r"\d+(?:\.\d+)?")
_SAID = re.compile(
    rf"[{HAN}]|[^\W{HAN}]+|[-−.](?=\d)|[^\w\s,.:;!?'\"()\[\]\-‐–—‘’“”、。《》「」『』【】·•|]"
)
"""Words, Han characters, and the signs that are more than punctuation, as in -5, 3% or C++."""
_LANGUAGE_FOLDER = re.compile(
    r"/([a-z]{2}[-_](?:[A-Z]{2}|Han[st])"
    r"|(?:ar|de|en|es|fr|ja|ko|nl|pt|ru|zh)(?:[-_][a-z]{2,4})?)/"
)
"""Such as /zh-TW/ or /en/. Two letters alone count only for the commonest languages."""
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


class Bands:
    """The first few pages under each look-up key, among which a page's copies are sought."""

    def __init__(self, stored: Iterable[tuple[int, int]] = ()) -> None:
        """`stored` are pairs of a key and a page's id."""
        self._ids: defaultdict[int, list[int]] = defaultdict(list)
        self.added: list[tuple[int, int]] = []
        for key, id in stored:
            self._ids[key].append(id)

    def near(self, keys: Iterable[int]) -> set[int]:
        """Return the pages under any of these keys."""
        return {id for key in keys for id in self._ids.get(key, ())}

    def add(self, id: int, keys: Iterable[int]) -> None:
        for key in keys:
            if id not in (ids := self._ids[key]) and len(ids) < BAND_SIZE:
                ids.append(id)
                self.added.append((key, id))


def likeliest(
    ours: Fingerprint, near: Mapping[int, Fingerprint], named: int | None = None
) -> list[int]:
    """Return the few `near` pages that are worth comparing in full, the most alike first.

    `named` is the page that ours declares canonical, which need not look alike.
    """
    likely = [
        (ours.resemblance(theirs), id)
        for id, theirs in near.items()
        if id == named or may_match(ours, theirs)
    ]
    return [id for _, id in sorted(likely, reverse=True)[:_MOST_COMPARED]]


def group_for(page: Page, likely: Iterable[tuple[int, Page]]) -> int | None:
    """Return the group that a page joins, given the likeliest pages and the group of each.

    A reprint elsewhere must not bridge two pages of one site, so it joins no group in which its
    own site has another text.
    """
    likely = list(likely)
    group = next((group for group, other in likely if is_copy(page, other)), None)
    neighbours = (other for its, other in likely if its == group and not _are_apart(page, other))
    return group if all(is_copy(page, other) for other in neighbours) else None


def may_match(a: Fingerprint, b: Fingerprint) -> bool:
    """Whether two pages are alike enough to be worth loading for `is_copy`."""
    return a.resemblance(b) >= MIN_RESEMBLANCE


def is_copy(a: Page, b: Page) -> bool:
    """Whether two pages hold one text. When in doubt they do not, since a copy is not shown.

    One site has no reason to edit its own text, so there any difference counts. Another site's
    reprint may differ in its template, credits, script and wording, but not in its facts.
    """
    if (a.url, a.text) > (b.url, b.text):  # Alignment has a direction, and the answer must not.
        a, b = b, a
    apart, same = _are_apart(a, b), _say_the_same(a.text, b.text)
    if not apart and (not same or _records_differ(a, b)):
        return False
    if same and a.title == b.title:
        return True
    if not same and max(len(a.text), len(b.text)) > COMPARED_LENGTH:
        return False
    ours = ComparedText.of(without_credits(a.text[:COMPARED_LENGTH]))
    theirs = ours if same else ComparedText.of(without_credits(b.text))
    tokens = min(len(ours), len(theirs))
    may_be_retitled = apart and tokens >= TELLING_TOKENS
    declared = _declares(a, b) or _declares(b, a)
    if not (declared or titles_agree(a.title, b.title, ours, apart=may_be_retitled)):
        return False
    return same or (tokens >= SHORT_TOKENS and _is_reprint(a, b, ours, theirs))


def _is_reprint(a: Page, b: Page, ours: ComparedText, theirs: ComparedText) -> bool:
    """Whether the texts differ only as a reprint and its source do.

    Overlap alone can't tell: two notices from one template overlap more than those. So the places
    where they differ are read for changed facts.
    """
    comparison = Comparison(ours, theirs)
    lesser, greater = comparison.shares()
    if lesser < MIN_SHARE_OF_EACH or greater < MIN_SHARE_OF_ONE or dates_differ(a.text, b.text):
        return False
    edits = list(comparison.edits())
    in_body = [edit for edit in edits if not _is_template(edit)]
    credited = len(in_body) < len(edits) or credits_of(a.text) != credits_of(b.text)
    return not (
        facts_differ(in_body, credited=credited) or _differ_as_titles_do(in_body, a.title, b.title)
    )


def _say_the_same(ours: str, theirs: str) -> bool:
    """Whether the texts differ in no more than script, spacing, punctuation and a view count."""
    if ours == theirs:
        return bool(ours.strip())
    a, b = (THOUSANDS_COMMA.sub("", fold(text)) for text in (ours, theirs))
    # Counters take long to find, so the texts must first agree but for their figures.
    return _same_words(_DIGITS.sub("0", a), _DIGITS.sub("0", b)) and _same_words(
        without_counters(a), without_counters(b)
    )


def _same_words(ours: str, theirs: str) -> bool:
    pairs = zip_longest(_SAID.finditer(ours), _SAID.finditer(theirs))
    return all(a and b and a[0] == b[0] for a, b in pairs)


def _records_differ(a: Page, b: Page) -> bool:
    """Whether the pages give different values for their date, their author or a record field."""
    ours, theirs = _record_of(a), _record_of(b)
    return any(ours[name] != theirs[name] for name in ours.keys() & theirs.keys())


def _record_of(page: Page) -> dict[str, set[str]]:
    record = defaultdict(set)
    byline = Field("published", str(page.published or "")), Field("author", page.author)
    for field in (*byline, *lasting_fields(page)):
        if field.value:
            record[field.name].add(fold(field.value))
    return record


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
    if all(0 < len(span) <= SWAPPED_TOKENS for span in edit):
        return False  # "Approved" for "Rejected" is a fact, though it has a line to itself.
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


def is_mislabelled(page: Page) -> bool:
    """Whether the page's markup, or else its URL, names another language than its text has.

    That is how a site offers a page that it has not translated.
    """
    folder = _LANGUAGE_FOLDER.search(page.url)
    declared = page.declared_language.strip() or (folder[1] if folder else "")
    return bool(declared and page.language) and declared[:2].lower() != page.language[:2].lower()


def choose_original(members: Sequence[Member], load: Callable[[int], Page]) -> Member:
    """Return the member that stands for a group of copies. `load` gives a page by its id.

    It is the one that the others declare canonical, then the earliest, then one that is not
    mislabelled, then the most important. Pointing at itself earns a page nothing, since publishing
    systems do that for reprints too.
    """
    ids = {member.id for member in members}
    pointing = {m.id: m.canonical_id for m in members if m.id != m.canonical_id in ids}
    votes = Counter(pointing.values())
    declared = [member for member in members if votes[member.id]]
    final = [member for member in declared if member.id not in pointing]

    def claim(member: Member) -> tuple[int, date]:
        return -votes[member.id], member.published or date.max

    candidates = final or declared or members
    best = min(map(claim, candidates))
    tied = [member for member in candidates if claim(member) == best]
    tied.sort(key=lambda member: (-member.importance, member.stored, member.id))
    if len(tied) == 1:
        return tied[0]
    return next((m for m in tied[:_MOST_LOADED] if not is_mislabelled(load(m.id))), tied[0])
