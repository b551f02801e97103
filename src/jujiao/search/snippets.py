"""The passage of a page that best shows why it was found, cut at sensible places."""

import re

from jujiao.index.records import Record
from jujiao.search.highlights import Highlighter

_WIDTH = 220
"""A snippet's length in Latin letters. A Han character takes the room of two."""
_SENTENCE_END = re.compile(r"[。！？；\n][”」）]?\s*|[.!?;][\"')]?\s+")
_PAUSE = re.compile(r"[，、：]|\s+")
_SPACES = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


def snippet_of(record: Record, highlighter: Highlighter) -> str:
    """Return the passage of the page that has most of the query, as one line of plain text."""
    text = record.text
    width = _width_for(text[: 2 * _WIDTH])
    match = highlighter.best(record.folded, width * 2 // 3)
    first, last = record.origins[match[0]], record.origins[match[1]]
    if match[0] < record.main_end < len(record.folded):
        text = text[: record.origins[record.main_end]]  # Don't run on into comments and fields.
    last = min(last, first + 2 * width)
    start = 0 if len(text) <= width else _start_before(text, first, (width - (last - first)) // 2)
    end = _end_after(text, last, max(start + width, last))
    snippet = _SPACES.sub(" ", text[start:end]).strip()
    return _ellipsis(text, start) + snippet + _ellipsis(text, end)


def _width_for(sample: str) -> int:
    wide = (len(sample.encode()) - len(sample)) // 2  # A Han character is three bytes.
    return _WIDTH * len(sample) // max(1, len(sample) + wide)


def _start_before(text: str, match: int, room: int) -> int:
    """Where to start: with the match's sentence if there is room, else at a pause before it."""
    earliest = max(0, match - max(room, 0))
    if sentences := [found.end() for found in _SENTENCE_END.finditer(text, earliest, match)]:
        return sentences[-1]
    if earliest == 0:
        return 0
    earliest += (match - earliest) // 3
    pause = _PAUSE.search(text, earliest, match)
    return pause.end() if pause else earliest


def _end_after(text: str, match: int, latest: int) -> int:
    """Where to end: after a late sentence, else at a late pause."""
    if latest >= len(text):
        return len(text)
    earliest = latest - (latest - match) // 3
    for pattern in (_SENTENCE_END, _PAUSE):
        if ends := [found.end() for found in pattern.finditer(text, earliest, latest)]:
            return ends[-1]
    return latest


def _ellipsis(text: str, cut: int) -> str:
    """The mark for a cut inside a sentence."""
    ends = (found.end() for found in _SENTENCE_END.finditer(text, max(0, cut - 8), cut))
    return "" if cut in (0, len(text), *ends) else "…"
