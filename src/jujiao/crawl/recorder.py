"""From what a batch of visits brought to what the store records. Runs off the event loop."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import pairwise

from jujiao.core.causes import Cause
from jujiao.core.pages import Capture, Digest, Task
from jujiao.core.revisits import AVERAGE_IMPORTANCE, History, interval
from jujiao.core.states import Answer, Effect, Outcome, State, advance
from jujiao.core.urls import site_of
from jujiao.crawl.link_policy import Judgement, LinkPolicy
from jujiao.crawl.scheduler import Download
from jujiao.parse.pipeline import Parsed
from jujiao.store.archive.warc import record_of, revisit_of
from jujiao.store.frontier.enqueue import REVISIT, Candidate
from jujiao.store.pages.writer import Previous, UrlUpdate, Version
from jujiao.store.store import Store

_DAY = 24 * 3600.0
# A feed drops its older entries and costs one request, so it is read far oftener than a page.
_LISTING_SHARE = 1 / 24
_DETOUR_REVISITS = 7
_SENT_OFF = Outcome(Answer.NOTHING, Cause.BAD_RESPONSE, "it wanted a cookie first")
_SAME = Outcome(Answer.UNCHANGED)


@dataclass(frozen=True, slots=True)
class DownloadResult:
    """How a job ended."""

    download: Download
    outcome: Outcome | None
    """None if it is a redirect's target that is fetched in its own right."""
    capture: Capture | None = None
    parsed: Parsed | None = None
    sitemaps: Sequence[str] = ()
    """Those in the robots.txt that was read for it."""

    @property
    def held(self) -> list[Task]:
        """The URLs that this job has kept others from fetching."""
        return self.download.tasks if self.outcome else self.download.tasks[:-1]


@dataclass(frozen=True, slots=True)
class _Read:
    """A new version of a page, which has no place in the archive yet."""

    id: int
    capture: Capture
    digest: Digest
    judgement: Judgement


