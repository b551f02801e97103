"""What the index stores for a page, so that showing a hit needs no database."""

import json
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

from jujiao.core.pages import Field, IndexDoc
from jujiao.core.results import Hit
from jujiao.text.folding import fold

STRIDE = 400
"""The length of the stretches by which a place in the folded text is traced to the original."""
_SEPARATOR = b"\xff"  # Never part of UTF-8.


@dataclass(frozen=True, slots=True)
class Record:
    hit: Hit
    """All of a hit that doesn't depend on the query."""
    text: str
    """The main text, then whatever other prose can be found."""
    folded: str
    """Kept since folding a long page for each snippet would take longer than the search."""
    marks: tuple[int, ...]
    """Where each stretch of `text` ends in `folded`."""

    @classmethod
    def of(cls, doc: IndexDoc) -> Self:
        page = doc.page
        hit = Hit(
            url=page.url,
            title=page.title,
            copies=doc.copies,
            published=page.published.isoformat() if page.published else None,
            fetched=doc.fetched,
            author=page.author,
            language=page.language,
            filetype=page.filetype,
            keywords=doc.keywords,
            categories=doc.categories,
            fields=page.fields,
            relevance=doc.relevance,
            hidden=doc.hidden,
        )
        prose = (page.text, page.aside, *(field.value for field in page.fields))
        text = "\n".join(filter(None, prose))
        stretches = [fold(text[at : at + STRIDE]) for at in range(0, len(text), STRIDE)]
        return cls(hit, text, "".join(stretches), tuple(accumulate(map(len, stretches))))

    def around(self, place: int) -> tuple[int, int]:
        """A range of `text` with a stretch or more on each side of a place in `folded`."""
        stretch = bisect_right(self.marks, place)
        return max(0, stretch - 1) * STRIDE, min(len(self.text), (stretch + 2) * STRIDE)

    def to_bytes(self) -> bytes:
        facts = {name: getattr(self.hit, name) for name in _STORED}
        facts["fields"] = [(field.name, field.value) for field in self.hit.fields]
        parts = (json.dumps([facts, self.marks], ensure_ascii=False), self.text, self.folded)
        return _SEPARATOR.join(part.encode(errors="replace") for part in parts)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        head, text, folded = (part.decode() for part in data.split(_SEPARATOR))
        facts, marks = json.loads(head)
        facts["fields"] = [Field(*pair) for pair in facts["fields"]]
        facts |= {name: tuple(value) for name, value in facts.items() if isinstance(value, list)}
        return cls(Hit(**facts), text, folded, tuple(marks))


_STORED = (
    *("url", "title", "copies", "published", "fetched", "author", "language", "filetype"),
    *("keywords", "categories", "relevance", "hidden"),
)
