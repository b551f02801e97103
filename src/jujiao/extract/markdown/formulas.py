"""Replaces each formula in a page with its TeX between dollar signs.

KaTeX and MathJax put a formula in a page up to three times: drawn, as MathML and as its source.
"""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from jujiao.core.printing import escape_markdown

_RENDERER = re.compile("mathjax|katex", re.IGNORECASE)
_WRAPPER_CLASSES = frozenset(("katex", "mwe-math-element", "MathJax", "MathJax_SVG", "mjx-chtml"))
_WRAPPER_DEPTH = 3
_LITERAL = frozenset(("code", "pre", "script", "style", "textarea"))
# The lengths are bounded, so that an opening sign with no end costs little.
_DELIMITED = re.compile(
    r"\\\((.{1,2000}?)\\\)|\\\[(.{1,2000}?)\\\]|\$\$([^$]{1,2000})\$\$"
    r"|\$(?!\s)([^$\n]{1,200})(?<!\s)\$(?!\d)",
    re.DOTALL,
)
_DRAWS_NOTHING = re.compile(r"\\(?:begingroup|endgroup|require\{\w+\})")
_MATHML_DEPTH = 50
_MATHML_AS_TEX = {
    "mfrac": r"\frac{{{}}}{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    **dict.fromkeys(("msup", "mover"), "{}^{{{}}}"),
    **dict.fromkeys(("msub", "munder"), "{}_{{{}}}"),
    **dict.fromkeys(("msubsup", "munderover"), "{}_{{{}}}^{{{}}}"),
}


def formulas_to_tex(tree: LexborHTMLParser) -> None:
    """Rewrite the formulas in a tree: MathML, MathJax's scripts, and TeX that awaits a renderer."""
    scripts = tree.tags("script")
    if tree.body and any(map(_loads_renderer, scripts)):
        for node in list(tree.body.traverse(include_text=True)):
            if (text := node.text_content) and ("$" in text or "\\" in text):
                _rewrite_delimited(node, text)
    for script in scripts:
        if (script.attributes.get("type") or "").startswith("math/tex"):
            for drawing in list(_drawings_before(script)):
                drawing.decompose()
            _insert_tex(script.text(), before=script)
    # From the last to the first, so that a formula inside another is never met after its removal.
    for math in reversed(tree.tags("math")):
        wrapper = _wrapper_of(math)
        if wrapper.parent is not None:
            _insert_tex(_tex_of(math), before=wrapper)
            wrapper.decompose(recursive=False)


def _loads_renderer(script: LexborNode) -> bool:
    source = script.attributes.get("src")
    return bool(_RENDERER.search(source)) if source else "MathJax" in script.text()


def _rewrite_delimited(node: LexborNode, text: str) -> None:
    parent = node.parent
    for _ in range(_WRAPPER_DEPTH):
        if parent is None:
            break
        if parent.tag in _LITERAL or parent.tag == "annotation":
            return
        parent = parent.parent
    done = 0
    for match in _DELIMITED.finditer(text):
        node.insert_before(text[done : match.start()])
        _insert_tex(match[match.lastindex or 0], before=node)
        done = match.end()
    if done:
        node.replace_with(text[done:])


def _drawings_before(script: LexborNode) -> Iterator[LexborNode]:
    """Yield the preview and the drawing that MathJax 2 puts just before a formula's source."""
    node = script.prev
    while node is not None and (node.attributes.get("class") or "").startswith(("MathJax", "mjx-")):
        yield node
        node = node.prev


def _wrapper_of(math: LexborNode) -> LexborNode:
    """Return the element that holds both a formula's MathML and its drawing."""
    node = math
    for _ in range(_WRAPPER_DEPTH):
        if node.parent is None:
            break
        node = node.parent
        classes = (node.attributes.get("class") or "").split()
        if node.tag == "mjx-container" or not _WRAPPER_CLASSES.isdisjoint(classes):
            return node
    return math


def _tex_of(math: LexborNode) -> str:
    source = math.css_first("annotation[encoding*='tex' i]")
    declared = math.attributes.get("alttext") or math.attributes.get("data-latex")
    return (source.text() if source else declared) or _convert(math, _MATHML_DEPTH)


def _convert(node: LexborNode, depth_left: int) -> str:
    """Return TeX for presentation MathML. Symbols stay Unicode, which TeX renderers accept."""
    tag = node.tag or ""
    if tag.startswith("annotation") or tag == "mphantom":
        return ""
    children = list(node.iter())
    if not (children and depth_left):
        return node.text(strip=True).strip("\u2061\u2062\u2063")  # Invisible operators.
    parts = [_convert(child, depth_left - 1) for child in children]
    if tag in _MATHML_AS_TEX:
        return _MATHML_AS_TEX[tag].format(*parts, "", "")
    if tag == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    if tag == "mfenced":
        opening, closing = node.attributes.get("open", "("), node.attributes.get("close", ")")
        return f"{opening or ''}{','.join(parts)}{closing or ''}"
    return (" & " if tag == "mtr" else "").join(parts)


def _insert_tex(tex: str, before: LexborNode) -> None:
    tex = " ".join(tex.split())
    if not tex or _DRAWS_NOTHING.fullmatch(tex):
        return
    if escape_markdown(tex) == tex:
        before.insert_before(f"${tex}$")
        return
    # Escapes would spoil the TeX. As code between dollars it needs none, and GitHub draws it.
    code = before.parser.create_node("code")
    code.insert_child(tex)
    for part in ("$", code, "$"):
        before.insert_before(part)
