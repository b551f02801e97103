"""One pass over an HTML tree, which leaves its lines of text, their boxes and its anchors."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from jujiao.extract.cleaning import clean_code, clean_line

_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details dialog dir div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main "
    "menu nav ol p pre section summary table td th tr ul".split()
)
_UNSEEN = frozenset(
    "script style template svg rt rp select textarea button iframe noembed noframes title "
    "audio video canvas datalist -comment".split()
)


@dataclass(slots=True, eq=False)
class Box:
    tag: str
    parent: "Box | None"
    start: int
    end: int = 0


@dataclass(slots=True, eq=False)
class Line:
    text: str
    box: Box


@dataclass(slots=True)
class Anchor:
    href: str
    text: str
    line: int


@dataclass(slots=True)
class Layout:
    lines: list[Line] = field(default_factory=list)
    anchors: list[Anchor] = field(default_factory=list)


def lay_out(root: LexborNode) -> Layout:
    layout = Layout()
    lines = layout.lines
    box = Box("body", None, 0)
    parts: list[str] = []

    def flush() -> None:
        if text := (clean_code if box.tag == "pre" else clean_line)("".join(parts)):
            lines.append(Line(text, box))
        parts.clear()

    stack: list[tuple[Iterator[LexborNode], Box]] = [(root.iter(True), box)]
    while stack:
        for node in stack[-1][0]:
            tag = node.tag or ""
            if tag == "-text":
                parts.append(node.text_content or "")
            elif tag == "br":
                flush()
            elif tag not in _UNSEEN:
                stack.append((node.iter(True), box))
                if tag in _BLOCKS:
                    flush()
                    box = Box(tag, box, len(lines))
                elif tag in ("a", "area"):
                    found = node.attributes
                    if (href := found.get("href")) and "nofollow" not in (found.get("rel") or ""):
                        layout.anchors.append(Anchor(href, clean_line(node.text()), len(lines)))
                break
        else:
            outer = stack.pop()[1]
            if outer is not box:
                flush()
                box.end, box = len(lines), outer
    flush()
    return layout
