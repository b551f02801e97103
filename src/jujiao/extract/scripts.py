"""URLs that stand whole in a script. One that the script puts together would only give a 404.

Scripts are most of a modern page, so each pattern starts with a literal, which is found quickly.
"""

import re
from collections.abc import Iterator

_IN_URL = r"""[^\s"'<>{}`+$^*|()]"""
_WHOLE_STRING = rf"""(["'])({_IN_URL}{{1,2000}}+)\1(?!\s*+\+)"""
_NAVIGATIONS = (
    re.compile(rf"location(?:(?:\.href)?\s*+=|\.(?:replace|assign)\s*+\()\s*+{_WHOLE_STRING}"),
    re.compile(rf"window\.open\s*+\(\s*+{_WHOLE_STRING}"),
)
_PAGE_SUFFIX = re.compile(r"""\.(?:s?html?|php|aspx?|jsp|pdf|docx)(?=[?#"'])""")
_STRING = re.compile(_WHOLE_STRING)
# What a script joins to something, compares, or loads for itself.
_OTHER_USES = tuple(
    "+ += == != get( post( ajax( fetch( load( json( indexof( includes( with( match(".split()
)
_ENDPOINT = re.compile(r"(?i)ajax|admin|\bapi\b|action=|template|\btpl\b")
_LOOK_BACK = 300


def urls_in_script(code: str) -> Iterator[str]:
    """Yield the strings that the code navigates to, and those that are named like pages."""
    strings = [match[2] for pattern in _NAVIGATIONS for match in pattern.finditer(code)]
    for string in (*strings, *_page_names(code)):
        url = string.replace("\\/", "/")
        if "\\" not in url and not url.endswith(("=", "?", "&")):
            yield url


def _page_names(code: str) -> Iterator[str]:
    for suffix in _PAGE_SUFFIX.finditer(code):
        floor = max(0, suffix.start() - _LOOK_BACK)
        quote = max(code.rfind(mark, floor, suffix.start()) for mark in "\"'")
        string = _STRING.match(code, quote) if quote >= 0 else None
        if string and string.end() > suffix.end() and code[suffix.start() - 1].isalnum():
            is_used_otherwise = code[floor:quote].rstrip().lower().endswith(_OTHER_USES)
            if not is_used_otherwise and not _ENDPOINT.search(string[2]):
                yield string[2]
