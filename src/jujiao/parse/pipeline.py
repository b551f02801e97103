"""The work of a parse worker: a capture to all that can be derived from it alone."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from hashlib import blake2b
from typing import TYPE_CHECKING

from jujiao.core import limits
from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.pages import Capture, Digest, Page, QuickToPickle
from jujiao.focus.classifier.page_features import PageFeatures, features_of
from jujiao.text.analyser import Analyser

if TYPE_CHECKING:
    from jujiao.core.names import SegmenterName
    from jujiao.core.settings import Wrapper
    from jujiao.extract.feeds import Listed

_HTML = re.compile(rb"<(?:!doctype html|html|head|body)[ >]", re.IGNORECASE)
# A time, perhaps after a date. With its first digit set apart, the search skips ahead to a digit.
_CLOCK = re.compile(
    r"\d(?:\d{3}[-/.年]\d\d?[-/.月]\d\d?日?[ T]?\d)?\d?:\d\d:\d\d(?:[.,]\d+)?", re.ASCII
)


class ReadAs(Enum):
    """What a capture is read as."""

    FILE = auto()
    """Imported or stored: a feed is then text like any other."""
    PAGE = auto()
    """Crawled, and so perhaps a feed or a sitemap after all."""
    LISTING = auto()


@dataclass(frozen=True, slots=True)
class Parsed(QuickToPickle):
    digest: Digest
    reading: PageFeatures | None = None
    """With the analysis of its links, which the digest does not keep."""
    listed: tuple["Listed", ...] = ()
    """The pages in a sitemap or feed, or the feeds that a page announces."""
    is_listing: bool = False
    is_shell: bool = False

    @classmethod
    def failure(cls, url: str, error: PageError) -> "Parsed":
        return cls(Digest(Page(url, withheld=error.cause), detail=error.detail))


@dataclass(frozen=True)
class Pipeline:
    """The settings that decide what is read in a capture."""

    segmenter: "SegmenterName" = "statistical"
    dictionary: tuple[str, ...] = ()
    stop_words: tuple[str, ...] = ()
    wrappers: tuple["Wrapper", ...] = ()
    judged: bool = False
    """Whether a topic or a directory will ask for the page's reading."""

    @cached_property
    def analyser(self) -> Analyser:
        return Analyser(self.segmenter, self.dictionary, self.stop_words)

    def parse(self, capture: Capture, role: ReadAs) -> Parsed:
        # Loaded here, since only the workers need them.
        from jujiao.extract.feeds import feeds_of, read_listing
        from jujiao.extract.html.shells import is_shell

        try:
            if role is ReadAs.FILE:
                return self._parse_page(capture)
            listed = read_listing(capture, expected=role is ReadAs.LISTING)
            # A sitemap's URL often redirects to the home page.
            if listed or (listed is not None and not _HTML.search(capture.body[:1024])):
                return Parsed(Digest(Page(capture.url)), listed=listed, is_listing=True)
            parsed = self._parse_page(capture)
        except PageError as error:
            return Parsed.failure(capture.url, error)
        shell = is_shell(capture, parsed.digest.page)
        return replace(parsed, listed=feeds_of(capture), is_shell=shell)

    def _parse_page(self, capture: Capture) -> Parsed:
        from jujiao.corpus.fingerprints import fingerprint
        from jujiao.corpus.keywords import keywords
        from jujiao.extract import reader

        page = reader.read(capture, self.wrappers)
        # The text is indexed outside the workers, where nothing bounds the memory.
        if len(page.text.encode(errors="replace")) > limits.BODY_BYTES:
            raise PageError(Cause.TOO_LARGE, f"over {limits.BODY_BYTES // 2**20} MiB of text")
        page = replace(page, title=page.title.replace("\0", ""))
        if not (page.withheld or page.title or page.text or page.aside):
            page = replace(page, withheld=Cause.NO_TEXT)
        reading = features_of(page, self.analyser) if self.judged else None
        found = fingerprint(page)
        digest = Digest(
            page,
            _checksum(page),
            keywords(page, self.analyser),
            found.dump() if found else None,
            reading.dump() if reading else None,
        )
        return Parsed(digest, reading)


def _checksum(page: Page) -> int:
    """Of the main text and the record, so that a clock or an advert is not a change."""
    text = page.text
    if re.search(r":\d\d:", text):
        text = _CLOCK.sub("", text)
    fields = [field for field in page.fields if not _CLOCK.search(field.value)]
    seen = f"{page.withheld}\0{page.title}\0{text}\0{fields}".encode(errors="replace")
    return int.from_bytes(blake2b(seen, digest_size=8).digest(), signed=True)
