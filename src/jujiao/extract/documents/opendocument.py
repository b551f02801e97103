"""OpenDocument texts, spreadsheets and presentations, read by way of HTML."""

from html import escape
from xml.etree.ElementTree import Element

from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.pages import Page
from jujiao.extract.documents.document import page_from_html
from jujiao.extract.documents.package import Allowance, Package

_MANIFEST = "META-INF/manifest.xml"
_FILETYPES = {"text": "odt", "spreadsheet": "ods", "presentation": "odp", "drawing": "odg"}
_AS_HTML = {
    "list": "<ul>{}</ul>",
    "list-item": "<li>{}</li>",
    "table-row": "<tr>{}</tr>",
    "note-citation": "[{}]",
    "line-break": "<br>",
    **dict.fromkeys(("s", "tab"), " "),
}
# Comments, deleted text, readings, and what is only there for the program.
_UNSEEN = frozenset(
    "annotation tracked-changes ruby-text covered-table-cell binary-data forms desc "
    "content-validations page-number".split()
)
_MAX_SPAN = 1000
_COST_OF_A_REPEAT = 200
"""What a repeated cell counts as, in bytes, beside its text: about its size if written out."""


def read_opendocument(url: str, package: Package) -> Page:
    if _MANIFEST in package.members and b":encryption-data" in package.read(_MANIFEST):
        raise PageError(Cause.ENCRYPTED)
    body = package.xml("content.xml").find("{*}body/*")
    filetype = body is not None and _FILETYPES.get(_local(body.tag))
    if body is None or not filetype:
        raise PageError(Cause.UNSUPPORTED, "no OpenDocument text, spreadsheet or presentation")
    try:
        html = _Converter(package.allowance, has_sheets=filetype == "ods").html(body)
    except RecursionError as error:
        raise PageError(Cause.TOO_COMPLEX, "it is nested too deeply") from error
    meta = package.xml("meta.xml") if "meta.xml" in package.members else Element("none")
    author = meta.findtext(".//{*}initial-creator") or meta.findtext(".//{*}creator", "")
    title = meta.findtext(".//{*}title", "")
    return page_from_html(url, filetype, html, title=title, author=author)


class _Converter:
    def __init__(self, allowance: Allowance, has_sheets: bool) -> None:
        self._allowance, self._has_sheets = allowance, has_sheets
        self._notes: list[str] = []

    def html(self, element: Element) -> str:
        if (tag := _local(element.tag)) in _UNSEEN:
            return ""
        attributes = {_local(name): value for name, value in element.items()}
        inner = escape(element.text or "") + "".join(
            [self.html(child) + escape(child.tail or "") for child in element]
        )
        match tag:
            case "h":
                level = min(_count(attributes, "outline-level"), 6)
                return f"<h{level}>{inner}</h{level}>{self._take_notes()}"
            case "p":
                return f"<p>{inner}</p>{self._take_notes()}"
            case "note-body":  # It stands in the middle of a sentence.
                self._notes.append(inner)
                return ""
            case "frame" if attributes.get("class") == "title":
                return f"<h2>{inner}</h2>"
            case "a":
                return f'<a href="{escape(attributes.get("href", ""))}">{inner}</a>'
            case "table":
                name = escape(attributes.get("name", "")) if self._has_sheets and inner else ""
                return f"<h2>{name}</h2><table>{inner}</table>"
            case "table-row" if "<p>" in inner:
                return self._repeated(f"<tr>{inner}</tr>", attributes, "number-rows-repeated")
            case "table-cell" if inner:
                across = min(_count(attributes, "number-columns-spanned"), _MAX_SPAN)
                down = min(_count(attributes, "number-rows-spanned"), _MAX_SPAN)
                cell = f"<td colspan={across} rowspan={down}>{inner}</td>"
                return self._repeated(cell, attributes, "number-columns-repeated")
            case "table-cell":  # Empty ones are repeated to the edge of the sheet.
                across = _count(attributes, "number-columns-repeated")
                across *= _count(attributes, "number-columns-spanned")
                down = _count(attributes, "number-rows-spanned")
                return f"<td colspan={min(across, _MAX_SPAN)} rowspan={down}></td>"
        return _AS_HTML.get(tag, "{}").format(inner)

    def _take_notes(self) -> str:
        notes, self._notes = self._notes, []
        return "".join(notes)

    def _repeated(self, html: str, attributes: dict[str, str], name: str) -> str:
        times = _count(attributes, name)
        cells = html.count("<td")
        self._allowance.spend((times - 1) * (len(html) + cells * _COST_OF_A_REPEAT))
        return html * times


def _count(attributes: dict[str, str], name: str) -> int:
    value = attributes.get(name, "")[:12]
    return max(1, int(value)) if value.isdecimal() else 1


def _local(name: str) -> str:
    return name.rpartition("}")[2]
