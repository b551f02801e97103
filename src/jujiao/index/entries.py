"""A page as every engine is given it: tokens for each field, values to count, and a prior."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from jujiao.core.pages import Field, IndexDoc
from jujiao.core.urls import site_of
from jujiao.index.clauses import GROUPED, HIDDEN, RESTRICTED, IndexField
from jujiao.index.records import Record
from jujiao.text.analyser import Analyser
from jujiao.text.folding import HAN, fold
from jujiao.text.tokens import bigrams, has_han, is_han, runs, units

_REVISION = 5
"""Raise it with any change to what an entry or a record holds."""
FACETS = ("site", "language", "filetype", "date", "category")
FORMAT = " ".join([str(_REVISION), *IndexField, *FACETS])
"""An index made in another format must be rebuilt."""
PRIOR_RANGE = (0.25, 25.0)

_IMPORTANCE_GAIN = 0.15
_RELEVANCE_GAIN = 0.3
# Damped, or a heavy seed's every page would come before the right page of another site.
_SEED_WEIGHT_POWER = 0.4
_LEAD_WORDS = 50
_NAME_LENGTH = 60
_PIECE = 2**18
_BETWEEN_WORDS = re.compile(r"[\n 。]")
_TITLE_BREAK = re.compile(rf"\s[-–·]\s|[—|｜»]|:\s|[_-](?=[{HAN}])")
_NUMBERING = re.compile(r"^\d+(?:\.\d+)*\.\s")


@dataclass(frozen=True, slots=True)
class IndexEntry:
    id: int
    group: int
    values: dict[IndexField, list[str]]
    """One empty position parts two values, so that no `Phrase` matches across them."""
    facets: dict[str, list[str]]
    published: int
    """The date's ordinal, or 0."""
    prior: float
    """What multiplies the page's score for any query, within PRIOR_RANGE."""
    record: bytes


def entry_of(doc: IndexDoc, analyser: Analyser) -> IndexEntry:
    page, record = doc.page, Record.of(doc)
    fields = page.fields
    if page.author and Field("author", page.author) not in fields:
        fields += (Field("author", page.author),)
    title, text, aside, anchors = (
        _tokens_of(folded, analyser)
        for folded in (
            fold(page.title),
            record.folded[: record.main_end],
            fold("\n".join([page.aside, *(field.value for field in fields)])),
            fold(doc.anchors),
        )
    )
    findable = [part for part in (title, text, aside, anchors) if part.units]
    scopes = (Field("intitle", page.title), Field("inurl", unquote(page.url)), *fields)
    values = {
        IndexField.UNITS: [part.units for part in findable],
        IndexField.GRAMS: [part.grams for part in findable],
        IndexField.SCOPED: [
            " ".join(scoped(field.name, field.value, analyser)) for field in scopes
        ],
        IndexField.TAGS: [*_tags(doc), *{tag("has", scope_of(field.name)) for field in fields}],
        IndexField.WORDS: [title.words, text.words],
        IndexField.LEAD: [" ".join(text.words.split(" ", _LEAD_WORDS)[:_LEAD_WORDS])],
        IndexField.TITLE: [title.words],
        IndexField.ASIDE: [aside.words],
        IndexField.ANCHORS: [anchors.words],
        IndexField.NAMES: _names(page.title, page.url),
        IndexField.HINTS: [] if doc.hidden else _hints(doc),
    }
    return IndexEntry(
        id=doc.id,
        group=doc.id if doc.original is None else doc.original,
        values=values,
        facets=_facets(doc),
        published=page.published.toordinal() if page.published else 0,
        prior=_prior(doc),
        record=record.to_bytes(),
    )


def tag(name: str, value: str) -> str:
    return f"{name}:{_encodable(fold(value))}"


def scope_of(name: str) -> str:
    """A record field's name as a query spells it: `Release date` is `release_date`."""
    return "_".join(runs(fold(name)))


def scoped(name: str, text: str, analyser: Analyser) -> list[str]:
    scope = scope_of(name)
    return [f"{scope}:{stem}" for stem in analyser.stems(units(fold(text)))]


def name_of(text: str) -> str:
    """A text as one token of IndexField.NAMES."""
    return " ".join(units(fold(text)))


class _Tokens(NamedTuple):
    """One text's tokens for the fields of these names, joined by spaces."""

    units: str
    grams: str
    words: str


_NO_TOKENS = _Tokens("", "", "")


