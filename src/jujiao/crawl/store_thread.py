"""The one thread on which a crawl talks to the store. Only sockets and timers run on its loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class StoreThread(ThreadPoolExecutor):
    """Await it with a function and its arguments, to have that run on the thread."""

    def __init__(self) -> None:
        super().__init__(1, "jujiao-store")

    async def __call__(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.wrap_future(self.submit(work, *args, **kwargs))
