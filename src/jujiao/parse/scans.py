"""Has scanned pages read by a child process, within limits."""

import logging
import signal
from functools import cache
from importlib.util import find_spec

from jujiao.core import limits
from jujiao.core.pages import Capture, PrintedLine
from jujiao.process.children import ChildError, DiedError
from jujiao.process.supervisor import Program, Supervisor

SCAN_READER = Program("jujiao.parse.scan_child", (limits.SCAN_SECONDS,))

# Any other end, such as a kill, says nothing about the page.
_PAGES_FAULT = (-signal.SIGPROF, -signal.SIGALRM, -signal.SIGABRT, -signal.SIGSEGV)

_log = logging.getLogger(__name__)


@cache
def can_read_scans() -> bool:
    """Tell whether the extra `ocr` is installed."""
    return find_spec("rapidocr") is not None


def read_scanned_page(
    supervisor: Supervisor, capture: Capture, number: int
) -> list[PrintedLine] | None:
    """Return the lines on one page of a PDF, or None if reading that page failed."""
    try:
        lines: list[PrintedLine] = supervisor.ask(SCAN_READER, capture.body, number)
    except (DiedError, ChildError) as error:
        if isinstance(error, DiedError) and error.status not in _PAGES_FAULT:
            raise
        _log.warning("page %d of the scan %s could not be read: %s", number + 1, capture.url, error)
        return None
    return lines
