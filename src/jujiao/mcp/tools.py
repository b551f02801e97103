"""The tools. A model reads their docstrings and the descriptions of their parameters."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated

from pydantic import Field

from jujiao.collection import Collection
from jujiao.core import limits
from jujiao.core.errors import InputError
from jujiao.core.names import DEFAULT_NEWS_DAYS
from jujiao.core.news import NewsItem
from jujiao.core.query import category_filter, narrowed
from jujiao.core.results import DEFAULT_HITS, Hit, Sort
from jujiao.core.urls import parse_typed
from jujiao.mcp import excerpts
from jujiao.mcp.replies import (
    Document,
    FoundPassage,
    Metadata,
    Novelties,
    Novelty,
    Passages,
    largest,
)

DEFAULT_REPLY_LENGTH = 20_000
_PASSAGE_LENGTH = 1200
_TITLE_LENGTH = 200
_MOST_RESULTS = 50

Query = Annotated[str, Field(max_length=limits.QUERY_LENGTH)]
Site = Annotated[str, Field(description="Only this domain, perhaps with a path: a.org/docs")]
Category = Annotated[str, Field(description="Only this category of the collection's directory.")]
Limit = Annotated[int, Field(ge=1, le=_MOST_RESULTS, description="The most results to give.")]
Offset = Annotated[int, Field(ge=0, le=limits.OFFSET, description="How many results to skip.")]
Budget = Annotated[
    int, Field(ge=1000, le=limits.REPLY_LENGTH, description="The most characters in the reply.")
]


@dataclass(frozen=True)
class Tools:
    """Reads a collection for an agent. For a `visitor`, without private pages or local paths."""

    _collection: Collection
    _visitor: bool

    def search(
        self,
        query: Query,
        site: Site = "",
        category: Category = "",
        after: Annotated[date | None, Field(description="Published on or after this day.")] = None,
        before: Annotated[date | None, Field(description="Published before this day.")] = None,
        sort: Sort = "relevance",
        limit: Limit = DEFAULT_HITS,
        offset: Offset = 0,
        max_chars: Budget = DEFAULT_REPLY_LENGTH,
    ) -> Passages:
        """Search the collection, and get each page's best passage with the link to its section.

        The query is a question or some words, in Chinese or English. "Quotes" ask for a phrase,
        -word leaves pages out, and OR joins alternatives.
        """
        dates = f"after:{after} " * bool(after) + f"before:{before}" * bool(before)
        query = narrowed(query, _filters(site, category) + dates)
        found = self._collection.search(
            query, limit=limit, offset=offset, sort=sort, visitor=self._visitor
        )
        length = min(_PASSAGE_LENGTH, max_chars // (2 * limit) + _TITLE_LENGTH)
        passages = [self._passage(hit, length) for hit in found.hits]
        meant = (found.did_you_mean or "")[:_TITLE_LENGTH]
        corrected = f"Nothing matched, so these are for: {meant}. " * found.corrected

        def reply(count: int) -> Passages:
            note = corrected + _how_to_go_on(offset + count, found.total)
            return Passages(results=passages[:count], note=note or None)

        return largest(reply, len(passages), max_chars)

    def fetch(
        self,
        id: Annotated[str, Field(description="A result's id, or the URL of a page or section.")],
        offset: Annotated[int, Field(ge=0, description="How many characters to skip.")] = 0,
        max_chars: Budget = DEFAULT_REPLY_LENGTH,
    ) -> Document:
        """Read a stored page as Markdown, or only one section if the id has a #fragment.

        A long text comes in parts, and `metadata` then says how to go on. The web is never asked.
        """
        url, _, fragment = id.strip().partition("#")
        if not (page := self._collection.page(url, self._visitor)):
            raise InputError(f"there is no page {url[:_TITLE_LENGTH]} here; search for it")
        everything = self._collection.sections(url, self._visitor)
        section = excerpts.section_at(everything, fragment)
        text = "".join(part.markdown for part in section or everything).rstrip()
        if offset > len(text):
            raise InputError(f"the offset is past the end, which is at {len(text)}")
        url = section[0].url if section else page.url
        is_long = not offset and len(text) > max_chars
        outline = excerpts.outline_of(section or everything, max_chars // 5 * is_long)

        def reply(length: int) -> Document:
            end = excerpts.cut_before(text, offset + length * 3 // 4, offset + length)
            goes_on = end < len(text)
            metadata = Metadata(
                page=page.url,
                headings=section[0].headings if section else None,
                language=page.language or None,
                author=page.author[:_TITLE_LENGTH] or None,
                published=page.published,
                fetched=page.fetched,
                length=len(text),
                sections=outline or None,
                next_offset=end if goes_on else None,
                note=f"For the rest, fetch this id with offset={end}." if goes_on else None,
            )
            title = page.title[:_TITLE_LENGTH]
            return Document(id=url, title=title, text=text[offset:end], url=url, metadata=metadata)

        return largest(reply, min(len(text) - offset, max_chars), max_chars)

    def news(
        self,
        query: Query = "",
        site: Site = "",
        category: Category = "",
        days: Annotated[int, Field(ge=1, le=limits.NEWS_DAYS)] = DEFAULT_NEWS_DAYS,
        limit: Limit = _MOST_RESULTS,
        offset: Offset = 0,
        max_chars: Budget = DEFAULT_REPLY_LENGTH,
    ) -> Novelties:
        """List what is new: the articles that appeared or were edited in the last days.

        The latest come first. With a query, only those that have all of its words are listed.
        """
        query = narrowed(query, _filters(site, category))
        news = self._collection.news(
            query, days=days, limit=limit, offset=offset, visitor=self._visitor
        )
        items = [_novelty(item, min(_PASSAGE_LENGTH, max_chars // 5)) for item in news.items]

        def reply(count: int) -> Novelties:
            shown = count if count < len(items) else limit
            note = f"For more, ask with offset={offset + shown}."
            return Novelties(
                results=items[:count], note=note if news.more or count < len(items) else None
            )

        return largest(reply, len(items), max_chars)

    def _passage(self, hit: Hit, length: int) -> FoundPassage:
        url = hit.section.url if hit.section else hit.url
        return FoundPassage(
            id=url,
            title=hit.title[:_TITLE_LENGTH],
            url=url,
            text=excerpts.passage_of(
                hit, self._collection.sections(hit.url, self._visitor), length
            ),
            section=hit.section.title if hit.section else None,
            published=hit.published,
            partial=hit.partial or None,
        )


def _novelty(item: NewsItem, length: int) -> Novelty:
    return Novelty(
        id=item.url,
        title=item.title[:_TITLE_LENGTH],
        url=item.url,
        text=item.after[:length],
        before=item.before[:length] if item.change == "changed" else None,
        change=item.change,
        time=item.time,
        published=item.published,
    )


def _filters(site: str, category: str) -> str:
    """Return these filters as they are written in a query, each with a space after it."""
    filters = []
    if site.strip():
        filters.append(f"site:{parse_typed(site.lstrip('*.')).partition('//')[2]}")
    if category.strip():
        filters.append(category_filter(category))
    return "".join(f"{each} " for each in filters)


def _how_to_go_on(shown: int, total: int) -> str:
    return f"There are {total:,} in all; for more, ask with offset={shown}." * (shown < total)
