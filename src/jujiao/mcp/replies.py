"""What the tools answer, and fitting an answer to its budget."""

from bisect import bisect_left
from collections.abc import Callable
from typing import Literal, TypeVar

from pydantic import BaseModel, Field

from jujiao.core.errors import InputError


class ToolReply(BaseModel):
    """The base of all answers, which are sent without their fields that are None."""

    def as_text(self) -> str:
        return self.model_dump_json(exclude_none=True)


class FoundPassage(ToolReply):
    id: str = Field(description="Give it to `fetch` to read on.")
    title: str
    url: str = Field(description="The link to cite, which leads to the section if it can.")
    text: str
    section: str | None = None
    published: str | None = None
    partial: bool | None = Field(default=None, description="It lacks some of the query's words.")


class Passages(ToolReply):
    results: list[FoundPassage]
    note: str | None = Field(default=None, description="How to get the rest, or what was sought.")


class Novelty(ToolReply):
    id: str = Field(description="Give it to `fetch` to read the page as it is now.")
    title: str
    url: str
    text: str = Field(description="A new article's opening, or the edited passage.")
    before: str | None = Field(default=None, description="The passage before the edit.")
    change: Literal["new", "changed"]
    time: str = Field(description="When it was noticed.")
    published: str | None = None


class Novelties(ToolReply):
    results: list[Novelty]
    note: str | None = Field(default=None, description="How to get the rest.")


class Metadata(ToolReply):
    page: str = Field(description="The id of the whole page.")
    headings: tuple[str, ...] | None = None
    language: str | None = None
    author: str | None = None
    published: str | None = None
    fetched: str | None = None
    length: int = Field(description="The characters in the whole of this page or section.")
    sections: dict[str, str] | None = Field(
        default=None,
        description="As many headings as fit, by fragment. Add one to `page` to fetch it.",
    )
    next_offset: int | None = None
    note: str | None = Field(default=None, description="How to get the rest.")


class Document(ToolReply):
    id: str
    title: str
    text: str = Field(description="Markdown.")
    url: str
    metadata: Metadata


R = TypeVar("R", bound=ToolReply)


def largest(reply_with: Callable[[int], R], most: int, budget: int) -> R:
    """Return the reply with the most items, up to `most`, that has at most `budget` characters."""

    def is_too_long(count: int) -> bool:
        return len(reply_with(count).as_text()) > budget

    if not is_too_long(most):
        return reply_with(most)
    count = bisect_left(range(1, most), True, key=is_too_long)
    if not count:
        raise InputError(f"nothing fits in {budget} characters; raise max_chars")
    return reply_with(count)
