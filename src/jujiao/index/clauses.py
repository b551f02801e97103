"""What an engine is asked. Every engine must match the same pages for the same clause."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Slot(StrEnum):
    """The fields of the index. Those that decide what matches never depend on a dictionary."""

    UNITS = "units"
    """Every Han character and every other word, in order: for phrases."""
    GRAMS = "grams"
    """Every two adjacent Han characters, and every other word's stem: for plain words."""
    SCOPED = "scoped"
    """Units of the title, URL and record fields, each after its field's name."""
    TAGS = "tags"
    """Facts to filter by, such as `lang:zh`."""
    WORDS = "words"
    """The content's segmented words and stems, without stop words: for ranking."""
    TITLE = "title"
    LEAD = "lead"
    """The first words of the main text."""
    ASIDE = "aside"
    ANCHORS = "anchors"
    NAMES = "names"
    """What the page is called, whole: its title's first part and its file name."""
    HINTS = "hints"
    """Its title and key terms, whole: for suggestions."""


POSITIONAL = frozenset({Slot.UNITS, Slot.SCOPED})
"""The slots in which a `Row` can be sought."""
WHOLE = frozenset({Slot.TAGS, Slot.NAMES, Slot.HINTS})
"""The slots whose values are one token each. The others' values are tokens joined by spaces."""


@dataclass(frozen=True, slots=True)
class Term:
    slot: Slot
    token: str


@dataclass(frozen=True, slots=True)
class Row:
    """Two or more tokens, one right after another."""

    slot: Slot
    tokens: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Near:
    """Two different units, in either order, with at most `gap` others between them.

    Engines disagree on what a longer loose row means, and Tantivy's can take all memory.
    """

    first: str
    second: str
    gap: int


@dataclass(frozen=True, slots=True)
class Published:
    """Pages dated from `first` to `last` inclusive, both as `date.toordinal` gives them."""

    first: int
    last: int


@dataclass(frozen=True, slots=True)
class Ids:
    ids: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Every:
    """Pages that match all of `clauses` and none of `without`."""

    clauses: tuple["Clause", ...]
    without: tuple["Clause", ...] = ()


@dataclass(frozen=True, slots=True)
class Some:
    """Pages that match any of `clauses`."""

    clauses: tuple["Clause", ...]


Clause = Term | Row | Near | Published | Ids | Every | Some

EVERYTHING = Every(())
NOTHING = Some(())
HIDDEN = Term(Slot.TAGS, "is:hidden")
RESTRICTED = Term(Slot.TAGS, "is:restricted")
GROUPED = Term(Slot.TAGS, "is:grouped")
"""Pages that have copies or are copies."""


@dataclass(frozen=True, slots=True)
class Signal:
    """Adds `boost` times its BM25 score to the pages that have it, and filters nothing."""

    clause: Term | Row
    boost: float
    name: str
    """The part of the score's explanation that it belongs to."""


def row(slot: Slot, tokens: Iterable[str]) -> Term | Row:
    """One or more tokens in order."""
    first, *rest = tokens
    return Row(slot, (first, *rest)) if rest else Term(slot, first)


def every(clauses: Iterable[Clause], without: Iterable[Clause] = ()) -> Clause:
    """`Every`, flattened and without repeats, so that an engine can order its parts by cost."""
    wanted: dict[Clause, None] = {}
    unwanted = dict.fromkeys(without)
    for clause in clauses:
        if isinstance(clause, Every):
            wanted |= dict.fromkeys(clause.clauses)
            unwanted |= dict.fromkeys(clause.without)
        else:
            wanted[clause] = None
    if len(wanted) == 1 and not unwanted:
        return next(iter(wanted))
    return Every(tuple(wanted), tuple(unwanted))


def some(clauses: Iterable[Clause]) -> Clause:
    """`Some`, flattened and without repeats."""
    parts = (clause.clauses if isinstance(clause, Some) else [clause] for clause in clauses)
    choices = tuple(dict.fromkeys(choice for part in parts for choice in part))
    return choices[0] if len(choices) == 1 else Some(choices)
