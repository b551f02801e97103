"""The order of hits: full matches, then partial ones, each group of duplicates once.

A page in another language that is near in meaning can have none of the words, and so stands among
the full matches by its score.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from jujiao.index.base import Matches, Scored, Snapshot, matching_ids
from jujiao.index.clauses import HIDDEN, LIST, Clause, Ids, Signal, all_of, any_of
from jujiao.search.meaning.mixing import Mixer
from jujiao.search.planner import QueryPlan
from jujiao.search.signals import COARSE

ENOUGH_FULL_HITS = 10
"""Partial hits follow only when the query's words have fewer full ones than this."""
_RESCORED = 100
"""So many of the best pages get the costly signals too. It is fixed, so that paging is stable."""
_LIST_WORTH = 0.25
"""What multiplies the score of a list that the query doesn't name.

Repeats at most double a word's BM25 score, and a list's opening and links add less again. So
this puts a list of many matching headlines below an article that has the word once.
"""


@dataclass(frozen=True, slots=True)
class Ranked:
    """One hit: the page that stands for a group of copies, with its score."""

    id: int
    group: int
    score: float
    partial: bool
    pinned: bool = False


@dataclass(frozen=True, slots=True)
class Ranking:
    """The first hits of a query, with the counts of all its hits and of the hidden ones."""

    match: Clause
    """The pages that count."""
    total: int
    hidden: int
    best: list[Ranked]


