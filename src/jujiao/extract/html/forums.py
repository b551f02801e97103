"""Forum threads and questions with answers, where the replies are the content."""

import re
from collections import Counter, defaultdict

from jujiao.extract.dates import date_in
from jujiao.extract.html.boilerplate import SENTENCE_ENDS
from jujiao.extract.html.head import Head, types_of
from jujiao.extract.html.layout import Box, Layout, Line
from jujiao.extract.html.line_scores import LineScores, Sums
from jujiao.extract.html.roles import TEXT_ROLES, Role

_TYPES = frozenset(("DiscussionForumPosting", "QAPage", "Question"))
# A word counts in a host's name or as a whole step of a path, and not in a headline's slug.
_ADDRESS = re.compile(
    r"(?i)//[^/]*(?:forum|bbs)|//(?:ask|answers|boards?|club|community|discuss\w*)\."
    r"|/(?:\w*[-_]?forums?|bbs|discuss(?:ions?)?|questions?|threads?|comments|t)(?:/|\.\w+\?|\?)"
    r"|[/=](?:forum|thread)[-_=]?\d|(?:view|show)(?:thread|topic)|/issues/\d"
    r"|/topic/.*\d|//[^/]+/[^/]+/topic/"
)
_SITE_NAME = re.compile(r"(?i)(?:forums?|community|[论論][坛壇]|社[区區]|贴吧|问答)$|\bforums\b")
_TITLE_END = re.compile(r"(?:[|｜_•·»–—]| - |(?<=[^ -~])-)([^|｜_•·»–—]*)$")
_SOFTWARE = re.compile(r"(?i)discuz|discourse|phpbb|vbulletin|xenforo|mybb|nodebb|flarum|phpwind")
_THREAD_CLASS = re.compile(r"(?:forum|topic|answer|question|discussion|postbit|postbody)[^\0]*")
_THREAD_CLASSES = 5
_NAME_LENGTH = 100
_POST_CLASS = re.compile(
    r"post(?:profile|bit)|message-(?:user|cell)|topic[-_](?:content|body)|l_post"
)
# Tuned on three quarters of the forums in benchmarks/extraction.py.
_MIN_SHARE = 0.3
_SIGNS_NEEDED = 2
_BODY_SHARE = 0.6
_LABEL_COST = 40
_SHORT_COST = 3
_SHORT_WORTH = 0.5
_NAMED_WORTH = 1.3
_LABEL_WIDTH = 100
_REMARK_WIDTH = 60
_THREAD_STAMPS = 2
_NUMBER = re.compile(r"\d+")
_TIME = re.compile(r"\d(?::\d\d| ?(?:[a-z]+ ago|(?:分钟|小时|天|个月|年)前))")
_BODY_NAME = re.compile(
    r"(?i)(?:[a-z]+[-_])?(?:post|message|msg|reply|comment|answer)[-_]*(?:body|content|text|message)_?"
)


def is_thread(url: str, head: Head, layout: Layout) -> bool:
    """Tells whether the page's type, address, site or markup is that of a forum."""
    types = {head.item_type}.union(*map(types_of, head.linked_data))
    if "NewsArticle" in types:
        return False
    addresses = (url, head.canonical, *head.meta("og:url"))
    names = (*_TITLE_END.findall(head.title[-_NAME_LENGTH:]), *head.meta("og:site_name"))
    classes = "\0".join({box.classes for box in layout.boxes}).lower()
    return (
        bool(types & _TYPES)
        or any(map(_ADDRESS.search, addresses))
        or any(map(_SITE_NAME.search, names))
        or any(map(_SOFTWARE.search, head.meta("generator")))
        or bool(_POST_CLASS.search(classes))
        or len(_THREAD_CLASS.findall(classes)) >= _THREAD_CLASSES
    )


