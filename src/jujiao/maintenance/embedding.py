"""The job that gives pages their vectors, a few at a time so that a kill loses little."""

import time

from jujiao.core.pages import Page
from jujiao.embedding.embedder import EmbeddingModel
from jujiao.maintenance.job import Job, JobContext
from jujiao.store.cursors import Cursor
from jujiao.store.pages.vectors import PageVectors
from jujiao.store.store import Store

OPENING_TOKENS = 256
"""A page says first what it is about, and the time taken grows in step with the tokens."""

_PAGES_AT_ONCE = 8
_OPENING_LENGTH = 4000


class Embedding(Job):
    """Makes the vectors that are missing, and all of them again when the model changes."""

    name = "embedding"

    def __init__(self, background: bool) -> None:
        self._background = background

    def basis(self, context: JobContext) -> object:
        model = context.embedder.find()
        return model and model.name

    def has_work(self, context: JobContext, cursor: Cursor) -> bool:
        return bool(context.embedder.find() and context.store.vectors.outdated(1))

    def work(self, context: JobContext, cursor: Cursor, afresh: bool) -> None:
        if model := context.embedder.find():
            if afresh:
                context.store.vectors.keep_only(model.name)
            while self._embed_some(context.store, model) and time.monotonic() < context.deadline:
                pass

    def _embed_some(self, store: Store, model: EmbeddingModel) -> bool:
        """Returns False if nothing was left to do."""
        checksums = store.vectors.outdated(_PAGES_AT_ONCE)
        live = [stored for stored in store.reader.get(list(checksums)) if stored.live]
        texts = [opening(stored.page) for stored in live]
        rows = model.encode(texts, OPENING_TOKENS, self._background).astype("<f2") if live else ()
        parts = {stored.id: [row.tobytes()] for stored, row in zip(live, rows, strict=True)}
        if checksums:
            made = {id: PageVectors(each, parts.get(id, ())) for id, each in checksums.items()}
            store.vectors.put(model.name, made)
        return bool(checksums)


def opening(page: Page) -> str:
    """Returns the text that stands for a whole page."""
    return f"{page.title}\n{(page.text or page.aside)[:_OPENING_LENGTH]}".strip()
