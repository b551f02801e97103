"""The crawl's dealings with the store, all on one thread beside the event loop."""

import json
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from jujiao.core.causes import Cause
from jujiao.core.pages import Task
from jujiao.core.reports import Ending, Problem, Progress
from jujiao.core.states import QUICK_SECONDS, State
from jujiao.crawl.disk import Disk
from jujiao.crawl.links import LinkJudge
from jujiao.crawl.probing import Prober
from jujiao.crawl.recorder import Batch, Result
from jujiao.crawl.scope import Scope
from jujiao.crawl.seeds import plant, scope_of
from jujiao.crawl.setup import Setups
from jujiao.crawl.topics import Topics
from jujiao.crawl.workers import Workers
from jujiao.store.budget import Budget
from jujiao.store.decisions import DECISIONS
from jujiao.store.offers import REVISIT
from jujiao.store.reclaim import reclaim
from jujiao.store.store import Store

PAUSED = "paused"
ENDING = "ending"
_SCOPE = "scope"
_SAVE_SECONDS = 5.0
_LEARNED_AT_ONCE = 200
_RECLAIM_SECONDS = 10.0
# At the disk limit, a WARC file is rewritten if more than this share of it is unused.
_WASTE = 0.1
# A chore that grows with the collection may take this share of the time, and no more.
_CHORE_SHARE = 0.03
# A resumed crawl gets a fair try, whatever the model remembers of the last one's end.
_PAGES_BEFORE_DRY = 50


@dataclass(frozen=True, slots=True)
class Plan:
    """What one run is to do."""

    kind: Literal["crawl", "refresh", "refresh all", "forever"] = "crawl"
    max_pages: int | None = None
    max_time: float | None = None
    is_worker: bool = False
    """It joins a cluster's run, and does not start one of its own."""

    @property
    def refreshes(self) -> bool:
        return self.kind in ("refresh", "refresh all")