def thread_lines(
    layout: Layout, scores: LineScores, headline: int | None, otherwise: list[int]
) -> list[int]:
    """Returns the numbers of the lines in the thread's posts.

    Where the markup shows no posts, it returns the lines in `otherwise`, less times and labels.
    """
    lines = layout.lines
    labels = _label_lines(layout, scores)
    posts = _find_posts(layout, scores, labels, headline)
    if not posts:
        stamps = sum(_is_timestamp(lines[number]) for number in otherwise)
        return [n for n in otherwise if stamps < _THREAD_STAMPS or n not in labels] or otherwise
    # The question often has markup of its own, between the title and the first reply.
    opening = range(posts[0].start if headline is None else headline, posts[0].start)
    numbers = {n for n in opening if scores.prose[n] or lines[n].box.tag == "p"} - labels
    numbers.update(number for post in posts for number in range(post.start, post.end))
    # So do remarks on a post, unlike signatures, which repeat.
    counts = Counter(line.text for line in lines)
    numbers.update(
        number
        for number, line in enumerate(lines)
        if scores.prose[number] > _REMARK_WIDTH
        and number > posts[0].start
        and line.box.role is Role.COMMENTS
        and counts[line.text] == 1
    )
    echoes = () if headline is None else (lines[headline].text, f"Re: {lines[headline].text}")
    for box in scores.marked:  # No post stands outside the page's main part.
        if box.tag == "main" and box.holds(headline):
            numbers = set(filter(box.holds, numbers)) or numbers
    return [
        n for n in sorted(numbers) if scores.roles[n] in TEXT_ROLES and lines[n].text not in echoes
    ]


def _find_posts(
    layout: Layout, scores: LineScores, labels: set[int], headline: int | None
) -> list[Box]:
    """The posts' bodies: boxes of one name that hold the most writing with the fewest labels."""
    first = -1 if headline is None else headline
    written_in = Sums(
        0 if number <= first or number in labels else prose or _SHORT_WORTH * width
        for number, (prose, width) in enumerate(zip(scores.prose, scores.widths, strict=True))
    )
    cost_in = Sums(
        _LABEL_COST if number in labels else 0 if prose else _SHORT_COST
        for number, prose in enumerate(scores.prose)
    )
    groups = []
    for (_, name), boxes in _boxes_by_name(layout, scores, first).items():
        written = sum(map(written_in, boxes))
        is_named, is_repeated = bool(_BODY_NAME.fullmatch(name)), len(boxes) > 1
        is_much = written > _MIN_SHARE * written_in.total
        if is_named and is_repeated and headline is not None:
            written += written_in.between(headline, max(headline, boxes[0].start))
        if written and is_named + is_repeated + is_much >= _SIGNS_NEEDED:
            groups.append((written * (_NAMED_WORTH if is_named else 1), boxes))
    if not groups:
        return []
    most = max(written for written, _ in groups)
    return max(
        (group for group in groups if group[0] >= _BODY_SHARE * most),
        key=lambda group: group[0] - sum(map(cost_in, group[1])),
    )[1]


def _label_lines(layout: Layout, scores: LineScores) -> set[int]:
    """What the software wrote: links, times, and lines that recur but for their numbers."""
    shapes = {
        number: _NUMBER.sub("", line.text)
        for number, line in enumerate(layout.lines)
        if line.width < _LABEL_WIDTH and not line.is_code
    }
    counts = Counter(shapes.values())
    return {
        number
        for number, line in enumerate(layout.lines)
        if scores.is_link[number]
        or scores.roles[number] not in TEXT_ROLES
        or _is_timestamp(line)
        # A sentence that stands twice was quoted.
        or (number in shapes and counts[shapes[number]] > 1 + line.text.endswith(SENTENCE_ENDS))
    }


def _is_timestamp(line: Line) -> bool:
    if line.width >= _LABEL_WIDTH or line.text.endswith(SENTENCE_ENDS):
        return False
    return bool(_NUMBER.search(line.text) and (_TIME.search(line.text) or date_in(line.text)))


def _boxes_by_name(
    layout: Layout, scores: LineScores, first: int
) -> dict[tuple[str, str], list[Box]]:
    """By their first class, and by their id less its number."""
    by_name: dict[tuple[str, str], list[Box]] = defaultdict(list)
    boilerplate = {box for box in scores.marked if box.role not in TEXT_ROLES}
    for box in reversed(layout.boxes):
        if box.parent in boilerplate:
            boilerplate.add(box)
    for box in layout.boxes:
        if box.tag != "p" and box.end > first and box not in boilerplate:
            names = box.classes.split()
            names[1:] = filter(_BODY_NAME.fullmatch, names[1:])
            if box.identifier[-1:].isdigit():
                names.append(_NUMBER.sub("", box.identifier))
            for name in names:
                alike = by_name[box.tag, name]
                if not alike or alike[-1].end <= box.start:
                    alike.append(box)
    return by_name
