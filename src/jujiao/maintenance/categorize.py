"""Filing pages in the directory's categories."""

from collections.abc import Iterable, Sequence

from jujiao.config.loader import Config
from jujiao.focus.classifier.page_features import PageFeatures
from jujiao.maintenance.relevance import Relevance
from jujiao.store.pages.derived import JudgedPage, Revision
from jujiao.store.store import Store

_SAMPLE = "directory sample"
_CORRECTIONS = 200


def file_pages(store: Store, config: Config, changed: Sequence[int], everything: bool) -> None:
    """File all pages again, or only those that have just changed."""
    curation, categories = store.derived, config.settings.categories
    if everything and not categories:
        curation.forget_categories()
    if not (categories and (everything or changed)):
        return

    from jujiao.focus.filing import Filer

    def chosen() -> Iterable[JudgedPage]:
        return curation.judged() if everything else curation.judged_among(changed)

    relevance = Relevance(store, config)
    examples: dict[str, list[PageFeatures]] = {}
    fixed: dict[int, str] = {}
    for category in categories:
        for id, reading in relevance.examples(category.examples):
            examples.setdefault(category.name, []).append(reading)
            fixed[id] = category.name
    corrections = store.decisions.filings()
    for id, reading in relevance.features_for(list(corrections)[:_CORRECTIONS]):
        for name in corrections[id]:
            examples.setdefault(name, []).append(reading)

    saved = None if everything else store.database.blob(_SAMPLE)
    filer = Filer(categories, config.analyser, examples, saved)
    for page, reading in relevance.features(chosen()):
        if not page.hidden:
            filer.observe(reading)
    if everything:
        store.database.set_blob(_SAMPLE, filer.dump())
    curation.revise(
        (page.id, Revision({"categories": names}, exported=True))
        for page, reading in relevance.features(chosen())
        if (names := fixed.get(page.id) or "\n".join(filer.file(reading))) != page.categories
    )
