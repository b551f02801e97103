"""Reading the archive again: for `reindex`, and for `recover` when the database is lost."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.pages import Capture, Transcript
from jujiao.core.reports import ImportReport, Problem
from jujiao.core.settings import Settings
from jujiao.core.urls import id_of, is_web
from jujiao.extract.filetypes import ROW_TYPE
from jujiao.ingest.importer import BATCH_BYTES, batches_of
from jujiao.parse.pipeline import ParsedPage, ReadAs
from jujiao.parse.pool import ParsePool
from jujiao.store.archive.folder import Location
from jujiao.store.archive.losses import fetch_again
from jujiao.store.archive.records import ArchivedRecord, records_in
from jujiao.store.archive.warc import capture_in
from jujiao.store.store import Store

# A busy machine can make a reader time out, and a reader can have a bug. Neither may cost a page.
_NOT_THE_PAGE = (Cause.TOO_COMPLEX, Cause.INTERNAL)


def reread(store: Store, workers: ParsePool, report: Callable[[Problem], None]) -> ImportReport:
    """Derive every page again from its capture. One that can't be read keeps its text."""
    pages, lost = 0, list[int]()
    scanned = store.scans.ids()

    def transcript(id: int) -> Transcript | None:
        return store.scans.transcript(id) if id in scanned else None

    for batch in _parsed(store, workers, store.derived.locations(), lost, transcript):
        read = [(*tag, p.row) for tag, _, p in batch if p.page.withheld not in _NOT_THE_PAGE]
        store.derived.reread(read)
        pages += sum(not row.withheld for _, _, row in read)
    fetch_again(store, lost, report)
    store.duplicates.forget_bands()
    return ImportReport(pages, problems=len(lost))


def reread_outdated(store: Store, workers: ParsePool, ids: Sequence[int]) -> None:
    """Read those pages again that an earlier release has read, so that like is compared with like.

    Otherwise a better reading of an unchanged page would pass for an edit.
    """
    for batch in _parsed(store, workers, store.derived.read_by_format_1(ids), []):
        store.derived.reread([(*tag, p.row) for tag, _, p in batch if not p.page.withheld])


def recover(
    store: Store, settings: Settings, workers: ParsePool, report: Callable[[Problem], None]
) -> tuple[ImportReport, list[str]]:
    """Store each URL's latest capture where the database has none or an older one.

    Returns how that went, and the URLs of the pages that seem to have been crawled.
    """
    latest, problems = _latest_records(store, report)
    known = store.writer.previous(list(latest))
    newer = [
        (id, record.location)
        for id, record in latest.items()
        if id not in known or record.is_later_than(known[id].fetched_at)
    ]
    pages, crawled, lost = 0, [], list[int]()
    for batch in _parsed(store, workers, newer, lost):
        versions = {
            id: (replace(parsed.row, imported=_was_imported(capture)), location)
            for (id, location), capture, parsed in batch
        }
        rows = store.writer.adopt(settings, versions)
        pages += sum(not row.withheld for row in rows)
        crawled += [row.url for row in rows if not row.imported]
    return ImportReport(pages, len(latest) - len(newer), problems + len(lost)), crawled


def _latest_records(
    store: Store, report: Callable[[Problem], None]
) -> tuple[Mapping[int, ArchivedRecord], int]:
    latest: dict[int, ArchivedRecord] = {}
    damaged = set()
    for file, size in sorted(store.archive.finished_files().items()):
        for record in records_in(store.archive, file, size):
            if not record.url:
                damaged.add(file)
            elif record.has_page and record.time >= latest.get(id_of(record.url), record).time:
                latest[id_of(record.url)] = record
    for file in sorted(damaged):
        report(Problem(file, "part of it is damaged, and the rest was read"))
    return latest, len(damaged)


def _was_imported(capture: Capture) -> bool:
    return not is_web(capture.url) or capture.header("content-type") == ROW_TYPE


def _parsed(
    store: Store,
    workers: ParsePool,
    places: Iterable[tuple[int, Location]],
    lost: list[int],
    transcripts: Callable[[int], Transcript | None] = lambda _: None,
) -> Iterator[list[tuple[tuple[int, Location], Capture, ParsedPage]]]:
    """Parse these pages' records in batches. Those that cannot be read are added to `lost`."""

    def captures() -> Iterator[tuple[tuple[int, Location], Capture]]:
        for id, location in places:
            try:
                capture = capture_in(store.archive.read(location))
                yield (id, location), replace(capture, transcript=transcripts(id))
            except PageError:
                lost.append(id)

    return batches_of(workers.map(captures(), ReadAs.STORED), lambda: BATCH_BYTES)
