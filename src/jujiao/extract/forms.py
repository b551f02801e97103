"""A page's GET search form, as the URLs that a browser would ask for."""

from dataclasses import dataclass
from urllib.parse import quote_plus

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from jujiao.core.errors import InputError
from jujiao.core.pages import Capture
from jujiao.core.urls import resolve

_PAGE_BYTES = 2**20


@dataclass(frozen=True, slots=True)
class SearchForm:
    """A form with a text box, and the values that its other controls send."""

    action: str
    """The URL that it is sent to, without a query."""
    field: str
    """The name of the text box."""
    defaults: tuple[tuple[str, str], ...]
    encoding: str

    def url_for(self, term: str) -> str:
        """Return the URL that a browser asks for when the term is typed in and sent."""
        pairs = [self._pair(*pair) for pair in ((self.field, term), *self.defaults)]
        return f"{self.action}?{'&'.join(pairs)}"

    def _pair(self, *parts: str) -> str:
        return "=".join(quote_plus(part, "", self.encoding, "xmlcharrefreplace") for part in parts)


def find_form(capture: Capture, field: str) -> SearchForm:
    """Return the page's GET form with a text box of that name, or raise InputError."""
    encoding, text = html_to_unicode(
        capture.header("content-type"), capture.body[:_PAGE_BYTES], url=capture.url
    )
    for form in LexborHTMLParser(text).css("form"):
        controls = form.css("input[name]:not([disabled]), select[name]:not([disabled])")
        boxes = {_get(node, "name") for node in controls if _kind(node) in ("text", "search")}
        is_get = _get(form, "method").lower() in ("", "get")
        action = resolve(_get(form, "action"), capture.url, encoding)
        if is_get and action and field in boxes:
            values = [(_get(node, "name"), _default(node)) for node in controls]
            defaults = tuple((n, v) for n, v in values if v is not None and n != field)
            charset = "utf-8" if encoding.startswith("utf") else encoding
            return SearchForm(action.partition("?")[0], field, defaults, charset)
    raise InputError(f"it has no GET form with a text box named {field!r}")


def _get(node: LexborNode, attribute: str) -> str:
    return node.attributes.get(attribute) or ""


def _kind(node: LexborNode) -> str:
    return "select" if node.tag == "select" else _get(node, "type").lower() or "text"


def _default(node: LexborNode) -> str | None:
    """Return the value that an untouched control sends, or None if it sends none."""
    match _kind(node):
        case "select":
            option = node.css_first("option[selected]") or node.css_first("option")
            if option is None:
                return None
            return _get(option, "value") if "value" in option.attributes else option.text()
        case "checkbox" | "radio":
            return (_get(node, "value") or "on") if "checked" in node.attributes else None
        case "submit" | "button" | "reset" | "image" | "file" | "password":
            return None
    return _get(node, "value")
