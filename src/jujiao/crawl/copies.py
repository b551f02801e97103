"""Grouping mirrors and reprints, a batch of changed pages at a time."""

from collections import defaultdict
from datetime import date
from functools import lru_cache

from jujiao.core.pages import Page
from jujiao.corpus.duplicates import Member, choose_original, is_copy, may_match
from jujiao.corpus.fingerprints import Fingerprint
from jujiao.store.curation import Kin
from jujiao.store.store import Store

# Pages from one template crowd a band. Its first few are enough to find a group, and bounding it
# keeps the work for a page flat however many there are.
_BAND_SIZE = 16
_MOST_COMPARED = 4


def group_copies(store: Store, waiting: int) -> None:
    """Only as many as wait now, or a fast import would keep the index from its turn."""
    while waiting > 0 and (batch := store.curation.ungrouped()):
        _Round(store, batch).run()
        waiting -= len(batch)


class _Round:
    def __init__(self, store: Store, batch: list[Kin]) -> None:
        self._store, self._batch = store, batch
        self._page = lru_cache(maxsize=64)(self._load)
        self._prints = {k.id: _print_of(k) for k in batch}
        self._keys = {id: found.bands for id, found in self._prints.items() if found}
        self._bands: defaultdict[int, list[int]] = defaultdict(list)
        for band, id in store.curation.banded(list({k for ks in self._keys.values() for k in ks})):
            self._bands[band].append(id)
        near = {id for ids in self._bands.values() for id in ids}
        near |= {kin.canonical for kin in batch if kin.canonical}
        self._kin = {kin.id: kin for kin in [*store.curation.kin(list(near)), *batch]}
        self._moved: dict[int, int] = {}
        """The group that each page of the batch is now in, named by any one page."""

    def run(self) -> None:
        new_bands = []
        for kin in self._batch:
            self._moved[kin.id] = self._group_for(kin)
            for band in self._keys.get(kin.id, ()):
                if kin.id not in self._bands[band] and len(self._bands[band]) < _BAND_SIZE:
                    self._bands[band].append(kin.id)
                    new_bands.append((band, kin.id))
        self._store.curation.regroup(self._batch, new_bands, self._elect())

    def _group_for(self, kin: Kin) -> int:
        """A page that matches no other gets a group that none can be in yet."""
        ours = self._prints[kin.id]
        near = {id for band in self._keys.get(kin.id, ()) for id in self._bands[band]}
        likely = []
        # Pages of this batch that have not had their turn will find this one then.
        for id in (near | {kin.canonical or kin.id}) - {kin.id}:
            theirs = None if id in self._prints and id not in self._moved else self._print(id)
            if ours and theirs and (id == kin.canonical or may_match(ours, theirs)):
                likely.append((ours.resemblance(theirs), id))
        for _, id in sorted(likely, reverse=True)[:_MOST_COMPARED]:
            if is_copy(self._page(kin.id), self._page(id)):
                return self._group_of(self._kin[id])
        return -kin.id - 1

    def _group_of(self, kin: Kin) -> int:
        return self._moved.get(kin.id, kin.original or kin.id)

    def _elect(self) -> dict[int, int | None]:
        """The original of each page whose place in a group, or whose list of copies, changed."""
        left = {kin.original or kin.id for kin in self._batch}
        involved = self._store.curation.groups(
            [id for id in {*left, *self._moved.values()} if id >= 0]
        )
        before: defaultdict[int, set[int]] = defaultdict(set)
        after: defaultdict[int, list[Kin]] = defaultdict(list)
        for kin in {kin.id: kin for kin in [*involved, *self._batch]}.values():
            before[kin.original or kin.id].add(kin.id)
            after[self._group_of(kin) if kin.live else -kin.id - 1].append(kin)
        changes: dict[int, int | None] = {}
        for members in after.values():
            shown = [kin for kin in members if not kin.hidden] or members
            first = choose_original([_member(kin) for kin in shown]).id
            for kin in members:
                original = None if kin.id == first else first
                regrouped = kin.id == first and before[first] != {other.id for other in members}
                if original != kin.original or regrouped:
                    changes[kin.id] = original
        return changes

    def _print(self, id: int) -> Fingerprint | None:
        if id not in self._prints and id in self._kin:
            return _print_of(self._kin[id])
        return self._prints.get(id)

    def _load(self, id: int) -> Page:
        return self._store.library.get([id])[0].doc.page


def _print_of(kin: Kin) -> Fingerprint | None:
    return Fingerprint.load(kin.fingerprint) if kin.live and kin.fingerprint else None


def _member(kin: Kin) -> Member:
    published = date.fromisoformat(kin.published) if kin.published else None
    return Member(kin.id, kin.canonical, published, kin.importance or 0.0, kin.stored)
