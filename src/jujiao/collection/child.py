"""A child process with the collection open, which runs a job or a search when it is asked."""

from pathlib import Path
from typing import Any

from jujiao.collection.opening import open_store
from jujiao.collection.services import Services
from jujiao.config.loader import ConfigLoader
from jujiao.core.reports import Problem
from jujiao.maintenance.job import Job
from jujiao.process.children import serve
from jujiao.search.searcher import SearchRequest
from jujiao.store.backends import Backends


class _OpenCollection:
    def __init__(self, folder: Path, backends: Backends) -> None:
        store, files = open_store(folder, False, backends)
        self._services = Services(store, ConfigLoader(files, store.database, _ignore), _ignore)

    def __call__(self, task: Job | SearchRequest, *arguments: Any) -> object:
        if isinstance(task, SearchRequest):
            return self._services.search_here(task, *arguments)
        task.run(self._services.job_context(*arguments), wait=False)
        return None


def _ignore(_: Problem) -> None:
    """The parent reads the same settings, and tells of a bad edit."""


if __name__ == "__main__":
    serve(_OpenCollection)
