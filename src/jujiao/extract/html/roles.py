"""What an element is for, as far as its tag and the words in its names tell."""

import re
from enum import IntEnum, auto
from functools import lru_cache


class Role(IntEnum):
    """What an element is for. Where elements nest, the role that is listed later holds."""

    PLAIN = auto()
    MAIN = auto()
    """Declared to be the page's content."""
    CONTENTS = auto()
    """A table of contents, whose links are text too."""
    COMMENTS = auto()
    SIDE = auto()
    """Beside the text, or a box within it."""
    EXTRA = auto()
    """About the text, or about other pages: bylines, captions, teasers."""
    HIDDEN = auto()
    CHROME = auto()
    """The site's own boilerplate: menus, footers, buttons and adverts."""


TEXT_ROLES = frozenset((Role.PLAIN, Role.MAIN, Role.CONTENTS))

_BY_TAG = {
    "main": Role.MAIN,
    "aside": Role.SIDE,
    "header": Role.EXTRA,
    "noscript": Role.HIDDEN,
    "textarea": Role.HIDDEN,
    "figcaption": Role.EXTRA,
    "nav": Role.CHROME,
    "menu": Role.CHROME,
    "footer": Role.CHROME,
    "dialog": Role.CHROME,
}
TELLING_TAGS = frozenset(_BY_TAG)
_BY_ARIA = {
    "main": Role.MAIN,
    "complementary": Role.SIDE,
    **dict.fromkeys(
        "navigation menu menubar banner contentinfo search dialog alertdialog toolbar button "
        "tooltip".split(),
        Role.CHROME,
    ),
}
# Each pattern matches one word of a class or id. The first that matches decides.
_BY_WORD = {
    Role.PLAIN: "embed",
    Role.CHROME: r"\w*nav|nav(?:bar|igation|header|links?|box)|\w*menus?|\w*footer\w*|foot"
    r"|\w*crumbs?|copyright|cookies?|consent|gdpr|toolbar|topbar|masthead|pagination|pager"
    r"|share(?:s|box|bar|this|daddy)?|sharing|social|ads?|advert\w*|sponsor\w*|newsletter|subscri\w+|signup|login"
    r"|modal|popup|dropdown|buttons?|btn|actions|headerlink|editsection|skip|tooltip|logo|brand",
    Role.EXTRA: r"related\w*|recommend\w*|popular|trending|promo\w*|teaser|\w*caption|credits?"
    r"|byline|author|bio|meta|date|timestamp|tags|signature|excerpt|print|disclaimer|cta|respond",
    Role.COMMENTS: r"comments?|commentlist|disqus|replies|reply",
    Role.SIDE: r"\w*sidebar\w*|(?:left|right)bar|aside|rail",
    Role.CONTENTS: r"toc|toctree|\w*indextable|contentstable",
}
_PRECEDENCE = list(_BY_WORD)
_ROLE_WORD = re.compile("|".join(f"({pattern})" for pattern in _BY_WORD.values()))
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NO_NAME = re.compile(
    r"^(?:tag|category)-.*|(?<![a-z])(?:has|no|with|is|of)[-_A-Z].*"  # what it has, not what it is
    r"|^.*[\[:].*|^(?:text|bg|border)-+brand.*"  # how it looks
    # Style tools end names with hashes, in which `ad` or `Nav` turns up by chance.
    r"|__(?=[a-zA-Z]{0,4}\d)\w{5}\b|(?<=[-_])(?![A-Z]?[a-z]+(?:[A-Z][a-z]{2,})*$)[a-zA-Z]{5,6}$"
    r"|(?<![a-z])(?=[a-f]*\d)[\da-f]{4,}(?![a-z])"
)
_TEXT_CLASS = re.compile(r"(?i)(?:article|entry|post|story)[-_]{0,2}(?:body|content)")
# As one word among others, these would tell nothing: `overflow-hidden`, `sign-up`.
_BY_WHOLE_NAME = {
    **dict.fromkeys(
        "hidden hide sr-only visually-hidden visuallyhidden screen-reader-text".split(), Role.HIDDEN
    ),
    "sign": Role.EXTRA,
    # Page builders call every block of the text some kind of widget.
    **dict.fromkeys(("widget", "widget-area"), Role.SIDE),
}
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_PANEL = re.compile(r"(?i)accordion|faq|tab-pane")
"""Text that a click unfolds is part of the page."""
# The ids of sections and entries are made from their headings: "cookie-objects", "comments".
_NAMED_BY_ID = frozenset(("div", "ul", "ol", "table", "td", "form", "aside"))


def role_of(tag: str, classes: str, attributes: dict[str, str | None]) -> Role:
    """Returns an element's role, from its attributes, or else from its tag, classes and id."""
    if len(attributes) == bool(classes):
        return _role_by_names(tag, classes, "")
    if "hidden" in attributes or (
        (style := attributes.get("style")) and _HIDING_STYLE.search(style)
    ):
        is_panel = attributes.get("role") in ("tabpanel", "region") or _PANEL.search(classes)
        if not is_panel:
            return Role.HIDDEN
    if attributes.get("itemprop") == "articleBody":
        return Role.MAIN
    if role := _BY_ARIA.get(attributes.get("role") or ""):
        return role
    named = tag in _NAMED_BY_ID and not classes.startswith("sect")
    return _role_by_names(tag, classes, (named and attributes.get("id")) or "")


@lru_cache(maxsize=4096)
def _role_by_names(tag: str, classes: str, identifier: str) -> Role:
    if tag in _BY_TAG:
        return Role.CONTENTS if tag == "nav" and "contents" in classes.split() else _BY_TAG[tag]
    roles = [*map(_role_of_name, classes.split()), _role_of_name(identifier)]
    if not any(roles) or Role.PLAIN in roles:
        return Role.PLAIN
    if Role.HIDDEN in roles and ":" not in classes:  # `hidden md:block` shows on a wide screen
        return Role.HIDDEN
    # Late in a long list, `by-author` or `tags-news` only qualifies the box.
    roles[2:-1] = [role for role in roles[2:-1] if role is not Role.EXTRA]
    return _first_of(roles) or Role.PLAIN


@lru_cache(maxsize=16384)
def _role_of_name(name: str) -> Role | None:
    """What one class or id tells, if anything."""
    if role := _BY_WHOLE_NAME.get(name.lower()):
        return role
    roles = list(map(_role_of_word, _WORD.findall(name)))
    if not any(roles):
        return Role.PLAIN if _TEXT_CLASS.fullmatch(name) else None
    if (own := _NO_NAME.sub("", name)) != name:
        roles = list(map(_role_of_word, _WORD.findall(own)))
    return _first_of(roles)


@lru_cache(maxsize=16384)
def _role_of_word(word: str) -> Role | None:
    match = _ROLE_WORD.fullmatch(word.lower())
    return _PRECEDENCE[match.lastindex - 1] if match and match.lastindex else None


def _first_of(roles: list[Role | None]) -> Role | None:
    return next(filter(roles.__contains__, _PRECEDENCE), None)
