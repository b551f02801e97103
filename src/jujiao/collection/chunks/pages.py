"""One page as chunks."""

from collections import Counter
from collections.abc import Iterator
from hashlib import blake2b

from jujiao.collection.chunks.splitting import is_only_headings, split
from jujiao.core import limits
from jujiao.core.errors import InputError
from jujiao.core.exports import Chunk, Exported, SectionText
from jujiao.core.pages import StoredPage


def check_size(size: int) -> None:
    least, most = limits.CHUNK_LENGTHS
    if not least <= size <= most:
        raise InputError(f"a chunk's size is from {least} to {most:,} characters, not {size}")


def chunks_of(stored: StoredPage, size: int) -> Iterator[Chunk]:
    """Yield a page's main text in order, in pieces that each lie within one section."""
    page, sections = Exported.of(stored), SectionText.all_of(stored.page)
    seen: Counter[str] = Counter()
    headings = ""
    for section in sections:
        markdown = headings + section.markdown
        # A heading that has only subsections is nothing to find, so it opens the first of them.
        headings = markdown if is_only_headings(markdown) and len(markdown) < size // 2 else ""
        if headings and section is not sections[-1]:
            continue
        for text in split(markdown, size):
            seen[text] += 1
            identity = f"{page.url}\n{seen[text]}\n{text}".encode(errors="replace")
            yield Chunk(
                id=blake2b(identity, digest_size=16).hexdigest(),
                page=page.url,
                url=section.url,
                title=page.title,
                headings=section.headings,
                text=text,
                language=page.language,
                published=page.published,
                first_seen=page.first_seen,
            )
