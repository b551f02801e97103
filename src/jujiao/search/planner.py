"""From a query's tree to what the index is asked: which pages match, and what ranks them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import assert_never

from jujiao.core.query import AndNode, Filter, Group, Node, NotNode, OrNode, Quoted, Words
from jujiao.index.base import Snapshot
from jujiao.index.clauses import EVERYTHING, NOTHING, Clause, IndexField, Signal, all_of, any_of
from jujiao.search import filters
from jujiao.search.expansion import (
    Concept,
    QueryExpander,
    match_anywhere,
    match_near,
    match_phrase,
    match_word,
)
from jujiao.search.signals import signals_of
from jujiao.text.analyser import Analyser
from jujiao.text.folding import fold
from jujiao.text.quantities import quantities
from jujiao.text.tokens import LETTER, runs

_STARRED = re.compile(rf"(?<!{LETTER})(?<!\*)({LETTER}{{2,}})\*(?!\w|\*)")
"""The start of a word, as in `firew*`. Not `2*pi`, `x**2` or a word between stars."""
_MOST_STARS = 4
_COMPLETIONS = 50


@dataclass(frozen=True, slots=True)
class QueryPlan:
    """What the index is asked for one query: the pages that match, and the signals that rank."""

    full: Clause
    """The pages that match the whole query."""
    loose: Clause
    """Those, and the pages that lack only some plain words."""
    unfiltered: Clause
    """The pages of `full` before the query's filters and exclusions are applied."""
    signals: tuple[Signal, ...] = ()
    words: tuple[str, ...] = ()
    """The words to highlight, folded."""
    phrases: tuple[str, ...] = ()
    """The phrases to highlight, folded."""
    plain: tuple[str, ...] = ()
    """The plain words, folded."""
    text: str = ""
    """The words and phrases that are sought, as they were typed."""
    plain_text: str = ""
    """The same of the plain words alone."""
    required: Clause = EVERYTHING
    """The pages that pass the query's quotes, operators and filters."""