class Ranker:
    """Ranks the pages of one snapshot for one plan."""

    def __init__(
        self, snapshot: Snapshot, plan: QueryPlan, mixer: Mixer | None, by_date: bool, hidden: bool
    ) -> None:
        self._mixer = mixer
        self._gains: dict[int, float] = {}
        self._snapshot = snapshot
        self._plan = plan
        self._by_date = by_date
        self._has_hidden = snapshot.frequencies(HIDDEN.field, [HIDDEN.token]) != [0]
        self._has_lists = snapshot.frequencies(LIST.field, [LIST.token]) != [0]
        self._hides = self._has_hidden and not hidden
        self._coarse = [signal for signal in plan.signals if signal.name in COARSE]

    def rank(self, depth: int) -> Ranking:
        """Return the first `depth` hits, and the counts."""
        plan, mixer = self._plan, self._mixer
        found = self._count(plan.full) if mixer and mixer.foreign else None
        foreign = mixer.foreign if mixer and found and not self._by_date else set()
        first = _with_ids(plan.full, foreign)
        total, best = self._rank_matches(first, max(depth, ENOUGH_FULL_HITS), partial=False)
        best = [replace(hit, partial=True) if hit.id in foreign else hit for hit in best]
        is_loose = plan.loose != plan.full and self._has_few_full_hits(found or total)
        match = _with_ids(plan.loose if is_loose else plan.full, mixer.added if mixer else ())
        if match != first and len(best) >= depth:
            total = self._count(match)
        elif match != first:
            total, partial = self._rank_matches(match, depth + len(best), partial=True)
            first_groups = {hit.group for hit in best}
            best += [hit for hit in partial if hit.group not in first_groups]
        hidden = self._snapshot.search(match).total - total if self._hides else 0
        total = max(total, len(best))  # An estimate may fall short.
        return Ranking(self._visible(match), total, max(hidden, 0), best[:depth])

    def explain(self, hits: Sequence[Ranked]) -> dict[int, dict[str, float]]:
        """Return the parts that add up to each hit's score, by the hit's id."""
        ids = [hit.id for hit in hits]
        priors = self._scores(ids, ())
        parts: dict[int, dict[str, float]] = {page: {} for page in ids}
        signals = self._plan.signals
        for name in dict.fromkeys(signal.name for signal in signals):
            for page, score in self._scores(ids, [s for s in signals if s.name == name]).items():
                if score:
                    parts[page][name] = score / priors[page]
        for page, own in parts.items():
            own["prior"] = sum(own.values()) * (priors[page] - 1) if signals else priors[page]
            if gain := self._gains.get(page):
                own["meaning"] = gain
        for page in self._unnamed_lists(ids):
            parts[page]["list"] = sum(parts[page].values()) * (_LIST_WORTH - 1)
        return parts

    def _has_few_full_hits(self, found: int) -> bool:
        """Whether partial hits follow the `found` full ones.

        Filters and hidden pages have no say in it. So a filter only ever takes hits away, and
        including the hidden pages only adds them.
        """
        counts_hidden = self._has_hidden and not self._hides
        if not counts_hidden and (
            found >= ENOUGH_FULL_HITS or self._plan.unfiltered == self._plan.full
        ):
            return found < ENOUGH_FULL_HITS
        visible = all_of([self._plan.unfiltered], without=[HIDDEN])
        return self._snapshot.search(visible).total < ENOUGH_FULL_HITS

    def _fine(self, partial: bool) -> list[Signal]:
        """Return the signals for rescoring. Partial hits lack the phrase, so it is not sought."""
        left_out = COARSE | {"phrase"} if partial else COARSE
        return [signal for signal in self._plan.signals if signal.name not in left_out]

    def _visible(self, match: Clause) -> Clause:
        return all_of([match], without=[HIDDEN]) if self._hides else match

    def _rank_matches(self, match: Clause, depth: int, partial: bool) -> tuple[int, list[Ranked]]:
        match = self._visible(match)
        limit = max(depth, _RESCORED)
        while True:
            found = self._snapshot.search(match, self._coarse, limit, self._by_date)
            if len(found.best) < limit or len({page.group for page in found.best}) >= depth:
                break
            limit *= 4  # Copies took the room.
        pages = found.best if self._by_date else self._reordered(match, found, partial)
        groups = _first_of_each_group(pages)[:depth]
        copies = tuple(page.group for page in groups if page.id != page.group)
        originals = matching_ids(self._snapshot, match, copies)
        return found.total, [
            Ranked(
                page.group if page.group in originals else page.id, page.group, page.score, partial
            )
            for page in groups
        ]

    def _reordered(self, match: Clause, found: Matches, partial: bool) -> list[Scored]:
        """Return the pages with the best of them, and the nearest, scored in full."""
        head, tail = found.best[:_RESCORED], found.best[_RESCORED:]
        if self._mixer and len(found.best) >= _RESCORED:
            others = self._mixer.pages.keys() - {page.id for page in head}
            ids = sorted(matching_ids(self._snapshot, match, list(others)))
            head += self._scored(ids, self._coarse)
            tail = [page for page in tail if page.id not in others]
        ids = [page.id for page in head]
        if fine := self._fine(partial):
            head = _raised(head, self._scores(ids, fine))
        if self._mixer:
            head = _raised(head, gains := self._mixer.gains(head))
            self._gains = gains | self._gains
        if lists := self._unnamed_lists(ids):
            head = _raised(head, {p.id: p.score * (_LIST_WORTH - 1) for p in head if p.id in lists})
        return sorted(head, key=attrgetter("score"), reverse=True) + tail

    def _unnamed_lists(self, ids: Sequence[int]) -> set[int]:
        """Return those of the pages that are lists with another title than the query."""
        names = [signal.clause for signal in self._plan.signals if signal.name == "name"]
        if self._by_date or not (ids and self._has_lists):
            return set()
        return matching_ids(self._snapshot, all_of([LIST], without=names), ids)

    def _scored(self, ids: Sequence[int], signals: Sequence[Signal]) -> list[Scored]:
        return self._snapshot.search(Ids(tuple(ids)), signals, len(ids)).best if ids else []

    def _scores(self, ids: Sequence[int], signals: Sequence[Signal]) -> dict[int, float]:
        return {page.id: page.score for page in self._scored(ids, signals)}

    def _count(self, match: Clause) -> int:
        return self._snapshot.search(self._visible(match)).total


def _with_ids(match: Clause, ids: Collection[int]) -> Clause:
    return any_of([match, Ids(tuple(sorted(ids)))]) if ids else match


def _raised(pages: list[Scored], gains: Mapping[int, float]) -> list[Scored]:
    return [Scored(id, group, score + gains.get(id, 0)) for id, group, score in pages]


def _first_of_each_group(pages: Iterable[Scored]) -> list[Scored]:
    firsts: dict[int, Scored] = {}
    for page in pages:
        firsts.setdefault(page.group, page)
    return list(firsts.values())
