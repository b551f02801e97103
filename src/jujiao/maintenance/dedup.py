"""Grouping mirrors and reprints, a batch of changed pages at a time."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from itertools import chain
from operator import attrgetter

from jujiao.core.pages import Page
from jujiao.corpus.duplicates import BAND_SIZE, Member, choose_original, is_copy, likeliest
from jujiao.corpus.fingerprints import Fingerprint
from jujiao.store.pages.duplicates import Kin
from jujiao.store.store import Store

# Bands are scattered all over their table, and a large round writes each part of it only once.
_ROUND = 25_000


def group_copies(store: Store, ids: Sequence[int]) -> None:
    for first in range(0, len(ids), _ROUND):
        batch = store.groups.kin(ids[first : first + _ROUND])
        _Round(store, sorted(batch, key=attrgetter("stored"))).run()


class _Round:
    def __init__(self, store: Store, batch: list[Kin]) -> None:
        self._store, self._batch = store, batch
        self._page = lru_cache(maxsize=64)(self._load)
        self._prints = {k.id: _print_of(k) for k in batch}
        self._keys = {id: found.bands for id, found in self._prints.items() if found}
        self._bands: dict[int, list[int]] = {}
        for band, id in store.groups.banded(sorted({*chain.from_iterable(self._keys.values())})):
            self._bands.setdefault(band, []).append(id)
        near = {id for ids in self._bands.values() for id in ids}
        near |= {kin.canonical for kin in batch if kin.canonical}
        self._kin = {kin.id: kin for kin in [*store.groups.kin(list(near)), *batch]}
        self._moved: dict[int, int] = {}
        """The group that each page of the batch is now in, named by any one page."""

    def run(self) -> None:
        new_bands = []
        for kin in self._batch:
            near: set[int] = {kin.canonical or kin.id}
            for band in self._keys.get(kin.id, ()):
                ids = self._bands.setdefault(band, [])
                near.update(ids)
                if kin.id not in ids and len(ids) < BAND_SIZE:
                    ids.append(kin.id)
                    new_bands.append((band, kin.id))
            self._moved[kin.id] = self._group_for(kin, near - {kin.id})
        self._store.groups.regroup(self._batch, new_bands, self._elect())

    def _group_for(self, kin: Kin, near: set[int]) -> int:
        """A page that matches no other gets a group that none can be in yet."""
        if near and (ours := self._prints[kin.id]):
            # Pages of this batch that have not had their turn will find this one then.
            ready = (id for id in near if id in self._moved or id not in self._prints)
            prints = {id: theirs for id in ready if (theirs := self._print(id))}
            for id in likeliest(ours, prints, kin.canonical):
                if is_copy(self._page(kin.id), self._page(id)):
                    return self._group_of(self._kin[id])
        return -kin.id - 1

    def _group_of(self, kin: Kin) -> int:
        return self._moved.get(kin.id, kin.original or kin.id)

    def _elect(self) -> dict[int, int | None]:
        """The original of each page whose place in a group, or whose list of copies, changed."""
        left = {kin.original or kin.id for kin in self._batch}
        originals = {id for id in {*left, *self._moved.values()} if id >= 0}
        groups = self._store.groups
        involved = [
            *groups.kin([*originals - self._moved.keys()]),
            *groups.copies([*originals]),
        ]
        before: defaultdict[int, set[int]] = defaultdict(set)
        after: defaultdict[int, list[Kin]] = defaultdict(list)
        for kin in {kin.id: kin for kin in [*involved, *self._batch]}.values():
            before[kin.original or kin.id].add(kin.id)
            after[self._group_of(kin) if kin.live else -kin.id - 1].append(kin)
        changes: dict[int, int | None] = {}
        for members in after.values():
            first = _original_among(members)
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


def _original_among(members: list[Kin]) -> int:
    shown = [kin for kin in members if not kin.hidden] or members
    return (shown[0] if len(shown) == 1 else choose_original(list(map(_member, shown)))).id


def _member(kin: Kin) -> Member:
    published = date.fromisoformat(kin.published) if kin.published else None
    return Member(kin.id, kin.canonical, published, kin.importance or 0.0, kin.stored)