class Planner:
    """Makes the plan of one query. It gathers that query's words, so it is used only once."""

    def __init__(self, expander: QueryExpander, analyser: Analyser, snapshot: Snapshot) -> None:
        self._expander = expander
        self._analyser = analyser
        self._snapshot = snapshot
        self._texts: list[str] = []
        self._alternatives: list[str] = []
        self._words: list[str] = []
        self._phrases: list[str] = []
        self._field_words: list[str] = []

    def plan(self, query: Group) -> QueryPlan:
        plain: list[Concept] = []
        plain_texts: list[str] = []
        strict: list[Clause] = []
        narrowing: list[Clause] = []
        for is_plain, items in groupby(self._items(query), lambda item: isinstance(item, Words)):
            if is_plain:
                text = " ".join(item.text for item in items if isinstance(item, Words))
                plain += self._concepts(text, wanted=True)
                plain_texts.append(text)
                continue
            for item in items:
                if clause := self._clause(item, wanted=True):
                    (narrowing if isinstance(item, Filter | NotNode) else strict).append(clause)
        wants_text = bool(self._words or self._phrases)
        plain = self._without_stop_words(plain) or ([] if wants_text else plain)
        if not (plain or strict or narrowing):
            return QueryPlan(NOTHING, NOTHING, NOTHING)
        whole = [quantity for text in plain_texts for quantity in quantities(fold(text))]
        self._phrases += whole
        matches = [self._match(concept, wanted=True) for concept in plain]
        full = all_of([*strict, *matches, *map(match_phrase, whole)])
        # Beside a phrase a partial hit needs no plain word. Beside a mere filter it needs one.
        pieces = [piece for concept in plain for piece in self._pieces(concept)]
        loose = all_of(strict if wants_text or not plain else [*strict, any_of(pieces)])
        return QueryPlan(
            full=all_of([full, *narrowing]),
            loose=all_of([loose, *narrowing]),
            unfiltered=full,
            signals=signals_of(list(map(fold, self._texts)), self._alternatives, self._analyser),
            words=tuple(dict.fromkeys(self._words + self._alternatives + self._field_words)),
            phrases=tuple(dict.fromkeys(self._phrases)),
            plain=tuple(word for concept in plain for word in concept.words),
            text=" ".join(self._texts),
            plain_text=" ".join(plain_texts) if plain else "",
            required=all_of([*strict, *narrowing]),
        )

    def _items(self, group: Group) -> Iterator[Node]:
        """The group's items, with those that only look like filters turned back into text."""
        for item in group.items:
            if isinstance(item, Filter) and self._filter(item) is None:
                yield from (Words(item.name), item.value)
            else:
                yield item

    def _clause(self, node: Node, wanted: bool) -> Clause | None:
        """Return the node's clause, or None if it has nothing to seek, such as signs alone.

        `wanted` is false under NOT, where words neither rank nor are highlighted.
        """
        match node:
            case Words(text):
                concepts = self._concepts(text, wanted)
                held = [
                    self._match(one, wanted)
                    for one in self._without_stop_words(concepts) or concepts
                ]
                held += map(match_phrase, quantities(fold(text)))
                return all_of(held) if held else None
            case Quoted(text, slop):
                if not runs(folded := fold(text)):
                    return None
                phrases = self._analyser.cut(runs(folded)) if slop else [folded]
                if wanted:
                    self._texts.append(text)
                    self._phrases += phrases
                return match_near(phrases, slop) if slop else match_phrase(folded)
            case Filter(name, value):
                if (clause := self._filter(node)) is None:
                    return self._clause(Group((Words(name), value)), wanted)
                if wanted and filters.is_about_text(node):
                    self._texts.append(value.text)
                    self._field_words += runs(fold(value.text))
                return clause
            case NotNode(item):
                clause = self._clause(item, not wanted)
                return clause and all_of([], without=[clause])
            case AndNode(items) | Group(items) | OrNode(items):
                clauses = [c for item in items if (c := self._clause(item, wanted))]
                return (
                    (any_of if isinstance(node, OrNode) else all_of)(clauses) if clauses else None
                )
        assert_never(node)

    def _filter(self, node: Filter) -> Clause | None:
        return filters.clause_of(node, self._analyser, self._snapshot)

    def _concepts(self, text: str, wanted: bool) -> list[Concept]:
        words = self._expander.words(text)
        if wanted and words:
            self._texts.append(text)
        # Synonyms widen a query, so they must not widen what it leaves out.
        concepts = self._expander.concepts(words) if wanted else (Concept((w,)) for w in words)
        starred = _STARRED.findall(fold(text))[:_MOST_STARS]
        return [self._completed(one) if one.words[-1] in starred else one for one in concepts]

    def _completed(self, concept: Concept) -> Concept:
        """Return the concept with the commonest words that begin with its last one."""
        *others, start = concept.words
        words = sorted(self._snapshot.completions(IndexField.UNITS, [start], _COMPLETIONS))
        completed = (" ".join([*others, word]) for word in words if word != start)
        return Concept(concept.words, (*concept.alternatives, *completed))

    def _without_stop_words(self, concepts: list[Concept]) -> list[Concept]:
        stop_words = self._analyser.stop_words
        return [
            concept
            for concept in concepts
            if concept.alternatives or not stop_words.issuperset(concept.words)
        ]

    def _match(self, concept: Concept, wanted: bool) -> Clause:
        if wanted:
            self._words += concept.words
            self._alternatives += concept.alternatives
        return self._expander.match_concept(concept, in_compounds=wanted)

    def _pieces(self, concept: Concept) -> Iterator[Clause]:
        """Yield the clauses that make a partial hit: each word, or each word inside one."""
        for word in concept.words:
            inner = self._analyser.parts(word) or self._analyser.without_stop_words(runs(word))
            yield from (match_anywhere(piece, self._analyser) for piece in inner or [word])
        yield from (match_word(word, self._analyser) for word in concept.alternatives)
