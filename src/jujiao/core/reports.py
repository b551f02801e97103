"""What a collection says about itself. The field names are those of the JSON output."""

from dataclasses import dataclass, field
from enum import StrEnum

NEEDS_OCR = "reading a scan takes the extra `ocr`"


class Ending(StrEnum):
    """Why a crawl ended."""

    DONE = "nothing is left to fetch"
    PAGES = "the page limit is met"
    TIME = "the time limit is met"
    DISK_LIMIT = "the collection is near its disk limit"
    DISK_FULL = "the disk is nearly full"
    DRIED_UP = "the topic has dried up"
    STOPPED = "it was told to stop"


@dataclass(frozen=True, slots=True)
class Progress:
    """One run of a crawl so far."""

    pages: int = 0
    failures: int = 0
    queued: int = 0
    seconds: float = 0.0
    harvest_rate: float | None = None
    """The model's own estimate of the share of these pages that are on topic."""
    ending: Ending | None = None

    @property
    def rate(self) -> float:
        return self.pages / self.seconds if self.seconds else 0.0


@dataclass(frozen=True, slots=True)
class Problem:
    """An input that was passed over, and why."""

    subject: str
    reason: str

    def __str__(self) -> str:
        return f"{self.subject}: {self.reason}"


@dataclass(frozen=True, slots=True)
class ImportReport:
    """How an import or a reindex went."""

    pages: int = 0
    unchanged: int = 0
    problems: int = 0
    deleted: int = 0
    """The pages that a built site no longer has."""


@dataclass(frozen=True, slots=True)
class SiteReport:
    """How many pages a site has given."""

    site: str
    pages: int
    on_topic: int
    seed: bool = False
    standing: str | None = None
    """`accepted` or `blocked`, by the operator."""


@dataclass(frozen=True, slots=True)
class PageReport:
    """A page in a short list, with the score that put it there."""

    url: str
    title: str
    score: float


@dataclass(frozen=True, slots=True)
class Status:
    """A collection's counts, as `jujiao status` shows them."""

    pages: int = 0
    """Stored and readable: the searchable, the hidden and the copies."""
    searchable: int = 0
    hidden: int = 0
    copies: int = 0
    unindexed: int = 0
    queued: int = 0
    sites: int = 0
    disk_bytes: int = 0
    paused: bool = False
    harvest_rate: float | None = None
    """The model's own estimate of the share of crawled pages that are on topic."""
    failures: dict[str, int] = field(default_factory=dict)
    skipped: dict[str, int] = field(default_factory=dict)
    failing: dict[str, str] = field(default_factory=dict)
    """The background jobs whose last run failed, each with the reason. They are tried again."""
    without_vectors: int = 0
    """The pages that are so far found only by their words. 0 if `model` is "none"."""
    without_section_vectors: int = 0
    """Those that so far have a vector only for their opening."""
    dropped_versions: int = 0
    """How many superseded versions have given way at the disk limit."""
    waiting_scans: int = 0
    """The scanned PDFs whose text is still to be recognised."""
    reads_scans: bool = False
    """Whether the extra `ocr` is installed here."""
    postponed_sites: tuple[str, ...] = ()
    replaced_sites: tuple[str, ...] = ()
    """The sites that give one and the same page in place of several stored ones."""
    unfollowed_pagers: dict[str, list[str]] = field(default_factory=dict)
    """For each site, some of the lists whose further pages could not be reached."""
    hubs: tuple[PageReport, ...] = ()
    found_sites: tuple[SiteReport, ...] = ()
    """The most productive sites that were not seeds."""


@dataclass(frozen=True, slots=True)
class Why:
    """What became of one URL, as `jujiao why` shows it."""

    url: str
    state: str = "unknown"
    cause: str | None = None
    reason: str = ""
    queued: bool = False
    searchable: bool = False
    path: tuple[str, ...] = ()
    """The links that led to it, from a seed."""
    link_score: float | None = None
    redirect: str | None = None
    visited_at: float | None = None
    due_at: float | None = None
    title: str = ""
    kind: str | None = None
    """`list` or `article`, for a stored page."""
    kind_corrected: bool = False
    """Whether the operator gave it that kind."""
    relevance: float | None = None
    hidden: bool = False
    mark: bool | None = None
    words: tuple[tuple[str, float], ...] = ()
    """The words that decided its relevance."""
    original: str | None = None
    """The page that it is merged into, as a copy."""
    copies: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Submission:
    """A site that a visitor has proposed."""

    url: str
    note: str
    time: float
