"""From what a batch of visits brought to what the store records. Runs off the event loop."""

import json
import time
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from itertools import pairwise

from jujiao.core.causes import Cause
from jujiao.core.pages import Capture, Link, Task
from jujiao.core.revisits import AVERAGE_IMPORTANCE, History, interval
from jujiao.core.states import Answer, Effect, Outcome, State, advance
from jujiao.core.urls import id_of, site_of
from jujiao.crawl.digests import Parsed
from jujiao.crawl.scheduler import Job
from jujiao.crawl.scope import Scope
from jujiao.crawl.traps import Traps, grows
from jujiao.focus.guide import Guide
from jujiao.focus.strategy import Bid
from jujiao.store.ledger import Entry, Stored, Version
from jujiao.store.offers import Offer
from jujiao.store.store import Store
from jujiao.store.warc import record_of, revisit_of

_DAY = 24 * 3600.0
_SAME = Outcome(Answer.UNCHANGED)


@dataclass(frozen=True, slots=True)
class Result:
    """How a job ended."""

    job: Job
    outcome: Outcome | None
    """None if it is a redirect's target that is fetched in its own right."""
    capture: Capture | None = None
    parsed: Parsed | None = None

    @property
    def held(self) -> list[Task]:
        """The URLs that this job has kept others from fetching."""
        return self.job.tasks if self.outcome else self.job.tasks[:-1]


@dataclass(frozen=True, slots=True)
class _Read:
    """A new version of a page, which has no place in the archive yet."""

    id: int
    capture: Capture
    parsed: Parsed
    relevance: float | None
    hidden: bool


@dataclass
class Batch:
    reads: list[_Read] = field(default_factory=list)
    revisits: list[bytes] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)
    relevances: list[float] = field(default_factory=list)
    """Of the new pages that are not seeds."""
    touched: set[str] = field(default_factory=set)
    """The sites whose queues changed."""


