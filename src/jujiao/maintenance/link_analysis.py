"""Link analysis over the whole collection: importance, hubs and anchor text."""

from collections.abc import Iterator

from jujiao.core import limits
from jujiao.corpus.anchors import AnchorTexts
from jujiao.corpus.links import LinkGraph, importance
from jujiao.store.pages.derived import Revision
from jujiao.store.pages.graph import LinkedPage
from jujiao.store.store import Store

# A smaller move of importance is not worth indexing the page again.
_NOTICEABLE = 0.05
_HUBS = 100


def analyse_links(store: Store) -> None:
    """Store every page's importance, hub score and anchor text, where they have changed."""
    redirects = _final(store.graph.redirects())
    pages: list[LinkedPage] = []

    def rows() -> Iterator[tuple[int, bytes]]:
        for page, targets in store.graph.pages():
            pages.append(page)
            yield page.id, targets

    graph = LinkGraph.build(rows(), redirects)
    if not len(graph.targets):
        unlinked = Revision({"importance": None, "anchors": "", "hub": 0.0})
        store.derived.revise((page.id, unlinked) for page in pages if page.importance is not None)
        return
    relevance = [1.0 if page.relevance is None else page.relevance for page in pages]
    ranks = importance(graph.pagerank(relevance)).tolist()
    scores = graph.hits(relevance)[0]
    hubs = {int(place): float(scores[place]) for place in scores.argsort()[-_HUBS:]}

    anchors = AnchorTexts()
    for target, text, in_content in store.graph.anchors({*redirects, *graph.ids.tolist()}):
        anchors.add(redirects.get(target, target), text, in_content)

    def revisions() -> Iterator[tuple[int, Revision]]:
        for place, (page, rank) in enumerate(zip(pages, ranks, strict=True)):
            text, hub = anchors.text_of(page.id), hubs.get(place, 0.0)
            moved = page.importance is None or abs(rank - page.importance) > _NOTICEABLE
            if moved or set(text.splitlines()) != set(page.anchors.splitlines()):
                yield page.id, Revision({"importance": rank, "anchors": text, "hub": hub})
            elif hub != page.hub:
                yield page.id, Revision({"hub": hub}, visible=False)

    store.derived.revise(revisions())
    store.duplicates.ungroup_copies()


def _final(redirects: dict[int, int]) -> dict[int, int]:
    """Each redirect to the end of its chain."""
    final = {}
    for source, target in redirects.items():
        for _ in range(limits.REDIRECTS):
            target = redirects.get(target, target)
        final[source] = target
    return final
