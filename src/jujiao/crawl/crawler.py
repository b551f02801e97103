"""The crawl loop: record what has arrived, lease sites, claim their URLs, and dispatch."""

import asyncio
import math
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import ParamSpec, TypeVar

from jujiao.core.reports import Ending, Progress
from jujiao.core.urls import is_upgrade, site_of
from jujiao.crawl.clerk import Clerk, Plan
from jujiao.crawl.dispatcher import Dispatcher
from jujiao.crawl.scheduler import Job, Scheduler
from jujiao.crawl.visitor import Visitor
from jujiao.crawl.workers import BACKLOG_BYTES, Workers
from jujiao.store.leases import Lease, Leases
from jujiao.store.store import Store

_POLL_SECONDS = 0.5
_GRACE_SECONDS = 2.0
# When no site is waiting for it, a batch is given this long to grow: each costs an fsync.
_GATHER_SECONDS = 0.04
_MOST_SITES = 2000
_MOST_SITES_WITH_TOPIC = 200

P = ParamSpec("P")
T = TypeVar("T")


class Crawler:
    def __init__(
        self,
        store: Store,
        clerk: Clerk,
        workers: Workers,
        plan: Plan,
        stop: threading.Event,
        watch: Callable[[Progress], None],
    ) -> None:
        self._store, self._clerk, self._workers = store, clerk, workers
        self._plan, self._stop, self._watch = plan, stop, watch
        self._leases = Leases(store.database)
        self._scheduler = Scheduler()
        self._desk = ThreadPoolExecutor(1, "jujiao-store")
        self._deadline = time.monotonic() + (math.inf if plan.max_time is None else plan.max_time)
        self._polled = -math.inf
        self._floor = clerk.floor

    async def run(self) -> Progress:
        budget = math.inf if self._plan.max_pages is None else self._plan.max_pages
        self._visitor = Visitor(self._clerk.scope)
        self._dispatcher = Dispatcher(
            self._scheduler, self._visitor, self._workers, self._route, budget
        )
        with self._desk:
            try:
                await self._aside(self._leases.start_alone)
                ending = await self._loop()
            finally:
                await self._dispatcher.cancel()
                await self._visitor.close()
            await self._record()
            returned = [site.standing() for site in self._scheduler.sites.values()]
            await self._aside(self._leases.exchange, returned, 0, self._floor)
            await self._aside(self._clerk.finish)
            return await self._aside(self._clerk.progress, ending)

    async def _loop(self) -> Ending:
        dispatcher, give_up_at = self._dispatcher, math.inf
        while True:
            dispatcher.news.clear()
            touched = await self._record()
            idle = self._is_idle() and not touched
            polled = idle or time.monotonic() - self._polled >= _POLL_SECONDS
            if polled and await self._poll():
                idle = False
            if polled or touched - self._scheduler.sites.keys():
                await self._lease(returning=polled)
            await self._claim(touched)

            ending = self._ending()
            dispatcher.holding = bool(ending or self._clerk.ending or self._clerk.paused)
            dispatcher.most_bytes = min(BACKLOG_BYTES, self._clerk.disk.allowance)
            dispatcher.dispatch()
            if ending in (Ending.STOPPED, Ending.TIME):
                give_up_at = min(give_up_at, time.monotonic() + _GRACE_SECONDS)
            if ending and (not dispatcher.busy or time.monotonic() >= give_up_at):
                return ending
            if self._is_idle() and self._plan.kind != "forever" and not self._clerk.retry_is_near:
                if idle:
                    return Ending.DRIED_UP if self._clerk.dried_up else Ending.DONE
                continue
            await self._wait()

    def _ending(self) -> Ending | None:
        if self._stop.is_set():
            return Ending.STOPPED
        if time.monotonic() >= self._deadline:
            return Ending.TIME
        if self._dispatcher.budget <= 0:
            return Ending.PAGES
        return None if self._plan.kind == "forever" else self._clerk.ending

    def _is_idle(self) -> bool:
        sites = self._scheduler.sites.values()
        return not self._dispatcher.busy and all(site.spent for site in sites)

    async def _wait(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(
                min(_POLL_SECONDS, self._deadline - time.monotonic()) + 0.01
            ):
                await self._dispatcher.news.wait()
        if not self._scheduler.ordered and self._dispatcher.parsing:
            await asyncio.sleep(_GATHER_SECONDS)

    async def _record(self) -> set[str]:
        results = self._dispatcher.take_results()
        if not results:
            return set()
        touched = await self._aside(self._clerk.record, results)
        self._dispatcher.recorded(results)
        tasks = [task for result in results for task in result.held]
        self._scheduler.release(tasks)
        for name in {site_of(task.url) for task in tasks} & self._scheduler.sites.keys():
            self._scheduler.wake(self._scheduler.sites[name])
        return touched

    async def _poll(self) -> bool:
        """True if URLs have been queued."""
        self._polled = time.monotonic()
        requeued = await self._aside(self._clerk.poll)
        self._watch(await self._aside(self._clerk.progress))
        settings = self._clerk.scope.settings
        self._scheduler.ordered = settings.chosen_strategy != "breadth"
        self._scheduler.choosy = settings.chosen_strategy not in ("breadth", "depth")
        changed = self._visitor.scope is not self._clerk.scope
        if changed:
            self._visitor.follow(self._clerk.scope)
        for name, site in self._scheduler.sites.items() if changed or requeued else ():
            site.drained = False
            site.throttle.pace = self._visitor.pace(name)
            site.weight = self._clerk.scope.weights.get(name, 1.0)
        return requeued

    async def _lease(self, returning: bool) -> None:
        """Give back the sites that are spent and, if there are too many, the least promising."""
        scheduler = self._scheduler
        most = _MOST_SITES_WITH_TOPIC if scheduler.choosy else _MOST_SITES
        idle = [site for site in scheduler.sites.values() if site.idle]
        returned = {site for site in idle if site.spent and returning}
        if len(scheduler.sites) - len(returned) >= most:
            returned.update(sorted(idle, key=scheduler.promise)[: most // 10])
        for site in returned:
            scheduler.drop(site)
        standings = [site.standing() for site in returned]
        room = max(0, most - len(scheduler.sites))
        for lease in await self._aside(self._leases.exchange, standings, room, self._clerk.floor):
            self._admit(lease)

    def _admit(self, lease: Lease) -> None:
        self._scheduler.admit(lease, self._visitor.pace(lease.name))

    async def _claim(self, touched: set[str]) -> None:
        sites, floor = self._scheduler.sites, self._clerk.floor
        for name in sites if floor != self._floor else touched & sites.keys():
            sites[name].drained = False
        stale = sites.keys() if floor != self._floor else touched if self._scheduler.ordered else ()
        self._floor = floor
        wants = {
            name: site.stock
            for name, site in sites.items()
            if name in stale or (not site.drained and 2 * len(site.queue) < site.stock)
        }
        if wants:
            busy = {name: set(sites[name].busy) for name in wants}
            claimed = await self._aside(self._store.frontier.claim, wants, busy, floor)
            for name, tasks in claimed.items():
                sites[name].refill(tasks)
                self._scheduler.wake(sites[name])
        self._scheduler.review(time.time())

    async def _route(self, job: Job) -> bool:
        """Hand a redirect to its target's site, unless the target is fetched in its own right."""
        target, source = job.task, job.trail[-1].task
        name, seed_site = site_of(target.url), site_of(source.url)
        scope = self._clerk.scope
        upgraded = source.depth == 0 and is_upgrade(source.url, target.url)
        if upgraded and scope.is_own(seed_site) and not scope.is_own(name):
            await self._aside(self._clerk.adopt, name, seed_site)
            self._visitor.follow(self._clerk.scope)
        returns = any(hop.task.id == target.id for hop in job.trail)
        if not returns and await self._aside(self._store.frontier.is_settled, target.id):
            return False
        if name not in self._scheduler.sites and (
            lease := await self._aside(self._leases.take, name)
        ):
            self._admit(lease)
        site = self._scheduler.sites.get(name)
        if site is None or site.throttle.postponed or (target.id in site.busy and not returns):
            return False
        site.busy.add(target.id)
        site.queue = deque(task for task in site.queue if task.id != target.id)
        site.hops.append(job)
        self._scheduler.wake(site)
        return True

    async def _aside(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Only sockets and timers run on the event loop."""
        return await asyncio.wrap_future(self._desk.submit(work, *args, **kwargs))
