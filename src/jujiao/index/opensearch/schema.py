"""Entries and clauses in OpenSearch's terms, made to match and score as in Tantivy."""

from base64 import b64encode
from collections.abc import Sequence
from typing import assert_never

from jujiao.index import clauses
from jujiao.index.clauses import POSITIONAL, WHOLE, Clause, Signal, Slot
from jujiao.index.entries import FACETS, Entry
from jujiao.index.opensearch.client import Json

MOST_CLAUSES = 1024
"""What a server allows in one query by default."""
LISTS = {slot: f"{slot}_list" for slot in (Slot.UNITS, Slot.WORDS, Slot.HINTS)}
"""OpenSearch can't walk its vocabulary, so a page lists its tokens in the slots to complete."""
LISTED_LENGTH = 64
_TOKEN_LENGTH = 10_000  # Lucene refuses a whole page for one token of 32 KiB.
_RANGE_CLAUSES = 4
_PAGES: Json = {"exists": {"field": "id"}}
"""The note of the last commit and the tombstones of deleted pages have no id."""


def definition(shards: int, replicas: int) -> Json:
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
                **{slot: _slot_field(slot) for slot in Slot},
                **dict.fromkeys([*FACETS, *LISTS.values()], column),
                "id": {"type": "long"},
                "group": {"type": "long", "index": False},
                "published": {"type": "integer"},
                "prior": {"type": "float", "index": False},
                "record": {"type": "binary", "store": True},
                "commit": {"type": "object", "enabled": False},
            },
        },
    }


def _slot_field(slot: Slot) -> Json:
    return {
        "type": "text",
        "analyzer": "whole" if slot in WHOLE else "spaced",
        "index_options": "positions" if slot in POSITIONAL else "freqs",
        **({"position_increment_gap": 1} if slot in POSITIONAL else {}),
    }


def document_of(entry: Entry) -> Json:
    values = {slot: list(filter(None, own)) for slot, own in entry.values.items()}
    return {
        # Lucene measures a token's rarity among the pages that have its field, and Tantivy among
        # all. So an empty slot gets a token that no query has.
        **{slot: own or ("" if slot in WHOLE else "_") for slot, own in values.items()},
        **{field: _listed(slot, values[slot]) for slot, field in LISTS.items()},
        **entry.facets,
        "id": entry.id,
        "group": entry.group,
        "published": entry.published,
        "prior": entry.prior,
        "record": b64encode(entry.record).decode(),
    }


def _listed(slot: Slot, values: list[str]) -> list[str]:
    tokens = set(values if slot in WHOLE else " ".join(values).split())
    return [token for token in tokens if len(token) <= LISTED_LENGTH]


def query_of(clause: Clause) -> Json:
    match clause:
        case clauses.Term(slot, token):
            return {"term": {slot: token}}
        case clauses.Row(slot, tokens):
            return {"match_phrase": {slot: " ".join(tokens)}}
        case clauses.Near(first, second, gap):
            ends = [{"span_term": {Slot.UNITS: unit}} for unit in (first, second)]
            return {"span_near": {"clauses": ends, "slop": gap, "in_order": False}}
        case clauses.Published(first, last):
            return {"range": {"published": {"gte": first, "lte": last}}}
        case clauses.Ids(ids):
            return {"ids": {"values": list(map(str, ids))}}
        case clauses.Some(choices):
            sets, others = _gathered(choices)
            queries = [{"terms": {slot: own}} for slot, own in sets.items()]
            queries += map(query_of, others)
            return {"bool": {"should": queries}} if queries else {"match_none": {}}
        case clauses.Every(wanted, unwanted):
            filters = list(map(query_of, wanted)) or [_PAGES]
            return {"bool": {"filter": filters, "must_not": query_of(clauses.Some(unwanted))}}
    assert_never(clause)


def cost_of(clause: Clause) -> int:
    """At most how many of MOST_CLAUSES its query takes."""
    match clause:
        case clauses.Some(choices):
            sets, others = _gathered(choices)
            return max(1, len(sets) + sum(map(cost_of, others)))
        case clauses.Every(wanted, unwanted):
            return max(1, sum(map(cost_of, wanted))) + cost_of(clauses.Some(unwanted))
        case clauses.Near():
            return 2
        case clauses.Published():
            return _RANGE_CLAUSES
    return 1


def _gathered(choices: Sequence[Clause]) -> tuple[dict[Slot, list[str]], list[Clause]]:
    """Single tokens by slot, since a set of them counts as one clause, and the other choices."""
    sets: dict[Slot, list[str]] = {}
    others: list[Clause] = []
    for choice in choices:
        if isinstance(choice, clauses.Term):
            sets.setdefault(choice.slot, []).append(choice.token)
        else:
            others.append(choice)
    return sets, others


def scored_query_of(match: Clause, signals: Sequence[Signal]) -> Json:
    """Signals that find no room beside the match are left out, from the last."""
    query: Json = {"constant_score": {"filter": query_of(match)}}
    if signals:
        shoulds = [
            {"bool": {"must": query_of(signal.clause), "boost": signal.boost}}
            for signal in signals[: MOST_CLAUSES - cost_of(match)]
        ]
        query = {"bool": {"filter": query_of(match), "should": shoulds}}
    return {"function_score": {"query": query, "field_value_factor": {"field": "prior"}}}
