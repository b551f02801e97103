"""A page as it is exported. The field names are those of a JSON Lines export."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, Self

from jujiao.core.pages import StoredPage

Change = Literal["added", "changed", "deleted"]


@dataclass(frozen=True, slots=True)
class Exported:
    """One page of an export."""

    url: str
    title: str = ""
    text: str = ""
    markdown: str = ""
    aside: str = ""
    language: str = ""
    filetype: str = ""
    kind: str = ""
    author: str = ""
    published: str | None = None
    fetched: str | None = None
    canonical: str = ""
    keywords: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    fields: dict[str, list[str]] = field(default_factory=dict)
    relevance: float | None = None
    importance: float = 0.0
    hidden: bool = False
    is_copy: bool = False
    copies: tuple[str, ...] = ()
    change: Change | None = None
    """Only since a cursor."""
    error: str | None = None
    """Why `jujiao extract` could not read the file."""

    @classmethod
    def of(cls, doc: StoredPage, change: Change | None = None) -> Self:
        page = doc.page
        fields: dict[str, list[str]] = {}
        for pair in page.fields:
            fields.setdefault(pair.name, []).append(pair.value)
        return cls(
            url=page.url,
            title=page.title,
            text=page.text,
            markdown=page.markdown,
            aside=page.aside,
            language=page.language,
            filetype=page.filetype,
            kind=page.kind,
            author=page.author,
            published=page.published.isoformat() if page.published else None,
            fetched=datetime.fromtimestamp(doc.fetched, UTC).isoformat(timespec="seconds"),
            canonical=page.canonical,
            keywords=doc.keywords,
            categories=doc.categories,
            fields=fields,
            relevance=doc.relevance,
            importance=doc.importance,
            hidden=doc.hidden,
            is_copy=doc.original is not None,
            copies=doc.copies,
            change=change,
        )