class Batch:
    def __init__(
        self, store: Store, policy: LinkPolicy, results: Sequence[DownloadResult], lifting: bool
    ) -> None:
        """With `lifting`, only revisits are being made, and the new pages they lead to."""
        self._lifting = lifting
        self._store, self._policy = store, policy
        self._settings = policy.scope.settings
        self._base = self._settings.revisit_days * _DAY
        self._stored = store.writer.previous(
            [t.id for result in results for t in result.download.tasks]
        )
        self._others: list[bytes] = []
        """WARC records that no page points to."""
        self.reads: list[_Read] = []
        self.entries: list[UrlUpdate] = []
        self.candidates: list[Candidate] = []
        self.relevances: list[float] = []
        """Of the new pages that are not seeds."""
        for result in results:
            self._add_redirects(result.download)
            self._propose(
                result.download.task, policy.listings(result.download.task, result.sitemaps)
            )
            if result.outcome is not None:
                self._add(result, result.outcome)

    def record(self, fences: Mapping[str, int]) -> set[str]:
        """Returns the sites whose queues changed."""
        members = [record_of(read.capture) for read in self.reads] + self._others
        with self._store.recording():
            versions = [
                Version(
                    read.id,
                    read.digest,
                    location,
                    read.capture.time,
                    relevance=read.judgement.relevance,
                    hidden=read.judgement.hidden,
                    login=self._settings.login_for(read.capture.url),
                )
                for read, location in zip(
                    self.reads, self._store.archive.append(members), strict=False
                )
            ]
            return self._store.writer.record(
                versions, self.entries, self.candidates, self._settings.max_depth, fences
            )

    def _add_redirects(self, download: Download) -> None:
        now = time.time()
        for hop, (source, to) in zip(download.trail, pairwise(download.tasks), strict=True):
            if to.id != source.id:
                candidate = Candidate(
                    to.id, min(to.priority, 1.0), to.url, to.depth, source.id, to.inherited
                )
                self._propose(to, [replace(candidate, listing=to.listing)])
            # A redirect that only sets a cookie comes back to where it began.
            if source.id == download.tasks[0].id != download.task.id and download.went_for_a_cookie:
                self._add(DownloadResult(Download(source), _SENT_OFF), _SENT_OFF)
            elif source.id != download.task.id:
                outcome = Outcome(Answer.MOVED if hop.permanent else Answer.DETOUR)
                old = self._stored.get(source.id, Previous())
                step = advance(outcome, source.attempts, old.searchable)
                # A temporary one may only be a notice of repairs, so it is looked at again.
                days = 1 if source.depth == 0 or old.searchable else _DETOUR_REVISITS
                due = now + days * self._base if source.depth == 0 or not hop.permanent else None
                entry = UrlUpdate(source.id, site_of(source.url), outcome, step, now, due, to.id)
                self.entries.append(replace(entry, listing=source.listing))

    def _add(self, result: DownloadResult, outcome: Outcome) -> None:
        task, capture, parsed = result.download.task, result.capture, result.parsed
        old = self._stored.get(task.id, Previous())
        listing = parsed.is_listing if parsed and not outcome.cause else task.listing
        if parsed and self._policy.is_result_list(task.url):
            page = replace(parsed.digest.page, withheld=Cause.RESULTS)
            parsed = replace(parsed, digest=replace(parsed.digest, page=page))
            outcome = Outcome(Answer.BODY, Cause.RESULTS)
        if parsed and old.searchable and not outcome.cause:
            outcome = _SAME if parsed.digest.checksum == old.checksum else outcome
        step = advance(outcome, task.attempts, old.searchable)
        relevance = old.relevance
        if capture and outcome == _SAME and not listing:
            self._others.append(revisit_of(capture, old.fetched_at))
        if capture and parsed and (outcome == _SAME or step.effect is Effect.REPLACE):
            judgement = self._policy.judge(result.download, parsed)
            self._propose(task, judgement.candidates, promising=not judgement.hidden)
            if outcome != _SAME and not listing:
                relevance = judgement.relevance
                self._keep(result.download, _Read(task.id, capture, parsed.digest, judgement))
        now = time.time()
        due = None if step.retry_in is None else now + step.retry_in
        entry = UrlUpdate(task.id, site_of(task.url), outcome, step, now, due, listing=listing)
        if capture and step.state is State.FETCHED:
            past = History(*json.loads(old.history or "[]"))
            if old.visited_at is not None:
                past = past.after(now - old.visited_at, changed=outcome != _SAME)
            importance = AVERAGE_IMPORTANCE if old.importance is None else old.importance
            wait = interval(past, importance, relevance, self._base)
            entry = replace(
                entry,
                due_at=now + (self._base * _LISTING_SHARE if listing else wait),
                validators=_validators(task, capture),
                history=json.dumps(astuple(past)),
                witness=old.searchable,
            )
        self.entries.append(entry)

    def _propose(self, finder: Task, candidates: list[Candidate], promising: bool = True) -> None:
        if self._lifting and promising and finder.priority > REVISIT:
            candidates = [replace(candidate, lifted=True) for candidate in candidates]
        self.candidates += candidates

    def _keep(self, download: Download, read: _Read) -> None:
        self.reads.append(read)
        if download.shell and download.shell is not read.capture:
            self._others.append(record_of(download.shell))
        relevance = read.judgement.relevance
        if relevance is not None and download.task.depth and not read.digest.page.withheld:
            self.relevances.append(relevance)


def _validators(task: Task, capture: Capture) -> tuple[str, str]:
    """A 304 need not repeat them. Only plain ASCII can be sent back."""
    kept = (task.etag, task.last_modified) if capture.status == 304 else ("", "")
    etag, modified = (capture.header(name) or "" for name in ("etag", "last-modified"))
    etag, modified = (v if v.isascii() and v.isprintable() else "" for v in (etag, modified))
    return etag or kept[0], modified or kept[1]
