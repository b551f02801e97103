"""HTML source to a tree, with the two repairs that an HTML5 parser needs."""

import re
from collections import Counter

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, SelectolaxError

from jujiao.core import limits

_VOID = "area|base|br|col|embed|frame|hr|img|input|link|meta|param|source|track|wbr"
_NEVER_NESTED = (
    "a|p|li|dd|dt|option|tr|td|th|html|head|body|title|script|style|noscript|textarea|iframe"
)
_SELF_CLOSED = re.compile(rf"<(?!(?:{_VOID})\b)([a-z][a-z0-9]*+)(\s[^<>]*[\"'\s]|\s?)/>")
_NESTING_TAG = re.compile(
    rf"<(/?)(?!(?:{_VOID}|{_NEVER_NESTED})[\s/>])([a-z][^\s/<>]*+)[^<>]*+>", re.IGNORECASE
)
_RUNNING_TEXT = frozenset(("b", "code", "em", "font", "i", "span", "strong", "u"))
_DECLARATIONS = 1024
_STRIDE = 4096
_HARMLESS_TAGS = 4 * limits.HTML_NESTING


def parse(source: str) -> LexborHTMLParser:
    """Parses HTML or XHTML. A page that nests too deeply keeps its text, and loses its boxes."""
    if "/xhtml" in source[:_DECLARATIONS] or source.startswith("<?xml"):
        # HTML5 ignores the slash, so `<script src="x"/>` would swallow the text after it.
        source = _SELF_CLOSED.sub(r"<\1\2></\1>", source)
    if _may_be_too_deep(source) and _is_too_deep(source):
        # The parser's time grows with the square of the depth. Browsers flatten such pages too.
        source = _NESTING_TAG.sub(_flattened, source)
    try:
        return LexborHTMLParser(source, options=LexborDocumentOptions.WO_EVENTS)
    except SelectolaxError as error:
        # Any text is HTML, so the parser fails only for want of memory.
        raise MemoryError from error


def _flattened(tag: re.Match[str]) -> str:
    return "" if tag[2].lower() in _RUNNING_TEXT else "<br>"


def _may_be_too_deep(source: str) -> bool:
    """A bound that takes every tag for one that nests, and costs next to nothing."""
    if source.count("<") < _HARMLESS_TAGS:
        return False
    # Stray end tags would hide unclosed boxes from the count below.
    boxes = source.count("<div")
    if boxes > limits.HTML_NESTING and boxes - source.count("</div") > limits.HTML_NESTING:
        return True
    depth = 0
    for start in range(0, len(source), _STRIDE):
        end = start + _STRIDE
        depth = max(
            0, depth + source.count("<", start, end) - 2 * source.count("</", start, end + 1)
        )
        if depth > limits.HTML_NESTING:
            return True
    return False


def _is_too_deep(source: str) -> bool:
    unclosed: Counter[str] = Counter()
    depth = 0
    for tag in _NESTING_TAG.finditer(source):
        name = tag[2].lower()
        if not tag[0].endswith("/>") and (unclosed[name] or not tag[1]):
            step = -1 if tag[1] else 1
            unclosed[name] += step
            depth += step
        if depth > limits.HTML_NESTING:
            return True
    return False
