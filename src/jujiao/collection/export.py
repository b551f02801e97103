"""One export: which pages it holds, and the cursor for the next."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import IO, get_args

from jujiao.collection.formats import WRITERS
from jujiao.core.errors import InputError, PageError
from jujiao.core.exports import Change, Exported
from jujiao.core.names import ExportFormat
from jujiao.core.pages import StoredPage
from jujiao.core.reports import Problem
from jujiao.store.archive.losses import fetch_again
from jujiao.store.store import Store


class Export:
    """One export, to iterate over or to write. Its counts are complete once that is done."""

    def __init__(
        self, store: Store, everything: bool, since: str | None, report: Callable[[Problem], None]
    ) -> None:
        self._report = report
        self._store, self._everything = store, everything
        self._until = store.database.counter("tick")
        self._since = None if since is None else self._parse(str(since))
        self.cursor = str(self._until)
        """Give it as `since` to get what changes from here on."""
        self.pages = self.hidden = self.copies = 0

    def __iter__(self) -> Iterator[Exported]:
        for stored in self._candidates():
            change: Change | None = None
            if self._since is not None:
                first = stored.first_live if self._everything else stored.first_shown
                change = "added" if first is None or first > self._since else "changed"
            if self._includes(stored):
                self.pages += 1
                yield Exported.of(stored, change)
            elif change == "changed":
                yield Exported(stored.page.url, change="deleted")

    def write(self, file: IO[bytes], format: ExportFormat = "jsonl") -> None:
        if format not in get_args(ExportFormat):
            raise InputError(f"the format is one of {', '.join(get_args(ExportFormat))}")
        if format != "warc":
            file.writelines(chunk.encode() for chunk in WRITERS[format](self))
            return
        # An archive holds every page: whoever imports it does their own hiding and grouping.
        lost = []
        for stored in filter(lambda stored: stored.live, self._candidates()):
            try:
                file.write(self._store.warc_record(stored.id))
                self.pages += 1
            except PageError:
                lost.append(stored.id)
        fetch_again(self._store, lost, self._report)

    def _candidates(self) -> Iterator[StoredPage]:
        self.pages = self.hidden = self.copies = 0
        reader = self._store.reader
        if self._since is None:
            return chain.from_iterable(reader.everything())
        return chain.from_iterable(reader.changed(self._since, self._until))

    def _includes(self, stored: StoredPage) -> bool:
        if not stored.live or self._everything:
            return stored.live
        is_copy = stored.original is not None
        self.copies += is_copy
        self.hidden += stored.hidden and not is_copy
        return not (stored.hidden or is_copy)

    def _parse(self, cursor: str) -> int:
        if not (cursor.isdecimal() and len(cursor) < 20 and int(cursor) <= self._until):
            raise InputError(f"{cursor!r} is not a cursor of this collection; 0 is the first")
        return int(cursor)
