"""What the index stores for a page, so that showing a hit needs no database."""

import json
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

from jujiao.core.pages import Field, IndexDoc
from jujiao.core.results import Hit
from jujiao.text.folding import fold, origins

_STRIDE = 400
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
    main_end: int
    """Where the main text ends in `folded`."""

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
        others = filter(None, (page.aside, *(field.value for field in page.fields)))
        rest = "".join(f"\n{other}" for other in others)
        text = page.text + rest
        stretches = [fold(text[at : at + _STRIDE]) for at in range(0, len(text), _STRIDE)]
        folded, marks = "".join(stretches), tuple(accumulate(map(len, stretches)))
        return cls(hit, text, folded, marks, main_end=len(folded) - len(fold(rest)))

    def origin(self, place: int) -> int:
        """The place in `text` for a place in `folded`."""
        stretch = bisect_right(self.marks, place)
        start = min(stretch * _STRIDE, len(self.text))
        offset = place - (self.marks[stretch - 1] if stretch else 0)
        return start + origins(self.text[start : start + _STRIDE])[offset]

    def to_bytes(self) -> bytes:
        facts = {name: getattr(self.hit, name) for name in _STORED}
        facts["fields"] = [(field.name, field.value) for field in self.hit.fields]
        head = json.dumps([facts, self.marks, self.main_end], ensure_ascii=False)
        parts = (head, self.text, self.folded)
        return _SEPARATOR.join(part.encode(errors="replace") for part in parts)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        head, text, folded = (part.decode() for part in data.split(_SEPARATOR))
        facts, marks, main_end = json.loads(head)
        facts["fields"] = [Field(*pair) for pair in facts["fields"]]
        facts |= {name: tuple(value) for name, value in facts.items() if isinstance(value, list)}
        return cls(Hit(**facts), text, folded, tuple(marks), main_end)


_STORED = (
    *("url", "title", "copies", "published", "fetched", "author", "language", "filetype"),
    *("keywords", "categories", "relevance", "hidden"),
)