class Recorder:
    def __init__(self, store: Store, scope: Scope, guide: Guide) -> None:
        self._store = store
        self._traps = Traps()
        self.follow(scope, guide)

    def follow(self, scope: Scope, guide: Guide) -> None:
        self.scope, self.guide = scope, guide
        topic = scope.settings.with_whole_topic()
        self._lessons = dict.fromkeys(map(id_of, topic.examples), True)
        self._lessons |= dict.fromkeys(map(id_of, topic.counter_examples), False)

    def record(self, results: Sequence[Result], lift: float) -> Batch:
        ids = [task.id for result in results for task in result.job.tasks]
        stored = self._store.ledger.stored(ids)
        batch = Batch()
        for result in results:
            self._add_redirects(batch, result.job, stored)
            if result.outcome is not None:
                self._add(batch, result, result.outcome, stored.get(result.job.task.id, Stored()))
        members = [record_of(read.capture) for read in batch.reads]
        locations = self._store.archive.append(members + batch.revisits)
        versions = [
            Version(r.id, r.parsed.digest, at, r.capture.time, False, r.relevance, r.hidden)
            for r, at in zip(batch.reads, locations, strict=False)
        ]
        batch.touched = self._store.ledger.record(
            versions, batch.entries, batch.offers, self.scope.settings.max_depth, lift
        )
        return batch

    def _add_redirects(self, batch: Batch, job: Job, stored: dict[int, Stored]) -> None:
        now = time.time()
        for hop, (source, target) in zip(job.trail, pairwise(job.tasks), strict=True):
            if target.id != source.id:
                priority = min(target.priority, 1.0)
                batch.offers.append(
                    Offer(target.id, priority, target.url, target.depth, source.id, target.heritage)
                )
            # A redirect that only sets a cookie comes back to where it began.
            if source.id != job.task.id:
                outcome = Outcome(Answer.MOVED if hop.permanent else Answer.DETOUR)
                old = stored.get(source.id, Stored())
                step = advance(outcome, source.attempts, old.searchable)
                # Worth another look only while it stands in for a page of ours, or for a seed.
                again = step.effect is Effect.KEEP and old.searchable
                due = now + self._base if again or source.depth == 0 else None
                site = site_of(source.url)
                batch.entries.append(Entry(source.id, site, outcome, step, now, due, target.id))

    def _add(self, batch: Batch, result: Result, outcome: Outcome, old: Stored) -> None:
        task, capture, parsed = result.job.task, result.capture, result.parsed
        if parsed and old.searchable and parsed.digest.checksum == old.checksum:
            outcome = _SAME
        step = advance(outcome, task.attempts, old.searchable)
        relevance = old.relevance
        if capture and outcome == _SAME:
            batch.revisits.append(revisit_of(capture, old.fetched_at))
        if capture and parsed and (outcome == _SAME or step.effect is Effect.REPLACE):
            relevance, hidden = self._follow_links(batch, result.job, parsed)
            if outcome != _SAME:
                batch.reads.append(_Read(task.id, capture, parsed, relevance, hidden))
        now = time.time()
        due = None if step.retry_in is None else now + step.retry_in
        validators = history = None
        if capture and step.state is State.FETCHED:
            past = History(*json.loads(old.history or "[]"))
            if old.visited_at is not None:
                past = past.after(now - old.visited_at, changed=outcome != _SAME)
            importance = AVERAGE_IMPORTANCE if old.importance is None else old.importance
            due = now + interval(past, importance, relevance, self._base)
            validators, history = _validators(task, capture), json.dumps(astuple(past))
        witness = old.searchable and step.state is State.FETCHED
        site = site_of(task.url)
        batch.entries.append(
            Entry(task.id, site, outcome, step, now, due, None, validators, history, witness)
        )

    def _follow_links(self, batch: Batch, job: Job, parsed: Parsed) -> tuple[float | None, bool]:
        """Offer the page's links. Returns its relevance, and whether it is hidden."""
        task, page, settings = job.task, parsed.digest.page, self.scope.settings
        reading = parsed.reading if settings.focused else None
        lesson = self._lessons.get(job.tasks[0].id)
        if reading is not None and lesson is not None:
            self.guide.teach(task.id, reading, lesson)
        if lesson is False and task.id not in self.scope.seeds:
            return 0.0, True
        if page.withheld and not page.links:
            return None, False
        causes = self._refusals(task, parsed)
        wanted = [link for link in page.links if causes[link.id] in (None, Cause.TOO_DEEP)]
        relevance, bids = self.guide.visit(task, wanted, reading)
        by_id = {bid.id: bid for bid in bids}
        for link in page.links:
            batch.offers.append(self._offer(task, link, by_id.pop(link.id, None), causes[link.id]))
        batch.offers += [
            Offer(id, priority, heritage=heritage, revises=revises, cause=self._low(priority))
            for id, priority, heritage, revises in by_id.values()
            if revises or not self._low(priority)
        ]
        if relevance is None or reading is None or task.depth == 0:
            return relevance, False
        if not page.withheld:
            batch.relevances.append(relevance)
        return relevance, bool(self.guide.judge(task.id, reading).hidden)

    def _refusals(self, task: Task, parsed: Parsed) -> dict[int, Cause | None]:
        page = parsed.digest.page
        endless = self._traps.endless(page, page.links)
        return {
            link.id: Cause.TRAP
            if link.id in endless or grows(link.url)
            else self.scope.refusal(link.url, task.depth + 1)
            for link in page.links
        }

    def _offer(self, task: Task, link: Link, bid: Bid | None, cause: Cause | None) -> Offer:
        if bid is None:
            # A link that is out of scope gets a fair priority, in case the scope is widened.
            bid = Bid(link.id, min(task.priority, 1.0) / 2 if cause else 0.0)
            cause = cause or Cause.UNPROMISING
        cause = cause or self._low(bid.priority)
        depth = task.depth + 1
        return Offer(
            link.id, bid.priority, link.url, depth, task.id, bid.heritage, bid.revises, cause
        )

    def _low(self, priority: float) -> Cause | None:
        return Cause.UNPROMISING if priority < self.scope.settings.min_score else None

    @property
    def _base(self) -> float:
        return self.scope.settings.revisit_days * _DAY


def _validators(task: Task, capture: Capture) -> tuple[str, str]:
    """A 304 need not repeat them. Only plain ASCII can be sent back."""
    kept = (task.etag, task.last_modified) if capture.status == 304 else ("", "")
    etag, modified = (capture.header(name) or "" for name in ("etag", "last-modified"))
    etag, modified = (v if v.isascii() and v.isprintable() else "" for v in (etag, modified))
    return etag or kept[0], modified or kept[1]
