"""A pager's controls: what a reader clicks to turn to another page of a list."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

_LONGEST_LABEL = 20
_NEXT_LABEL = re.compile(
    r"\W*(?:(?:下一?|[后後]一?)[页頁]|next(?: page)?|older(?: posts| entries)?)\W*|[>›»→＞]{1,2}",
    re.IGNORECASE,
)
_OTHER_LABEL = re.compile(
    r"\W*(?:(?:page|第)?\s*(?P<number>\d{1,5})\s*[页頁]?"
    r"|(?:上一?|前一?|首|尾|末|最[后後]一)[页頁]|(?:prev(?:ious)?|first|last)(?: page)?)\W*",
    re.IGNORECASE,
)
_PAGE_WORD = re.compile("[页頁]|page", re.IGNORECASE)
_INERT = re.compile(r"(?:void\s*\(?0?\)?|return\s+false|[\s;])*+")
_DISABLED = re.compile("disable|inactive", re.IGNORECASE)
_ADDRESS = re.compile(r"[/?]|\.[a-z]")


@dataclass(frozen=True, slots=True)
class Control:
    label: str
    href: str
    handler: str
    """The code that a click runs; empty if the markup has none."""
    attributes: dict[str, str | None]

    @property
    def is_next(self) -> bool:
        return is_next_label(self.label)

    @property
    def number(self) -> int:
        """The number of the page that the label names, or 0."""
        label = _OTHER_LABEL.fullmatch(self.label)
        return int(label["number"] or 0) if label else 0


def is_next_label(label: str) -> bool:
    return bool(_NEXT_LABEL.fullmatch(label))


def speaks_of_pages(text: str) -> bool:
    return bool(_PAGE_WORD.search(text))


def is_pager_label(label: str) -> bool:
    """Tell whether a text is such as `2`, `Next` or `尾页`."""
    return len(label) <= _LONGEST_LABEL and bool(
        _NEXT_LABEL.fullmatch(label) or _OTHER_LABEL.fullmatch(label)
    )


def controls_in(tree: LexborHTMLParser, selector: str) -> list[Control]:
    """Return the enabled elements that are labelled as a pager's are, those for "next" first."""
    nodes = {node.mem_id: node for node in tree.css(selector)}.values()
    found = [_control(node, label) for node in nodes if is_pager_label(label := _label(node))]
    return sorted(filter(None, found), key=lambda control: not control.is_next)


def promise_more(controls: list[Control]) -> bool:
    """Tell whether the controls are surely a pager's, and not of a gallery or a single page."""
    numbers = {control.number for control in controls} - {0}
    onward = [control for control in controls if control.is_next]
    if onward and any(speaks_of_pages(control.label) for control in onward):
        return numbers != {1}
    named = [c for c in controls if (c.is_next or c.number > 1) and speaks_of_pages(c.handler)]
    return bool(named or (onward and 2 in numbers))


def _label(node: LexborNode) -> str:
    if text := node.text(strip=True):
        return text
    for part in node.traverse():
        for name in ("aria-label", "title", "alt", "value"):
            if part.is_element_node and (label := part.attributes.get(name)):
                return label.strip()
    return ""


def _control(node: LexborNode, label: str) -> Control | None:
    attributes = node.attributes
    outer = node.parent.attributes.get("class") if node.parent else ""
    if "disabled" in attributes or _DISABLED.search(f"{attributes.get('class')} {outer}"):
        return None
    if "nofollow" in (attributes.get("rel") or "").lower():
        return None
    href, code = (attributes.get("href") or "").strip(), [attributes.get("onclick") or ""]
    if node.tag == "option":
        href = attributes.get("value") or ""
        if not _ADDRESS.search(href):
            return None
    if href.lower().startswith("javascript:"):
        href, code = "", [*code, href.partition(":")[2]]
    handler = "\n".join(part for part in code if not _INERT.fullmatch(part))
    return Control(label, href.partition("#")[0], handler, attributes)
