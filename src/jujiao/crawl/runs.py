"""One run of the crawler, from start to end, on a thread of its own."""

import asyncio
import resource
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

from jujiao.core.errors import JujiaoError
from jujiao.core.reports import Problem, Progress
from jujiao.crawl.clerk import Clerk, Plan
from jujiao.crawl.setup import Setups
from jujiao.crawl.workers import Workers
from jujiao.store.store import Store

_OPEN_FILES = 8192


def run_crawl(
    store: Store,
    setups: Setups,
    plan: Plan,
    stop: threading.Event,
    watch: Callable[[Progress], None],
    report: Callable[[Problem], None],
) -> Progress:
    with ExitStack() as stack:
        try:
            stack.enter_context(store.job("crawl", wait=False))
        except BlockingIOError:
            raise JujiaoError(
                f"another crawler is already running on {store.folder}; "
                "`jujiao add` gives it more seeds"
            ) from None
        workers = stack.enter_context(Workers(setups.current().recipe))
        workers.warm_up()
        stack.callback(store.archive.close)
        _allow_many_sockets()
        # Only now, so that the workers start up while the HTTP client loads.
        from jujiao.crawl.crawler import Crawler

        crawler = Crawler(
            store, Clerk(store, setups, workers, plan, report), workers, plan, stop, watch
        )
        # The caller's thread may have an event loop running already, as a notebook's has.
        thread = stack.enter_context(ThreadPoolExecutor(1, "jujiao-crawl"))
        running = thread.submit(lambda: asyncio.run(crawler.run()))
        try:
            return running.result()
        except KeyboardInterrupt:
            stop.set()
            return running.result()


def _allow_many_sockets() -> None:
    """Each site keeps a connection open between requests, and the usual limit is 1,024 or less."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _OPEN_FILES:
        with suppress(ValueError):
            wanted = _OPEN_FILES if hard < 0 else min(hard, _OPEN_FILES)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
