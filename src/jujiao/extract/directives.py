"""What a page asks of robots, in `<meta name="robots">` and `X-Robots-Tag`."""

import re
from collections.abc import Iterable
from dataclasses import replace

from jujiao.core.causes import Cause
from jujiao.core.pages import Page

AGENTS = ("robots", "jujiao")
"""The names that a directive must be addressed to, if it is addressed at all."""
_RULES_WITH_VALUES = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")


def obey(page: Page, directives: Iterable[str]) -> Page:
    """Returns the page withheld from search for `noindex`, and without links for `nofollow`."""
    rules = {rule for directive in directives for rule in _rules_for_us(directive)}
    if rules & {"noindex", "none"}:
        page = replace(page, withheld=Cause.NOINDEX)
    if rules & {"nofollow", "none"}:
        page = replace(page, links=(), stuck_pager=None)
    return page


def _rules_for_us(directive: str) -> Iterable[str]:
    """In `noarchive, otherbot: noindex, nofollow`, a name holds for all the rules after it."""
    ours = True
    for part in re.split("[,;，]", directive.lower()):
        name, colon, rules = (piece.strip() for piece in part.partition(":"))
        if not colon:
            rules = name
        elif name in _RULES_WITH_VALUES or " " in name:
            continue
        else:
            ours = name in AGENTS or name == "*"
        if ours:
            yield from rules.split()
