"""A child process with the collection open, which does a round of upkeep or a search when asked.

Where it fails, its parent does the same work itself, and so comes to report the error.
"""

from contextlib import suppress
from pathlib import Path

from jujiao.collection.opening import open_store
from jujiao.collection.services import Services
from jujiao.config.loader import ConfigLoader
from jujiao.core.errors import InputError, JujiaoError
from jujiao.core.reports import Problem
from jujiao.core.results import Results
from jujiao.maintenance.schedule import Survey
from jujiao.process.children import serve
from jujiao.search.searcher import SearchRequest
from jujiao.store.backends import Backends


class _Deputy:
    def __init__(self, folder: Path, backends: Backends) -> None:
        store, files = open_store(folder, False, backends)
        self._services = Services(store, ConfigLoader(files, _ignore), _ignore)

    def __call__(self, task: Survey | SearchRequest, visitor: bool = True) -> Results | None:
        if isinstance(task, Survey):
            self._services.upkeep.run(task, wait=False)
            return None
        try:
            return self._services.search_here(task, visitor)
        except InputError:  # Anyone can type a bad query, which must not cost a process.
            return None


def _ignore(_: Problem) -> None:
    """The parent reads the same settings, and tells of a bad edit."""


if __name__ == "__main__":
    with suppress(JujiaoError, OSError):
        serve(_Deputy)
