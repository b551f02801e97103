"""What a page of results shows around its hits: filters, page numbers and categories."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from jujiao.core import limits
from jujiao.core.query import narrowed, word_filter
from jujiao.core.results import DEFAULT_HITS, Results

PAGE_SIZE = DEFAULT_HITS
LAST_PAGE = limits.OFFSET // PAGE_SIZE + 1
_PAGE_LINKS = 7
_RECENT = {"Past day": "after:1d", "Past week": "after:7d", "Past month": "after:30d"}


@dataclass(frozen=True, slots=True)
class FilterLink:
    """A link that switches a facet's value or a cluster on or off."""

    label: str
    count: int | None
    """None for a cluster, which knows only the top hits."""
    on: bool
    query: str
    """The whole query once it is switched."""


@dataclass(frozen=True, slots=True)
class CategoryNode:
    """A category of the directory."""

    path: str
    count: int
    children: tuple["CategoryNode", ...]

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


def choices(query: str, results: Results) -> dict[str, list[FilterLink]]:
    """Return the links of the clusters and of each facet. One that narrows nothing is left out."""
    groups = {"clusters": [_choice(query, c.label, None, c.query) for c in results.clusters]}
    for facet, values in results.facets.items():
        group = [_choice(query, value.value, value.count, value.query) for value in values]
        if any(choice.on or choice.count != results.total for choice in group):
            groups[facet] = group
    return {name: group for name, group in groups.items() if group}


def recent_choices(query: str, results: Results) -> list[FilterLink]:
    """Return the links for the past day, week and month, of which at most one is on."""
    words = query.split(" ")
    plain = " ".join(word for word in words if word not in _RECENT.values())
    if plain == query and not (results.trend and results.trend.bars):
        return []
    return [
        FilterLink(label, None, since in words, plain if since in words else narrowed(plain, since))
        for label, since in _RECENT.items()
    ]


def related_queries(query: str, results: Results) -> dict[str, str]:
    """Return for each related term the query for those hits that have it."""
    return {term: narrowed(query, word_filter("intext", term)) for term in results.related}


def _choice(query: str, label: str, count: int | None, addition: str) -> FilterLink:
    before, on, after = f" {query} ".partition(f" {addition} ")
    return FilterLink(
        label, count, bool(on), f"{before} {after}".strip() if on else narrowed(query, addition)
    )


def page_numbers(current: int, total: int) -> range:
    """Return the numbers of the result pages to link to, around the current one."""
    last = min(-(-total // PAGE_SIZE), LAST_PAGE)
    first = max(1, min(current - _PAGE_LINKS // 2, last - _PAGE_LINKS + 1))
    return range(first, min(first + _PAGE_LINKS, last + 1))


def branches(
    paths: Iterable[str], counts: Mapping[str, int], under: str
) -> tuple[CategoryNode, ...]:
    """Return the categories directly under `under` ("" for the top), in the operator's order."""
    start = f"{under}/" if under else ""
    below = [path for path in paths if path.startswith(start)]
    children = dict.fromkeys(start + path.removeprefix(start).partition("/")[0] for path in below)
    return tuple(
        CategoryNode(child, counts.get(child, 0), branches(below, counts, child))
        for child in children
    )