class Chore:
    """Something to do now and then: the longer it takes, the less often."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._next = 0.0

    def __call__(self, work: Callable[[], object]) -> None:
        if (started := time.monotonic()) >= self._next:
            work()
            taken = time.monotonic() - started
            self._next = started + max(self._seconds, taken / _CHORE_SHARE)


class Clerk:
    def __init__(
        self,
        store: Store,
        setups: Setups,
        workers: Workers,
        plan: Plan,
        report: Callable[[Problem], None],
    ) -> None:
        self._store, self._setups, self._workers = store, setups, workers
        self.plan, self._report = plan, report
        self._started = time.monotonic()
        self._pages = self._failures = self._queued = self._judged = 0
        self._relevance = 0.0
        self._saving, self._counting = Chore(_SAVE_SECONDS), Chore(0.5)
        self._reclaiming = Chore(_RECLAIM_SECONDS)
        self.disk = Disk(store.folder)
        self.ending: Ending | None = None
        """A reason of the store's to fetch no more. It may pass."""
        self.paused = False
        self.retry_is_near = False
        self.floor = REVISIT if plan.refreshes else -1.0
        """Only URLs of a higher priority are fetched."""

        self._announced: bytes | None = None
        self.budget = Budget(store.database)
        self._own_pages: set[int] = set()
        self._learned = store.database.counter("tick")
        self._decided = store.database.counter(DECISIONS)
        self._judge = self._take_up_setup()
        store.frontier.requeue_failures(self.scope.seeds | self.scope.examples.keys())
        if plan.kind == "refresh all":
            store.frontier.requeue_all()
        while plan.kind == "refresh" and store.frontier.requeue_due(time.time(), revisits=True):
            pass

    @property
    def scope(self) -> Scope:
        return self._judge.scope

    @property
    def is_shared(self) -> bool:
        return self._store.database.is_shared

    def open_budget(self, alone: bool) -> None:
        """A worker keeps to its cluster's page limit, and sets one only where there is none."""
        plan = self.plan
        may_set = plan.max_pages is not None and (alone or self.budget.left() == math.inf)
        if may_set or not (plan.is_worker and self.is_shared):
            self.budget.set(plan.max_pages)

    def claim(
        self, wants: Mapping[str, int], busy: Mapping[str, set[int]]
    ) -> dict[str, list[Task]]:
        return self._store.frontier.claim(wants, busy, self.floor)

    def is_settled(self, id: int) -> bool:
        return self._store.frontier.is_settled(id)

    def record(self, results: Sequence[Result], fences: Mapping[str, int]) -> set[str]:
        """Returns the sites whose queues changed."""
        batch = Batch(self._store, self._judge, results, lifting=self.floor == REVISIT)
        touched = batch.record(fences)
        states = [entry.step.state for entry in batch.entries if not entry.listing]
        self._pages += states.count(State.FETCHED)
        self._failures += states.count(State.FAILED)
        self._own_pages.update(read.id for read in batch.reads if self.is_shared)
        self._judged += len(batch.relevances)
        self._relevance += sum(batch.relevances)
        self.disk.allowance -= sum(len(read.capture.body) for read in batch.reads)
        self.disk.allowance -= 50 * len(batch.offers)
        if self.disk.allowance <= 0:
            self._measure_disk()
        if batch.relevances and self._has_dried_up():
            self.floor = REVISIT
        return touched

    def poll(self) -> bool:
        """Take in what the clock and other processes have changed. True if URLs fell due."""
        store, now = self._store, time.time()
        decided = store.database.counter(DECISIONS)
        if self._setups.current() is not self._setup or decided != self._decided:
            if decided == self._decided:
                self._topics.save(self._judge.guide)
            self._decided = decided
            self._judge = self._take_up_setup()
            self.floor = REVISIT if self.plan.refreshes else -1.0
        requeued = store.frontier.requeue_due(now, revisits=self.plan.kind == "forever")
        store.frontier.settle_doubts()
        retry = store.frontier.next_retry()
        self.retry_is_near = retry is not None and retry - now <= QUICK_SECONDS
        self.paused = self.plan.kind == "forever" and bool(store.database.counter(PAUSED))
        self._measure_disk()
        if store.database.is_shared:
            self._learn_from_others()
        self.announce(self.ending or (Ending.DRIED_UP if self.dried_up else None))
        if self._judged:
            self._saving(lambda: self._topics.save(self._judge.guide))
        return self._probe() or bool(requeued)

    def announce(self, ending: Ending | None) -> None:
        """Let the console tell why nothing new is being fetched."""
        if (name := ending.name.encode() if ending else b"") != self._announced:
            self._store.database.set_blob(ENDING, name)
            self._announced = name

    def finish(self) -> None:
        self._store.frontier.settle_doubts()
        if self._pages and self._store.database.counter(DECISIONS) == self._decided:
            self._judge.guide.retrain()
            self._topics.save(self._judge.guide)
        for prober in self._judge.probers:
            prober.save()
        self._count_queue()

    def progress(self, ending: Ending | None = None) -> Progress:
        self._counting(self._count_queue)
        harvest = self._relevance / self._judged if self._judged else None
        seconds = time.monotonic() - self._started
        if ending is None and self.dried_up:
            ending = Ending.DRIED_UP
        return Progress(self._pages, self._failures, self._queued, seconds, harvest, ending)

    @property
    def dried_up(self) -> bool:
        return self.floor == REVISIT and not self.plan.refreshes

    def adopt(self, site: str, seed_site: str) -> None:
        """A seed has redirected to the HTTPS side of its host, which is the same site."""
        self._store.decisions.alias(site, seed_site, self.scope.weights[seed_site])
        self._judge.scope = scope_of(self._store, self.scope.settings)

    def _take_up_setup(self) -> LinkJudge:
        self._setup = self._setups.current()
        self._workers.recipe = self._setup.recipe
        scope = scope_of(self._store, self._setup.settings)
        plant(self._store, scope)
        self._rescope(scope)
        self._topics = Topics(self._store, self._setup)
        self._topics.read_files(self._workers, self._report)
        words, analyser = self._topics.settings.topic, self._setup.analyser
        probers = [Prober(self._store, form, words, analyser) for form in scope.settings.forms]
        return LinkJudge(scope, self._topics.guide(), probers)

    def _probe(self) -> bool:
        asked = False
        for prober in self._judge.probers:
            if query := prober.next_query(self._report):
                query.lifted = self.floor == REVISIT
                self._store.frontier.offer([self._judge.scoped(query)])
                prober.save()
                asked = True
        return asked

    def _rescope(self, scope: Scope) -> None:
        settings = scope.settings
        leaves_links = settings.hard_focus or settings.chosen_strategy == "fish"

        def judge(url: str, depth: int, priority: float) -> Cause | None:
            low = priority < settings.min_score or (leaves_links and priority <= 0)
            return scope.refusal(url, depth) or (Cause.UNPROMISING if low else None)

        deciding = {"include", "exclude", "max_depth", "min_score", "allow_private"}
        signature = json.dumps(
            [
                settings.model_dump(mode="json", include=deciding),
                [settings.stays, leaves_links, sorted(scope.weights)],
                self._store.decisions.standings(),
            ],
            sort_keys=True,
        ).encode()
        if self._store.database.blob(_SCOPE) != signature:
            self._store.frontier.rescope(judge)
            self._store.database.set_blob(_SCOPE, signature)

    def _learn_from_others(self) -> None:
        """So that every worker's model rests on the whole cluster's pages, or a sample of them."""
        since, self._learned = self._learned, self._store.database.counter("tick")
        if self.scope.settings.focused:
            ids = set(self._store.curation.stored_since(since, _LEARNED_AT_ONCE)) - self._own_pages
            for page, reading in self._topics.readings(self._store.curation.judged_among([*ids])):
                self._judge.guide.observe(page.id, reading, seed=page.depth == 0)
        self._own_pages.clear()

    def _has_dried_up(self) -> bool:
        dry = self._judged >= _PAGES_BEFORE_DRY and self._judge.guide.dried_up
        limited = self.plan.max_pages is not None or self.plan.max_time is not None
        return dry and not (limited or (self.plan.is_worker and self.budget.left() < math.inf))

    def _measure_disk(self) -> None:
        unindexed = self._store.library.backlog()[1]
        self.ending = self.disk.measure(self.scope.settings.max_disk, unindexed)
        if self.ending is Ending.DISK_LIMIT:
            self._reclaiming(self._reclaim)
            self.ending = self.disk.measure(self.scope.settings.max_disk, unindexed)

    def _reclaim(self) -> None:
        with self._store.locks.hold("upkeep"):
            reclaim(self._store, _WASTE)

    def _count_queue(self) -> None:
        self._queued = self._store.reports.queued()
