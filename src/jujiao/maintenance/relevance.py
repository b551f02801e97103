"""The topic model's life in the store: its lessons, its saved state, and judging pages again."""

from collections.abc import Iterable, Iterator
from itertools import islice

from jujiao.config.loader import Config
from jujiao.core.urls import id_of, is_web
from jujiao.focus.classifier.page_features import PageFeatures, features_of
from jujiao.focus.guide import Guide
from jujiao.store.pages.derived import JudgedPage, Revision
from jujiao.store.store import Store

_MODEL = "topic model"
_SAMPLE = 5000
_AT_ONCE = 500
# A smaller drift of relevance is stored, but is not worth indexing the page again.
_NOTICEABLE = 0.2
_TELLING = 0.005


class Relevance:
    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._config = config
        self.settings = config.settings.with_whole_topic()

    def guide(self, afresh: bool = False) -> Guide:
        """The saved model or, if the topic has changed, one learned from the stored pages."""
        saved = None if afresh else self._store.database.blob(_MODEL)
        guide = Guide(self.settings, self._config.analyser, saved)
        if self.settings.focused:
            self.teach(guide)
            if not guide.restored:
                for page, reading in self.features(islice(self._store.derived.judged(), _SAMPLE)):
                    guide.observe(page.id, reading, seed=page.depth == 0)
                guide.retrain()
        return guide

    def save(self, guide: Guide) -> None:
        if self.settings.focused:
            self._store.database.set_blob(_MODEL, guide.dump())

    def teach(self, guide: Guide) -> None:
        """The examples, the counter-examples, and last the marks, which overrule both."""
        for on_topic in (True, False):
            sources = self.settings.examples if on_topic else self.settings.counter_examples
            for id, reading in self.examples(sources):
                guide.teach(id, reading, on_topic)
        marks = self._store.decisions.marks()
        for id, reading in self.features_for(marks):
            guide.teach(id, reading, marks[id])

    def mark(self, id: int, on_topic: bool | None) -> None:
        self._store.decisions.mark(id, on_topic)
        guide = self.guide()
        for _, reading in self.features_for([id]):
            guide.teach(id, reading, on_topic)
        guide.retrain()
        self.save(guide)
        self._store.derived.revise(self._verdicts(guide, self._store.derived.judged_among([id])))

    def reasons(self, id: int, limit: int) -> tuple[tuple[str, float], ...]:
        """The words that decided a page's relevance."""
        guide = self.guide()
        found = (guide.reasons(reading, limit) for _, reading in self.features_for([id]))
        return tuple(
            (word, float(weight)) for word, weight in next(found, []) if abs(weight) >= _TELLING
        )

    def examples(self, sources: Iterable[str]) -> Iterator[tuple[int, PageFeatures]]:
        """Those that have been fetched or read."""
        for source in sources:
            if is_web(source):
                yield from self.features_for([self._store.reports.destination(source)])
            elif kept := self._store.decisions.example(source):
                yield id_of(source), PageFeatures.load(kept)

    def features_for(self, ids: Iterable[int]) -> Iterator[tuple[int, PageFeatures]]:
        pages = self._store.derived.judged_among(list(ids))
        return ((page.id, reading) for page, reading in self.features(pages))

    def features(self, pages: Iterable[JudgedPage]) -> Iterator[tuple[JudgedPage, PageFeatures]]:
        """A page that was stored before there was a topic gets its reading now."""
        remaining = iter(pages)
        while batch := list(islice(remaining, _AT_ONCE)):
            unread = self._store.reader.get([page.id for page in batch if page.features is None])
            made = {s.id: features_of(s.page, self._config.analyser).dump() for s in unread}
            self._store.derived.keep_features(made)
            yield from ((page, PageFeatures.load(page.features or made[page.id])) for page in batch)

    def judge_again(self) -> None:
        """Give every stored page the current model's verdict."""
        if self.settings.focused:
            self._store.derived.revise(self._verdicts(self.guide(), self._store.derived.judged()))
        else:
            self._store.derived.forget_verdicts()

    def _verdicts(
        self, guide: Guide, pages: Iterable[JudgedPage]
    ) -> Iterator[tuple[int, Revision]]:
        marks = self._store.decisions.marks()
        unwanted = {id for id, _ in self.examples(self.settings.counter_examples)}
        for page, reading in self.features(pages):
            mark = marks.get(page.id)
            if page.is_attachment and mark is None:
                continue
            relevance, hidden = (
                guide.judge(page.id, reading) if mark is None else (float(mark), not mark)
            )
            is_seed = page.depth == 0 and page.id not in unwanted
            hidden = hidden and not (is_seed or page.imported)
            if (relevance, hidden) != (page.relevance, page.hidden):
                moved = page.relevance is None or abs(relevance - page.relevance) > _NOTICEABLE
                values = {"relevance": float(relevance), "hidden": bool(hidden)}
                if hidden == page.hidden:
                    yield page.id, Revision(values, visible=moved)
                else:  # A hidden page must not stand for its copies.
                    yield page.id, Revision(values | {"grouped": False}, exported=True)
