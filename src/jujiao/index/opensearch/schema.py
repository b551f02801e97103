"""Entries and clauses in OpenSearch's terms, made to match and score as in Tantivy."""

from base64 import b64encode
from collections.abc import Sequence
from typing import assert_never

from jujiao.index import clauses
from jujiao.index.clauses import POSITIONAL, WHOLE, Clause, IndexField, Signal, TimeField
from jujiao.index.entries import TALLIED, IndexEntry
from jujiao.index.opensearch.client import Json

MOST_CLAUSES = 1024
"""What a server allows in one query by default."""
LISTS = {field: f"{field}_list" for field in (IndexField.UNITS, IndexField.WORDS, IndexField.HINTS)}
"""OpenSearch can't walk its vocabulary, so a page lists its tokens in the fields to complete."""
LISTED_LENGTH = 64
_TOKEN_LENGTH = 10_000  # Lucene refuses a whole page for one token of 32 KiB.
_RANGE_CLAUSES = 4
_PAGES: Json = {"exists": {"field": "id"}}
"""The note of the last commit and the tombstones of deleted pages have no id."""


def definition(shards: int, replicas: int) -> Json:
    """Return the settings and mappings with which an index is created."""
    column = {"type": "keyword", "index": False, "ignore_above": _TOKEN_LENGTH}
    return {
        "settings": {
            "number_of_shards": shards,
            "auto_expand_replicas": f"0-{replicas}",  # As many of them as there are other nodes.
            "refresh_interval": -1,
            "max_result_window": 2**31 - 1,
            "max_regex_length": MOST_CLAUSES * LISTED_LENGTH,
            "analysis": {
                "tokenizer": {"spaced": {"type": "whitespace", "max_token_length": 2**20}},
                "filter": {"fitting": {"type": "length", "max": _TOKEN_LENGTH}},
                "analyzer": {
                    "spaced": {"tokenizer": "spaced", "filter": ["fitting"]},
                    "whole": {"tokenizer": "keyword", "filter": ["fitting"]},
                },
            },
        },
        "mappings": {
            "dynamic": "strict",
            "_source": {"includes": ["commit"]},
            "properties": {
                **{field: _mapping_of(field) for field in IndexField},
                **dict.fromkeys([*TALLIED, *LISTS.values()], column),
                "id": {"type": "long"},
                "group": {"type": "long", "index": False},
                **{time: {"type": "long"} for time in TimeField},
                "recency": {"type": "long", "index": False},
                "prior": {"type": "float", "index": False},
                "record": {"type": "binary", "store": True},
                "commit": {"type": "object", "enabled": False},
            },
        },
    }


def _mapping_of(field: IndexField) -> Json:
    return {
        "type": "text",
        "analyzer": "whole" if field in WHOLE else "spaced",
        "index_options": "positions" if field in POSITIONAL else "freqs",
        **({"position_increment_gap": 1} if field in POSITIONAL else {}),
    }


def document_of(entry: IndexEntry) -> Json:
    values = {field: list(filter(None, own)) for field, own in entry.values.items()}
    return {
        # Lucene measures a token's rarity among the pages that have its field, and Tantivy among
        # all. So an empty field gets a token that no query has.
        **{field: own or ("" if field in WHOLE else "_") for field, own in values.items()},
        **{name: _listed(field, values[field]) for field, name in LISTS.items()},
        **entry.facets,
        "id": entry.id,
        "group": entry.group,
        **{str(name): time for name, time in entry.times.items()},
        "recency": entry.recency,
        "prior": entry.prior,
        "record": b64encode(entry.record).decode(),
    }


def _listed(field: IndexField, values: list[str]) -> list[str]:
    tokens = set(values if field in WHOLE else " ".join(values).split())
    return [token for token in tokens if len(token) <= LISTED_LENGTH]


def query_of(clause: Clause) -> Json:
    match clause:
        case clauses.Term(field, token):
            return {"term": {field: token}}
        case clauses.Phrase(field, tokens):
            return {"match_phrase": {field: " ".join(tokens)}}
        case clauses.Near(first, second, gap):
            ends = [{"span_term": {IndexField.UNITS: unit}} for unit in (first, second)]
            return {"span_near": {"clauses": ends, "slop": gap, "in_order": False}}
        case clauses.Between(time, first, last):
            return {"range": {time: {"gte": first, "lte": last}}}
        case clauses.Ids(ids):
            return {"ids": {"values": list(map(str, ids))}}
        case clauses.Or(choices):
            sets, others = _gathered(choices)
            queries = [{"terms": {field: own}} for field, own in sets.items()]
            queries += map(query_of, others)
            return {"bool": {"should": queries}} if queries else {"match_none": {}}
        case clauses.And(wanted, unwanted):
            filters = list(map(query_of, wanted)) or [_PAGES]
            return {"bool": {"filter": filters, "must_not": query_of(clauses.Or(unwanted))}}
    assert_never(clause)


def cost_of(clause: Clause) -> int:
    """Return at most how many of MOST_CLAUSES the clause's query takes."""
    match clause:
        case clauses.Or(choices):
            sets, others = _gathered(choices)
            return max(1, len(sets) + sum(map(cost_of, others)))
        case clauses.And(wanted, unwanted):
            return max(1, sum(map(cost_of, wanted))) + cost_of(clauses.Or(unwanted))
        case clauses.Near():
            return 2
        case clauses.Between():
            return _RANGE_CLAUSES
    return 1


def _gathered(choices: Sequence[Clause]) -> tuple[dict[IndexField, list[str]], list[Clause]]:
    """Single tokens by field, since a set of them counts as one clause, and the other choices."""
    sets: dict[IndexField, list[str]] = {}
    others: list[Clause] = []
    for choice in choices:
        if isinstance(choice, clauses.Term):
            sets.setdefault(choice.field, []).append(choice.token)
        else:
            others.append(choice)
    return sets, others


def scored_query_of(match: Clause, signals: Sequence[Signal]) -> Json:
    """Return a query that scores by the signals. The last are dropped if there are too many."""
    query: Json = {"constant_score": {"filter": query_of(match)}}
    if signals:
        shoulds = list(map(_signal_query, signals[: MOST_CLAUSES - cost_of(match)]))
        query = {"bool": {"filter": query_of(match), "should": shoulds}}
    return {"function_score": {"query": query, "field_value_factor": {"field": "prior"}}}


def _signal_query(signal: Signal) -> Json:
    if signal.is_flat:
        return {"constant_score": {"filter": query_of(signal.clause), "boost": signal.boost}}
    return {"bool": {"must": query_of(signal.clause), "boost": signal.boost}}
