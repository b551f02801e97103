"""The index as visitors see it."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from jujiao.index.base import Matches, SearchIndex, Snapshot, Writer
from jujiao.index.clauses import RESTRICTED, Clause, Ids, IndexField, Signal, all_of
from jujiao.index.records import Record


@dataclass(frozen=True)
class PublicIndex:
    """An index whose snapshots leave out the private pages."""

    index: SearchIndex

    @contextmanager
    def reading(self) -> Iterator[Snapshot]:
        with self.index.reading() as snapshot:
            restricts = snapshot.frequencies(RESTRICTED.field, [RESTRICTED.token]) != [0]
            yield _PublicSnapshot(snapshot) if restricts else snapshot

    def stamp(self) -> str | None:
        return self.index.stamp()

    def updating(self) -> AbstractContextManager[Writer]:
        return self.index.updating()

    def rebuilding(self) -> AbstractContextManager[Writer]:
        return self.index.rebuilding()


@dataclass(frozen=True)
class _PublicSnapshot:
    """Counts of tokens pass through: what is suggested from them is first searched for."""

    whole: Snapshot

    @property
    def version(self) -> Hashable:
        return self.whole.version

    def search(
        self, match: Clause, signals: Sequence[Signal] = (), limit: int = 0, by_date: bool = False
    ) -> Matches:
        return self.whole.search(all_of([match], without=[RESTRICTED]), signals, limit, by_date)

    def tally(self, match: Clause, facets: Sequence[str]) -> Mapping[str, Mapping[str, int]]:
        return self.whole.tally(all_of([match], without=[RESTRICTED]), facets)

    def records(self, ids: Sequence[int]) -> Mapping[int, Record]:
        public = self.search(Ids(tuple(ids)), limit=len(ids)).best if ids else []
        return self.whole.records([page.id for page in public])

    def frequencies(self, field: IndexField, tokens: Sequence[str]) -> list[int]:
        return self.whole.frequencies(field, tokens)

    def completions(
        self, field: IndexField, prefixes: Sequence[str], limit: int
    ) -> Mapping[str, int]:
        return self.whole.completions(field, prefixes, limit)

    def size(self) -> int:
        return self.whole.size()
