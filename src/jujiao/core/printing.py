"""Pages' text stays text on a terminal."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """A space for each control character, so that ranges in the text still hold."""
    return _CONTROL.sub(" ", text)


def printable_json(text: str) -> str:
    """The same JSON value, with the control characters that `json` leaves raw escaped."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
