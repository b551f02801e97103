"""The text formats of an export. Each writer yields a page at a time, so all are streamed."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, fields
from urllib.parse import quote

from jujiao.core.exports import Chunk, Exported
from jujiao.core.pages import Reference
from jujiao.core.printing import (
    escape_markdown,
    markdown_heading,
    markdown_paragraphs,
    printable,
    printable_json,
)

_OMITTED_IF_EMPTY = ("change", "error")
_NOT_IN_LINK = re.compile("[<> ]")


def as_jsonl(records: Iterable[Exported | Chunk]) -> Iterator[str]:
    for record in records:
        values = {
            field.name: value
            for field in fields(record)
            if (value := getattr(record, field.name)) or field.name not in _OMITTED_IF_EMPTY
        }
        line = printable_json(json.dumps(values, ensure_ascii=False, default=asdict))
        # Some readers, Python's `splitlines` among them, end a line at these.
        yield line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + "\n"


def as_markdown(pages: Iterable[Exported]) -> Iterator[str]:
    """Yield each page as a heading, a list of its facts, its text, and a rule."""
    for page in pages:
        facts = {
            "Author": page.author,
            "Published": page.published,
            "Keywords": ", ".join(page.keywords),
            "Change": page.change,
        }
        lines = [
            markdown_heading(1, _inline(page.title or page.url)),
            "",
            f"- URL: {_autolink(page.url)}",
        ]
        lines += [f"- {name}: {_inline(value)}" for name, value in facts.items() if value]
        lines += [f"- Attached to: {_linked(page.notice)}"] if page.notice else []
        lines += [f"- Attachment: {_linked(file)}" for file in page.attachments]
        body = page.markdown or markdown_paragraphs(page.text)
        yield printable("\n".join([*lines, "", body.strip(), "", "---", "", ""]))


def _autolink(url: str) -> str:
    return f"<{_NOT_IN_LINK.sub(lambda sign: quote(sign[0]), url)}>"


def _linked(page: Reference) -> str:
    return f"{_inline(page.title)} {_autolink(page.url)}"


def _inline(text: str) -> str:
    return escape_markdown(" ".join(printable(text).split()))


WRITERS: dict[str, Callable[[Iterable[Exported]], Iterator[str]]] = {
    "jsonl": as_jsonl,
    "markdown": as_markdown,
}
