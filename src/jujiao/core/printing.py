"""Makes a page's text safe to print, on a terminal and in Markdown."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_HTML_OR_LINK = re.compile(r"<(?=[A-Za-z/!?])|\](?=[(:])|\\(?=[\\<\]])")
_BLOCK_SIGN = re.compile(r"#+(?:\s|$)|>|[-+*]\s|```|~~~|[-=_*\s]+$")


def printable(text: str) -> str:
    """Replace each control character with a space, so that offsets into the text still hold."""
    return _CONTROL.sub(" ", text)


def printable_json(text: str) -> str:
    """Escape the control characters that `json.dumps` leaves raw. The value stays the same."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def markdown_line(line: str) -> str:
    """Escapes only what would turn into HTML, a link or structure, so that it reads as it did."""
    line = line.strip()
    if "<" in line or "]" in line or "\\" in line:  # Far quicker than the pattern's own search.
        line = _HTML_OR_LINK.sub(r"\\\g<0>", line)
    return "\\" + line if _BLOCK_SIGN.match(line) else line
