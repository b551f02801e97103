"""The process that does the upkeep while pages pour in."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from jujiao.collection.wiring import Wiring
from jujiao.core.errors import JujiaoError
from jujiao.core.reports import Problem
from jujiao.crawl.children import serve
from jujiao.crawl.curator import Survey
from jujiao.crawl.setup import Setups
from jujiao.store.places import Places
from jujiao.store.store import Store


def _keep(folder: Path, places: Places) -> Callable[[Survey], None]:
    store = Store.open(folder, False, places)
    upkeep = Wiring(store, Setups(store.config, _ignore), _ignore).upkeep
    return lambda survey: upkeep.run(survey, wait=False)


def _ignore(_: Problem) -> None:
    """The parent reads the same settings, and tells of a bad edit."""


if __name__ == "__main__":
    # Without an answer the parent does the round itself, and so comes to report the error.
    with suppress(JujiaoError, OSError):
        serve(_keep)
