"""How the hits divide by site, language, file type, year and category."""

import re
from collections import Counter
from collections.abc import Mapping
from datetime import MAXYEAR

from jujiao.core.query import category_filter
from jujiao.core.results import FacetValue
from jujiao.index.base import Snapshot
from jujiao.index.clauses import Clause, IndexField, Term, all_of
from jujiao.index.entries import FACETS, site_names, tag

_MOST_VALUES = 20


def facets_of(snapshot: Snapshot, match: Clause) -> dict[str, tuple[FacetValue, ...]]:
    """Return each facet's commonest values, or for dates the latest.

    A value's count is the total that its filter gives.
    """
    facets = {}
    for facet, tally in snapshot.tally(match, FACETS).items():
        shown = _ranked(facet, tally)[:_MOST_VALUES]
        counts = filter_totals(snapshot, match, facet, tally, shown)
        facets[facet] = tuple(
            FacetValue(value, counts[value], _filter(facet, value))
            for value in _ranked(facet, counts)
        )
    return facets


def filter_totals(
    snapshot: Snapshot, match: Clause, facet: str, tally: Mapping[str, int], values: list[str]
) -> dict[str, int]:
    """Return how many hits each value's filter keeps, given how many have the value itself.

    The two differ where a filter finds other values too: a site's subdomains and ports, or a
    category that is spelt in another case or script. Only those are counted again.
    """
    names = (site_names(value) if facet == "site" else [value] for value in tally)
    found = Counter(tag(facet, name) for own in names for name in own)
    totals = {value: tally[value] for value in values}
    for value in values:
        if found[token := tag(facet, value)] > 1:
            totals[value] = snapshot.search(all_of([match, Term(IndexField.TAGS, token)])).total
    return totals


def _ranked(facet: str, counts: Mapping[str, int]) -> list[str]:
    if facet == "date":
        return sorted(counts, reverse=True)
    return sorted(counts, key=lambda value: (-counts[value], value))


def _filter(facet: str, value: str) -> str:
    if facet == "date":
        end = f" before:{int(value) + 1:04}" if int(value) < MAXYEAR else ""
        return f"after:{value}{end}"
    if facet == "category":
        return category_filter(value)
    name = "lang" if facet == "language" else facet
    return f'{name}:"{value}"' if re.search(r"[\s()]", value) else f"{name}:{value}"
