"""Raised and lowered text in plain characters, so that 10³ is not read as 103."""

import re

from selectolax.lexbor import LexborNode

# What is raised only for its looks, as in 1st, 2e and a trade mark.
_NO_EXPONENT = frozenset("st nd rd th er re ère ème e TM SM".split())
_SCRIPT = re.compile(r"[-+−]?\w.{0,20}", re.DOTALL)
_SINGLE_TERM = re.compile(r"[-+−]?\w+")
_NOTE_NAME = re.compile(r"\w{1,3}")
_NOTE_LINK = re.compile("footnote|noteref|fnref", re.IGNORECASE)


def raised_or_lowered(node: LexborNode, before: str) -> str:
    """Return the text for a `sup` or `sub` after `before`, or "" if it can be read as it stands."""
    if node.css_first("a") is not None:
        return ""
    raw = node.text()
    text = raw.strip()
    if not _SCRIPT.fullmatch(text) or not before[-1:].strip():
        return ""
    if node.tag == "sub":
        # People write, and search for, H2O and CO2.
        sign = "" if before[-1].isalpha() and text[0].isdecimal() else "_"
    else:
        sign = "" if text in _NO_EXPONENT and (before[-1].isdecimal() or text.isupper()) else "^"
    if not sign:
        return ""
    return sign + (text if _SINGLE_TERM.fullmatch(text) else f"({text})") + raw[len(raw.rstrip()) :]


def footnote_mark(link: LexborNode, attributes: dict[str, str | None]) -> str:
    """Return a link's text as `[1]` if it is a footnote's mark and has no brackets, or else ""."""
    child, parent = link.first_child, link.parent
    is_mark = (
        (child is not None and child.tag == "sup")
        or (parent is not None and parent.tag == "sup")
        or _NOTE_LINK.search(f"{attributes.get('class')} {attributes.get('role')}")
    )
    if not is_mark or not _NOTE_NAME.fullmatch(name := link.text().strip()):
        return ""
    is_bracketed = link.prev is not None and (link.prev.text_content or "").endswith("[")
    return "" if is_bracketed else f"[{name}]"
