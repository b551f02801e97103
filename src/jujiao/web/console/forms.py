"""Forms that may have stood open for long: only what was edited in them is saved.

Each carries the values that it first showed, in its hidden field `shown`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Self

from fastapi import Depends, Request
from pydantic import TypeAdapter, ValidationError

from jujiao.core.errors import ConflictError, InputError

Values = dict[str, str]
"""A form's fields as text, by name."""


@dataclass(frozen=True, slots=True)
class PostedForm:
    """What a browser sent: the fields as they were typed, and as they were first shown."""

    typed: Values
    shown: Values

    @classmethod
    async def of(cls, request: Request) -> Self:
        # A switch's hidden "false" comes first, and its box overrides it when ticked.
        items = (await request.form(max_files=0)).multi_items()
        typed = {name: unix_lines(str(value)).strip() for name, value in items}
        try:
            return cls(typed, TypeAdapter(Values).validate_json(typed.pop("shown", "{}")))
        except ValidationError:
            raise InputError("the form is malformed; open its page again") from None

    def edited(self, current: Mapping[str, str]) -> Values:
        """Return the fields that were edited, of those whose `current` values are given."""
        return {
            name: text
            for name, now in current.items()
            if (text := self.typed.get(name, now)) not in (now.strip(), self._was(name, now))
        }

    def check(self, current: Mapping[str, str]) -> None:
        """Raise ConflictError if an edited field has also been changed elsewhere."""
        for name in self.edited(current):
            if self._was(name, current[name]) != current[name].strip():
                now = current[name].replace("\n", ", ")
                raise ConflictError(
                    f"{name} has been changed to “{now}” since this page was opened; "
                    "save again to replace that"
                )

    def _was(self, name: str, otherwise: str) -> str:
        return self.shown.get(name, otherwise).strip()


Posted = Annotated[PostedForm, Depends(PostedForm.of)]


def unix_lines(text: str) -> str:
    """Return a text area's text with LF for the CRLF that browsers send."""
    return text.replace("\r\n", "\n")