def _tokens_of(folded: str, analyser: Analyser) -> _Tokens:
    """In pieces, since a list of words takes many times the memory of their text."""
    if len(folded) <= _PIECE:
        return _tokens_of_piece(folded, analyser)
    pieces, start = [], 0
    while start < len(folded):
        gap = _BETWEEN_WORDS.search(folded, start + _PIECE)
        end = gap.end() if gap else len(folded)
        pieces.append(_tokens_of_piece(folded[start:end], analyser))
        start = end
    return _Tokens(*(" ".join(filter(None, field)) for field in zip(*pieces, strict=True)))


def _tokens_of_piece(folded: str, analyser: Analyser) -> _Tokens:
    if not folded:
        return _NO_TOKENS
    text, stop_words = runs(folded), analyser.stop_words
    if not has_han(folded):
        stems = analyser.stems(text)
        words = [stem for run, stem in zip(text, stems, strict=True) if run not in stop_words]
        return _Tokens(" ".join(text), " ".join(stems), " ".join(words))
    spaced, pairs, others = [], [], []
    for run in text:
        if is_han(run):
            spaced.append(" ".join(run))
            pairs.append(" ".join(bigrams(run)))
        else:
            spaced.append(run)
            others.append(run)
    stems = analyser.stems(others)
    stem_of = dict(zip(others, stems, strict=True))
    words = analyser.without_stop_words(analyser.cut(text))
    long_words = (word for word in words if len(word) > 2 and word not in stem_of)
    parts = [part for word in long_words for part in analyser.parts(word)]
    terms = [*map(stem_of.get, words, words), *parts]  # A Chinese word is its own stem.
    return _Tokens(" ".join(spaced), " ".join(pairs + stems), " ".join(terms))


def _tags(doc: IndexDoc) -> Iterator[str]:
    page = doc.page
    yield from (tag("site", site) for site in _sites(page.url))
    yield from (tag("category", path) for path in _with_ancestors(doc.categories))
    yield tag("lang", page.language)
    yield tag("filetype", page.filetype)
    if doc.hidden:
        yield HIDDEN.token
    if doc.restricted:
        yield RESTRICTED.token
    if doc.copies or doc.original is not None:
        yield GROUPED.token


def _sites(url: str) -> set[str]:
    """Every value of `site:` that finds the URL: its host and the domains above it."""
    site = site_of(url)
    host = re.sub(r":\d+$", "", site)
    labels = host.split(".")
    is_address = labels[-1].isdigit() or host.startswith("[")
    above = [] if is_address else [".".join(labels[at:]) for at in range(1, len(labels))]
    return {site, host, f"www.{site}", f"www.{host}", *above} if site else set()


def _with_ancestors(categories: tuple[str, ...]) -> list[str]:
    paths = (category.split("/") for category in categories)
    return sorted({"/".join(path[: end + 1]) for path in paths for end in range(len(path))})


def _facets(doc: IndexDoc) -> dict[str, list[str]]:
    page = doc.page
    values = (
        [site_of(page.url)],
        [page.language],
        [page.filetype],
        [f"{page.published.year:04}" if page.published else ""],
        _with_ancestors(doc.categories),
    )
    return {
        name: [_encodable(value) for value in found if value]
        for name, found in zip(FACETS, values, strict=True)
    }


def _names(title: str, url: str) -> list[str]:
    path = unquote(url.partition("?")[0]).removesuffix("/")
    file_name = re.sub(r"\.\w{2,5}$", "", path.rpartition("/")[2])
    return [name_of(name) for name in (title_head(title), file_name) if len(name) <= _NAME_LENGTH]


def title_head(title: str) -> str:
    """A title without its chapter number, its subtitle and its site's name."""
    return _TITLE_BREAK.split(_NUMBERING.sub("", title), maxsplit=1)[0]


def _hints(doc: IndexDoc) -> list[str]:
    hints = {" ".join(fold(hint).split()) for hint in (title_head(doc.page.title), *doc.keywords)}
    return [_encodable(hint) for hint in hints if 1 < len(hint) <= _NAME_LENGTH]


def _prior(doc: IndexDoc) -> float:
    prior: float = doc.weight**_SEED_WEIGHT_POWER
    prior *= 1 + _IMPORTANCE_GAIN * doc.importance
    if doc.relevance is not None:
        prior *= 1 + _RELEVANCE_GAIN * (doc.relevance - 0.5)
    return min(max(prior, PRIOR_RANGE[0]), PRIOR_RANGE[1])


def _encodable(text: str) -> str:
    """Without the lone surrogates that JSON input can hold."""
    return text.encode(errors="replace").decode()
