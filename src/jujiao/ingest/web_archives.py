"""Reads the pages in other crawlers' WARC, WET and WACZ files."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from jujiao.core.causes import Cause
from jujiao.core.errors import InputError, PageError
from jujiao.core.pages import Capture
from jujiao.core.reports import Problem
from jujiao.core.urls import parse_name
from jujiao.extract.filetypes import ROW_TYPE, may_hold_text
from jujiao.store.archive.warc import CONVERTED, captures_in

_WARCS = (".warc", ".warc.gz", ".wet", ".wet.gz")
SUFFIXES = (*_WARCS, ".wacz")

# Browsertrix names a page's screenshots, text and list of requests so: `urn:view:https://…`.
_NOTE = re.compile(r"(urn:\w+):https?://")
_RANGE = re.compile(r"bytes[ =]0-\d+/(\d{1,18})")
_LONGEST_TITLE = 200
_MOMENT = 0.001


def read_web_archive(path: Path) -> Iterator[tuple[str, Capture] | Problem]:
    """Yield each page with its URL, and a problem for what is passed over."""
    if path.name.lower().endswith(_WARCS):
        with path.open("rb") as stream:
            yield from _pages(stream, str(path))
        return
    try:
        with ZipFile(path) as package:
            for name in sorted(package.namelist()):
                if name.lower().endswith(_WARCS):
                    with package.open(name) as member:
                        yield from _pages(member, f"{path}, {name}")
                elif name.lower().endswith(".wacz"):
                    yield Problem(f"{path}, {name}", "unzip the outer file to import this one")
    except (BadZipFile, RuntimeError) as error:  # The second is for a password or a rare method.
        yield Problem(str(path), Cause.CORRUPT.describe(str(error)))


def _pages(stream: IO[bytes], name: str) -> Iterator[tuple[str, Capture] | Problem]:
    notes: Counter[str] = Counter()
    for found in captures_in(stream):
        if isinstance(found, PageError):
            yield Problem(name, str(found))
        elif note := _NOTE.match(found.url):
            notes[note[1]] += 1
        elif _is_partial(found):
            if may_hold_text(found.header("content-type")):
                yield Problem(found.url, "the record holds only a part of it (HTTP 206)")
        elif not found.url.endswith("/robots.txt"):
            try:
                url = parse_name(found.url)
            except InputError as error:
                yield Problem(name, str(error))
            else:
                yield url, replace(_as_row(found) if CONVERTED in found.headers else found, url=url)
    if notes:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in notes.items())
        yield Problem(name, f"the crawler's own notes on its pages are passed over ({kinds})")


def _is_partial(capture: Capture) -> bool:
    if capture.status != 206:
        return False
    span = _RANGE.fullmatch(capture.header("content-range") or "")
    return not span or int(span[1]) != len(capture.body)


def _as_row(capture: Capture) -> Capture:
    """Return a WET record as a row, whose text stays text whatever its URL ends in."""
    text = capture.body.decode(errors="replace").strip()
    title, _, rest = text.partition("\n")
    if not rest or len(title) > _LONGEST_TITLE:
        title, rest = "", text
    body = json.dumps({"title": title.strip(), "text": rest}, ensure_ascii=False).encode()
    # It has the date of the response that it was made from, which must outweigh it.
    time = capture.time - _MOMENT
    return replace(capture, body=body, headers=(("Content-Type", ROW_TYPE),), time=time)
