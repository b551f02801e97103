"""What the search box on other sites shows. Its script is `static/box.js`."""

import re
from dataclasses import dataclass

from fastapi import APIRouter

from jujiao.core import limits
from jujiao.core.results import Hit, Results, SectionLink, Span
from jujiao.web.public.api import Words
from jujiao.web.rendering import Json
from jujiao.web.visits import ThisVisit, Visit

router = APIRouter(prefix="/api", tags=["search"])

_PAGES = 6
_SECTIONS = 3
_WORD = re.compile(r"\w+")
_UNFINISHED_WORD = re.compile(r"(?<![\w:.-])[A-Za-z]{2,}\Z", re.ASCII)


@dataclass(frozen=True, slots=True)
class BoxHit:
    """A page, with the sections in it that match."""

    url: str
    title: str
    title_highlights: tuple[Span, ...]
    snippet: str
    highlights: tuple[Span, ...]
    sections: list[SectionLink]


@dataclass(frozen=True, slots=True)
class BoxResults:
    query: str
    """The query that gave these hits, which may be a completion of the one that was typed."""
    total: int
    hits: list[BoxHit]
    color: str | None


@router.get("/box", response_model=BoxResults)
def box(visit: ThisVisit, q: Words = "") -> Json:
    """A few pages with their matching sections, for a query whose last word may be unfinished."""

    def search(query: str) -> Results:
        return visit.collection.search(query, limit=_PAGES, visitor=visit.visitor)

    results = search(q)
    if not _is_answered(results) and len(q) < limits.QUERY_LENGTH and _UNFINISHED_WORD.search(q):
        completed = search(f"{q}*")
        q, results = (f"{q}*", completed) if _is_answered(completed) else (q, results)
    hits = [
        BoxHit(h.url, h.title, h.title_highlights, h.snippet, h.highlights, _sections(visit, h, q))
        for h in results.hits
    ]
    return Json(BoxResults(q, results.total, hits, visit.settings.color))


def _is_answered(results: Results) -> bool:
    return not (results.corrected or all(hit.partial for hit in results.hits))


def _sections(visit: Visit, hit: Hit, query: str) -> list[SectionLink]:
    """Return the hit's own section, then others whose heading has the query's words, or text."""
    if not hit.section:
        return []
    words = _WORD.findall(query.casefold())

    def has_words(text: str) -> bool:
        folded = text.casefold()
        return all(word in folded for word in words)

    matching = [
        section
        for section in visit.collection.sections(hit.url, visit.visitor)
        if "#" in section.url
        and section.headings not in ((), (hit.title,))
        and has_words(section.text)
    ]
    links = {hit.section.url: hit.section}
    for section in sorted(matching, key=lambda section: not has_words(section.headings[-1])):
        links.setdefault(section.url, SectionLink(section.headings[-1], section.url))
    return list(links.values())[:_SECTIONS]
