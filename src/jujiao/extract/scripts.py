"""URLs that stand whole in a script. One that the script puts together would only give a 404."""

import re
from collections.abc import Iterator

_ANY_URL = re.compile(r"location|window\.open|\.(?:s?htm|php|asp|jsp|pdf|docx)")
_WHOLE_STRING = re.compile(r"""(["'])([^\s"'<>{}`+$^*|()]{1,2000}+)\1(?!\s*+\+)""")
_NAVIGATION = re.compile(
    r"(?:\blocation(?:\.href)?\s*=|\b(?:location\.(?:replace|assign)|window\.open)\s*\()\s*$"
)
_PAGE_NAME = re.compile(r"(?i)[^?#]*\w\.(?:s?html?|php|aspx?|jsp|pdf|docx)(?:[?#].*)?")
# What a script joins to something, compares, or loads for itself.
_OTHER_USE = re.compile(
    r"(?i)(?:\+=?|==|!=|(?:get|post|ajax|fetch|load|json|indexof|includes|with|match)\()\s*$"
)
_ENDPOINT = re.compile(r"(?i)ajax|admin|\bapi\b|action=|template|\btpl\b")
_LOOK_BACK = 40


def urls_in_script(code: str) -> Iterator[str]:
    if not _ANY_URL.search(code):
        return
    for string in _WHOLE_STRING.finditer(code):
        url = string[2].replace("\\/", "/")
        if "\\" in url or url.endswith(("=", "?", "&")):
            continue
        before = code[max(0, string.start() - _LOOK_BACK) : string.start()]
        navigates = ("location" in before or "window." in before) and _NAVIGATION.search(before)
        if navigates or (_is_page_name(url) and not _OTHER_USE.search(before)):
            yield url


def _is_page_name(url: str) -> bool:
    return bool(_PAGE_NAME.fullmatch(url)) and not _ENDPOINT.search(url)
