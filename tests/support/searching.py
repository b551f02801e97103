"""A real index and searcher over a few pages."""

from dataclasses import fields

from jujiao.core.pages import Page, Section, StoredPage
from jujiao.core.urls import id_of
from jujiao.index.tantivy.index import TantivyIndex
from jujiao.search import searcher
from jujiao.text.analyser import Analyser

ANALYSER = Analyser()
_PAGE_FACTS = {field.name for field in fields(Page)}


class Searcher(searcher.Searcher):
    """Takes a query and its options as `Collection` does."""

    def search(self, query, **options):
        return super().search(searcher.SearchRequest(query, **options))


def url_of(name):
    return name if "://" in name else f"http://pages.test/?{name}"


def doc(name, text="", **facts):
    """A page at a URL or under a short name, with any facts of `Page` and `StoredPage`."""
    page = Page(url_of(name), text=text, **{k: v for k, v in facts.items() if k in _PAGE_FACTS})
    return StoredPage(
        id_of(page.url), page, **{k: v for k, v in facts.items() if k not in _PAGE_FACTS}
    )


def sectioned(name, *parts, **facts):
    """A page of sections, each given as its title, its fragment and its text."""
    text, sections = "", []
    for title, fragment, body in parts:
        start, text = len(text), text + f"{title}\n{body}\n".lstrip()
        sections.append(Section((title,) if title else (), fragment, start, len(text), 0, 0))
    return doc(name, text, sections=tuple(sections), **facts)


def index_of(folder, docs, analyser=ANALYSER):
    index = TantivyIndex(folder, analyser)
    with index.rebuilding() as writer:
        writer.put(docs)
    return index


def searcher_of(folder, docs, **options):
    return Searcher(index_of(folder, docs), ANALYSER, **options)


def names(results, partial=None):
    """The hits' names in order: all, or only the full or the partial ones."""
    hits = [hit for hit in results.hits if partial in (None, hit.partial)]
    return [hit.url.removeprefix(url_of("")) for hit in hits]


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]
