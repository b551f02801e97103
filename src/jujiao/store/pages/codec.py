"""How a page and its links are laid out in the `contents` table."""

import json
import struct
import zlib
from collections.abc import Container, Sequence
from datetime import date

from jujiao.core.pages import Digest, Field, Link, Page

# The text is the bulk of the database, and even the quickest level takes it to a third.
_LEVEL = 1


def pack_page(digest: Digest) -> bytes:
    page = digest.page
    values = {
        "text": page.text,
        "markdown": page.markdown,
        "aside": page.aside,
        "language": page.language,
        "filetype": page.filetype,
        "author": page.author,
        "published": page.published and page.published.isoformat(),
        "canonical": page.canonical,
        "fields": [[field.name, field.value] for field in page.fields],
        "keywords": digest.keywords,
    }
    return zlib.compress(json.dumps(values, ensure_ascii=False).encode(), _LEVEL)


def unpack_page(url: str, title: str, packed: bytes) -> tuple[Page, tuple[str, ...]]:
    """The page, without its links, and its key terms."""
    values = json.loads(zlib.decompress(packed))
    keywords = tuple(values.pop("keywords"))
    values["published"] = values["published"] and date.fromisoformat(values["published"])
    values["fields"] = tuple(Field(*pair) for pair in values["fields"])
    return Page(url, title, **values), keywords


def pack_targets(links: Sequence[Link]) -> bytes:
    return struct.pack(f"<{len(links)}q", *(link.id for link in links))


def unpack_targets(packed: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // 8}q", packed)


def pack_anchors(links: Sequence[Link]) -> str:
    """A line for each target: `+` for a link in the content or `-`, then its anchor."""
    return "\n".join("-+"[link.in_content] + " ".join(link.anchor[:100].split()) for link in links)


def unpack_links(
    targets: bytes, anchors: str, wanted: Container[int]
) -> list[tuple[int, str, bool]]:
    """Most links of a crawl lead to pages that it does not have, and are passed over unread."""
    lines = zip(unpack_targets(targets), anchors.split("\n"), strict=False)
    return [(target, line[1:], line[0] == "+") for target, line in lines if target in wanted]
