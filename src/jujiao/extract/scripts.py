"""URLs that stand whole in a script. One that the script puts together would only give a 404."""

import re
from collections.abc import Iterator

_STRING = re.compile(r"""(["'])([^\s"'<>{}`+$^*|()]{2,2000}+)\1(?!\s*+\+)""")
_NAVIGATION = re.compile(
    r"(?:\blocation(?:\.href)?\s*=|\b(?:location\.(?:replace|assign)|window\.(?:open|navigate))\s*\()\s*$"
)
_PAGE_NAME = re.compile(r"[^?#]*\w\.(?:s?html?|php|aspx?|jsp|pdf|docx?)(?:[?#].*)?", re.IGNORECASE)
_ANY_URL = re.compile(r"location|window\.(?:open|navigate)|\.(?:s?htm|php|asp|jsp|pdf|doc\b|docx)")
_CALL = re.compile(r"\w\(\s*$")
_REQUEST = re.compile(r"(?i)(?:get|post|ajax|fetch|load|json|indexof|includes|with|match)\(\s*$")
_LOOK_BACK = 40


def urls_in_script(code: str) -> Iterator[str]:
    if not _ANY_URL.search(code):
        return
    for string in _STRING.finditer(code):
        url = string[2].replace("\\/", "/")
        if "\\" in url or url.endswith(("=", "?", "&")):
            continue
        before = code[max(0, string.start() - _LOOK_BACK) : string.start()]
        if ("location" in before or "window." in before) and _NAVIGATION.search(before):
            yield url
        elif _PAGE_NAME.fullmatch(url) and _stands_alone(url, before):
            yield url


def _stands_alone(url: str, before: str) -> bool:
    """A relative name in a variable is usually joined to some folder later."""
    if before.rstrip().endswith("+") or _REQUEST.search(before):
        return False
    return url.startswith(("http://", "https://", "/", "./", "../")) or bool(_CALL.search(before))
