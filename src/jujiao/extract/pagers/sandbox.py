"""Runs a page's scripts in QuickJS, to see what they write and where a click would lead.

The engine is the bare language: it has no files, network or modules, and no way to call Python.
"""

import json
import time
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from ada_url import parse_url
from selectolax.lexbor import LexborHTMLParser, LexborNode

from jujiao.core import limits
from jujiao.extract.pagers.controls import Control

# One script that never ends must leave time for the pager's.
_SCRIPT_SHARE = 0.25
_MOST_ELEMENTS = 500
_LOCATION = ("href", "protocol", "host", "hostname", "port", "pathname", "search", "origin")
_FIELDS = (
    "select[name], input[name]:not([type=submit], [type=button], [type=reset], [type=image], "
    "[type=checkbox], [type=radio]), input[name][checked]"
)


class Loaded(NamedTuple):
    markup: str
    """All the HTML that the scripts wrote."""
    failed: set[int]
    """The places of the scripts that failed, or needed more of a browser than there is."""


@cache
def _window() -> str:
    return files(__package__).joinpath("window.js").read_text("utf-8")


class Sandbox:
    """One page's scripts, within `limits.PAGER_SECONDS` and `limits.PAGER_BYTES`."""

    def __init__(self, url: str, tree: LexborHTMLParser) -> None:
        import quickjs

        self._deadline = time.process_time() + limits.PAGER_SECONDS
        self._failure = quickjs.JSException
        self._context = quickjs.Context()
        self._context.set_memory_limit(limits.PAGER_BYTES)
        self._run(f"const __page = {json.dumps(_facts(url, tree))};\n{_window()}")

    def load(self, scripts: Sequence[str]) -> Loaded:
        """Run the scripts in order, and then what they put off until the page has loaded."""
        failed = set()
        for number, code in enumerate(scripts):
            if not (self._run(f"__sandbox.begin({number})") and self._run(code)):
                failed.add(number)
        match self._value("__sandbox.finishLoading()"):
            case {"markup": str(markup), "unsure": list(unsure)}:
                return Loaded(markup, failed | {n for n in unsure if isinstance(n, int)})
        return Loaded("", set(range(len(scripts))))

    def click(self, control: Control) -> str:
        """Return the href that the control's handler goes to, or "" if it goes nowhere."""
        arguments = json.dumps([control.handler, control.attributes])
        href = self._value(f"__sandbox.click(...{arguments})")
        return href if isinstance(href, str) else ""

    def _run(self, code: str) -> bool:
        """Return whether the code ran to its end."""
        return self._evaluate(f"{code}\n;true") is True

    def _value(self, expression: str) -> object:
        """The page's scripts may have replaced anything, so the value may be of any kind."""
        try:
            return json.loads(self._evaluate(f"JSON.stringify({expression})"))
        except (TypeError, ValueError, RecursionError):
            return None

    def _evaluate(self, code: str) -> Any:
        if (left := self._deadline - time.process_time()) <= 0:
            return None
        self._context.set_time_limit(min(left, _SCRIPT_SHARE * limits.PAGER_SECONDS))
        try:
            return self._context.eval(code)
        except (self._failure, ValueError):  # The second is for a NUL or a lone surrogate.
            return None


def _facts(url: str, tree: LexborHTMLParser) -> dict[str, object]:
    """Return what window.js needs to know of the page."""
    parts: dict[str, Any] = dict(parse_url(url))
    forms = [
        {"attributes": form.attributes, "fields": list(map(_field, form.css(_FIELDS)))}
        for form in tree.css("form")[:_MOST_ELEMENTS]
    ]
    return {
        "location": {"hash": ""} | {name: parts[name] for name in _LOCATION},
        "forms": forms,
        "elements": [node.attributes for node in tree.css("input, [id]")[:_MOST_ELEMENTS]],
    }


def _field(node: LexborNode) -> dict[str, str | None]:
    chosen = node.css_first("option[selected]") or node.css_first("option") or node
    return node.attributes | {"value": chosen.attributes.get("value") or ""}
