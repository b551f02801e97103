"""Forum threads and questions with answers, where the replies are the content."""

import re
from collections import defaultdict

from jujiao.extract.head import Head, types_of
from jujiao.extract.layout import Box, Layout
from jujiao.extract.roles import TEXT_ROLES
from jujiao.extract.weights import Sums, Weights

_TYPES = frozenset(("DiscussionForumPosting", "QAPage", "Question"))
_ADDRESS = re.compile(
    r"(?i)forum|\bbbs|bbs\b|[/=]thread|(?:view|show)(?:thread|topic)|/topic/|discuss|//community\."
    r"|/questions?\b|/comments/|/t/|/issues/\d"
)
_SITE_NAME = re.compile(r"(?i)(?:forums?|community|[论論][坛壇]|社[区區]|贴吧|问答)$|\bforums\b")
_SOFTWARE = re.compile(r"(?i)discuz|discourse|phpbb|vbulletin|xenforo|mybb|nodebb|flarum|phpwind")
_THREAD_CLASS = re.compile(r"(?:forum|topic|answer|question|discussion|postbit|postbody)[^\0]*")
_THREAD_CLASSES = 5
_MIN_SHARE = 0.3
_BODY_SHARE = 0.6
_LABEL_COST = 20


def is_thread(url: str, head: Head, layout: Layout) -> bool:
    types = {name for thing in head.things for name in types_of(thing)}
    if "NewsArticle" in types:
        return False
    addresses = (url, head.canonical, *head.meta("og:url"))
    classes = "\0".join({box.classes for box in layout.boxes}).lower()
    return (
        bool(types & _TYPES)
        or any(map(_ADDRESS.search, addresses))
        or any(map(_SITE_NAME.search, (head.title, *head.meta("og:site_name"))))
        or any(map(_SOFTWARE.search, head.meta("generator")))
        or len(_THREAD_CLASS.findall(classes)) >= _THREAD_CLASSES
    )


def find_posts(layout: Layout, weights: Weights, headline: int | None) -> list[Box]:
    """The posts' bodies: boxes of one class that hold the most prose with the fewest labels."""
    first = headline or 0
    prose_in = Sums(
        width if role in TEXT_ROLES and number > first else 0
        for number, (width, role) in enumerate(zip(weights.prose, weights.roles, strict=True))
    )
    labels_in = Sums(not width for width in weights.prose)
    by_class: dict[tuple[str, str], list[Box]] = defaultdict(list)
    for box in layout.boxes:
        if box.tag != "p" and weights.box_roles[box] in TEXT_ROLES:
            for name in box.classes.split()[:1]:
                alike = by_class[box.tag, name]
                if not alike or alike[-1].end <= box.start:
                    alike.append(box)
    groups = [(sum(map(prose_in, boxes)), boxes) for boxes in by_class.values() if len(boxes) > 1]
    most = max((prose for prose, _ in groups), default=0)
    if most <= _MIN_SHARE * prose_in.total:
        return []
    return max(
        (group for group in groups if group[0] >= _BODY_SHARE * most),
        key=lambda group: group[0] - _LABEL_COST * sum(map(labels_in, group[1])),
    )[1]
