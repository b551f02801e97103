"""The job that reads scanned PDFs, a page at a time so that a kill loses little."""

import logging
import time
from dataclasses import replace

from jujiao.core.errors import PageError
from jujiao.core.pages import Capture
from jujiao.maintenance.job import Job, JobContext
from jujiao.parse.pool import ParsePool
from jujiao.parse.scans import SCAN_READER, can_read_scans, read_scanned_page
from jujiao.store.cursors import Cursor
from jujiao.store.pages.scans import Scan

_log = logging.getLogger(__name__)


class ScanReading(Job):
    """Recognises the text of scanned pages, and then reads their PDF again with it."""

    name = "scans"
    is_slow = True

    def is_due(self, context: JobContext) -> bool:
        # It has no basis to record, so most collections never run it.
        cursor = context.store.cursors.get(self.name)
        return bool(cursor.error) or self.has_work(context, cursor)

    def has_work(self, context: JobContext, cursor: Cursor) -> bool:
        return context.store.scans.count_waiting() > 0 and can_read_scans()

    def work(self, context: JobContext, cursor: Cursor, afresh: bool) -> None:
        while can_read_scans() and (scan := context.store.scans.next_waiting()):
            _advance(context, scan)
            if time.monotonic() >= context.deadline:
                break
        if not self.has_work(context, cursor):
            context.supervisor.dismiss(SCAN_READER)  # It holds some 300 MB.


def _advance(context: JobContext, scan: Scan) -> None:
    """Read the scan's next page, and store the PDF's text if that was the last."""
    store = context.store
    try:
        location, capture = store.reader.location(scan.id), store.capture(scan.id)
    except PageError as error:
        _log.warning("a scan is missing from the archive: %s", error)
        location = capture = None
    if not (location and capture):
        store.scans.save(scan, waiting=False)
        return
    untried = [number for number in scan.numbers if number not in scan.transcript]
    if untried:
        _log.info("reading page %d of the scan %s", untried[0] + 1, capture.url)
        scan.transcript[untried[0]] = read_scanned_page(context.supervisor, capture, untried[0])
        store.scans.save(scan)
    if len(untried) > 1:
        return
    with ParsePool(context.supervisor, context.config.pipeline) as workers:
        parsed = workers.submit(_transcribed(capture, scan)).result()
    # The pages that failed are forgotten, so that `reindex` has them tried again.
    read = {number: lines for number, lines in scan.transcript.items() if lines is not None}
    is_readable = parsed.row.scan is not None and parsed.row.scan.checksum == scan.checksum
    store.scans.save(replace(scan, transcript=dict(read)), waiting=is_readable)
    if is_readable:
        store.derived.reread([(scan.id, location, parsed.row)])


def _transcribed(capture: Capture, scan: Scan) -> Capture:
    return replace(capture, transcript={n: lines or [] for n, lines in scan.transcript.items()})
