"""How the hits divide by site, language, file type, year and category."""

import re

from jujiao.core.query import category_filter
from jujiao.core.results import FacetValue
from jujiao.index.base import Snapshot
from jujiao.index.clauses import Clause
from jujiao.index.entries import FACETS

_MOST_VALUES = 20


def facets_of(snapshot: Snapshot, match: Clause) -> dict[str, tuple[FacetValue, ...]]:
    """The commonest values of each facet; for dates, the latest."""
    facets = {}
    for facet, counts in snapshot.tally(match, FACETS).items():
        if facet == "date":
            values = sorted(counts, reverse=True)
        else:
            values = [value for _, value in sorted((-n, value) for value, n in counts.items())]
        facets[facet] = tuple(
            FacetValue(value, counts[value], _filter(facet, value))
            for value in values[:_MOST_VALUES]
        )
    return facets


def _filter(facet: str, value: str) -> str:
    if facet == "date":
        return f"after:{value} before:{int(value) + 1:04}"
    if facet == "category":
        return category_filter(value)
    name = "lang" if facet == "language" else facet
    return f'{name}:"{value}"' if re.search(r"[\s()]", value) else f"{name}:{value}"
