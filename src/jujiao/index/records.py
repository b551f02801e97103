"""What the index stores for a page, so that showing a hit needs no database."""

import json
from array import array
from dataclasses import astuple, dataclass
from typing import Self

from jujiao.core.pages import Field, Reference, StoredPage
from jujiao.core.results import Hit
from jujiao.index.outline import SectionTable
from jujiao.text.folding import Origins, fold, traced

_SEPARATOR = b"\xff"  # Never part of UTF-8.


@dataclass(frozen=True, slots=True)
class Record:
    """What the index stores for one page: its hit, and its text for snippets."""

    hit: Hit
    """All of a hit that doesn't depend on the query."""
    text: str
    """The main text, then whatever other prose can be found."""
    folded: str
    """Kept since folding a long page for each snippet would take longer than the search."""
    origins: Origins
    main_end: int
    """Where the main text ends in `folded`."""
    sections: SectionTable

    @classmethod
    def of(cls, doc: StoredPage) -> Self:
        page = doc.page
        hit = Hit(
            url=page.url,
            title=page.title,
            copies=doc.copies,
            published=page.published.isoformat() if page.published else None,
            fetched=doc.fetched,
            first_seen=doc.first_seen,
            changed=doc.changed,
            author=page.author,
            language=page.language,
            filetype=page.filetype,
            kind=page.kind,
            keywords=doc.keywords,
            categories=doc.categories,
            fields=page.fields,
            notice=doc.notice,
            attachments=doc.attachments,
            relevance=doc.relevance,
            hidden=doc.hidden,
        )
        others = filter(None, (page.aside, *(field.for_visitors().value for field in page.fields)))
        rest = "".join(f"\n{other}" for other in others)
        text = page.text + rest
        folded, origins = traced(text)
        main_end = len(folded) - len(fold(rest))
        return cls(hit, text, folded, origins, main_end, SectionTable.of(page.sections))

    def to_bytes(self) -> bytes:
        facts = {name: getattr(self.hit, name) for name in _STORED}
        facts["fields"] = [(field.name, field.value) for field in self.hit.fields]
        facts["notice"] = self.hit.notice and astuple(self.hit.notice)
        facts["attachments"] = list(map(astuple, self.hit.attachments))
        table = self.sections.starts, self.sections.titles, self.sections.fragments
        head = json.dumps([facts, self.main_end, table], ensure_ascii=False)
        parts = [part.encode(errors="replace") for part in (head, self.text, self.folded)]
        places = array("I", [*self.origins.folded, *self.origins.original])
        return _SEPARATOR.join([*parts, places.tobytes()])

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        head, text, folded, packed = data.split(_SEPARATOR, 3)
        facts, main_end, table = json.loads(head.decode())
        facts["fields"] = [Field(*pair) for pair in facts["fields"]]
        facts["notice"] = facts["notice"] and Reference(*facts["notice"])
        facts["attachments"] = [Reference(*pair) for pair in facts["attachments"]]
        facts |= {name: tuple(value) for name, value in facts.items() if type(value) is list}
        places = array("I", packed)
        half = len(places) // 2
        origins = Origins(places[:half], places[half:]) if places else Origins()
        texts = text.decode(), folded.decode()
        return cls(Hit(**facts), *texts, origins, main_end, SectionTable(*table))


_STORED = (
    *("url", "title", "copies", "published", "fetched", "author", "language", "filetype"),
    *("first_seen", "changed", "kind", "keywords", "categories", "relevance", "hidden"),
)
