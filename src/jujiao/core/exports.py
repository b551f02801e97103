"""A page as it is exported. The field names are those of a JSON Lines export."""

import re
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal, Self

from jujiao.core.pages import Reference, StoredPage
from jujiao.core.urls import is_local, public_url

Change = Literal["added", "changed", "deleted"]

_LOCAL_LINK = re.compile(r"(?<=\]\(<)file:[^>\n]*|(?<=\]\()file:[^\s)]*")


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
    first_seen: str | None = None
    changed: str | None = None
    canonical: str = ""
    keywords: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    fields: dict[str, list[str]] = field(default_factory=dict)
    relevance: float | None = None
    importance: float = 0.0
    hidden: bool = False
    is_copy: bool = False
    copies: tuple[str, ...] = ()
    notice: Reference | None = None
    """For an attachment, the article that it belongs to."""
    attachments: tuple[Reference, ...] = ()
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
            fetched=_instant(doc.fetched),
            first_seen=_instant(doc.first_seen) if doc.first_seen else None,
            changed=_instant(doc.changed) if doc.changed else None,
            canonical=page.canonical,
            keywords=doc.keywords,
            categories=doc.categories,
            fields=fields,
            relevance=doc.relevance,
            importance=doc.importance,
            hidden=doc.hidden,
            is_copy=doc.original is not None,
            copies=doc.copies,
            notice=doc.notice,
            attachments=doc.attachments,
            change=change,
        )

    def for_visitors(self) -> Self:
        """Return the page with aliases in place of the URLs of local files."""
        markdown = self.markdown
        if is_local(self.url):  # Its relative links lead to local files too.
            markdown = _LOCAL_LINK.sub(lambda link: public_url(link[0]), markdown)
        return replace(
            self,
            url=public_url(self.url),
            canonical=public_url(self.canonical),
            copies=tuple(map(public_url, self.copies)),
            fields={name: list(map(public_url, own)) for name, own in self.fields.items()},
            markdown=markdown,
        )


def _instant(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds")
