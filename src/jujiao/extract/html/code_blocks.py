"""What highlighters put around a block of code: a gutter of line numbers, and its language."""

import re
from collections.abc import Iterable
from functools import lru_cache

from selectolax.lexbor import LexborNode

_GUTTER_CLASS = re.compile(
    r"line[-_]?n(?:o|um|br)|gutter|numbering|\b(?:lnt?|hljs-ln-n|blob-num)\b", re.IGNORECASE
)
_LANGUAGE_CLASS = re.compile(
    r"(?<!\S)(?:(?:lang|language|highlight-source|highlight)-|brush: ?"
    r"|(?:sourceCode|highlight|hljs) +(?!lang|highlight|notranslate|line|hljs))([\w+#-]+)"
)
_LANGUAGE_NAME = re.compile(r"[a-z][\w+#-]{0,29}", re.ASCII)
_NO_LANGUAGE = frozenset(("default", "none", "undefined", "wrap", "wrapper", "container"))


def is_line_number(node: LexborNode) -> bool:
    """Tell whether an element inside a block of code only numbers its lines."""
    return _has_gutter_class(node) and "".join(node.text().split()).isdecimal()


def is_gutter(node: LexborNode, text: str) -> bool:
    """Tell whether an element with this text is a column of line numbers beside some code."""
    numbers = text.split()
    if not (_has_gutter_class(node) or (node.tag == "td" and len(numbers) > 1)):
        return False
    if not all(number.isdecimal() and len(number) < 10 for number in numbers):
        return False
    first = int(numbers[0])
    is_counting = list(map(int, numbers)) == list(range(first, first + len(numbers)))
    return is_counting and (_code_is_beside(node, "next") or _code_is_beside(node, "prev"))


def language_of_code(elements: Iterable[LexborNode]) -> str:
    """Return the first programming language that one of the elements names, if any does."""
    for element in elements:
        attributes = element.attributes
        declared = attributes.get("data-lang") or attributes.get("data-language") or ""
        if language := _language_named(declared, attributes.get("class") or ""):
            return language
    return ""


@lru_cache(maxsize=256)
def _language_named(declared: str, classes: str) -> str:
    names = map(str.lower, (declared, *_LANGUAGE_CLASS.findall(classes)))
    return next((n for n in names if _LANGUAGE_NAME.fullmatch(n) and n not in _NO_LANGUAGE), "")


def _has_gutter_class(node: LexborNode) -> bool:
    return _GUTTER_CLASS.search(node.attributes.get("class") or "") is not None


def _code_is_beside(node: LexborNode, side: str) -> bool:
    sibling = getattr(node, side)
    if sibling is not None and sibling.is_text_node:
        sibling = getattr(sibling, side)
    return sibling is not None and any(part.tag in ("pre", "code") for part in sibling.traverse())
