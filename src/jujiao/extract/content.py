"""Which lines of a page are its main text, and which are other prose.

Each line gets a score: prose counts for it, links and furniture against. The box whose lines score
highest together is the content, less the furniture inside it.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from jujiao.extract.cleaning import width_of
from jujiao.extract.layout import HEADINGS, Box, Layout, Line
from jujiao.extract.roles import Role

SHORT = 40
WRAPPER = 0.6
LINKCOST = 0.5
NOISECOST = 0.2
SHORTCOST = 0.1
TIGHT = 0.85
LINKY = 0.7
LISTING = 0.5
FAR = 0.3
DECAY = 2000
TEASER = 3
BODY = 0.6
MAINB = 0.3
REPEAT = 3
PW = 0.3

_TEXT_ROLES = (Role.PLAIN, Role.MAIN, Role.CONTENTS)
_PARTS_OF_TEXT = HEADINGS | {"p", "li", "pre", "dd", "dl", "ul", "ol", "tr", "blockquote"}


@dataclass(frozen=True, slots=True)
class Content:
    main: list[Line]
    aside: list[Line]


def find_content(layout: Layout, headline: int | None, is_thread: bool) -> Content:
    lines, boxes = layout.lines, layout.boxes
    widths = [width_of(line.text) for line in lines]
    links = [min(1.0, line.linked / len(line.text)) for line in lines]
    prose = [w * (1 - l) if l < LINKY and (w * (1-l) > SHORT or x.is_code) else 0 for w, l, x in zip(widths, links, lines)]
    roles = _roles(layout, prose, headline, is_thread)
    good = _TEXT_ROLES
    scores = []
    for line, w, l, p in zip(lines, widths, links, prose):
        role = roles[line.box]
        if role is Role.CONTENTS:
            scores.append(w)
        elif role in good:
            scores.append(p or (-LINKCOST * w * l if l >= LINKY else SHORTCOST * w))
        else:
            scores.append(-NOISECOST * w * (role is not Role.HIDDEN))
    if headline is not None:
        gone = 0
        for i in range(len(lines)):
            if scores[i] > 0:
                if i < headline:
                    scores[i] *= FAR
                else:
                    scores[i] *= DECAY / (DECAY + gone)
            if i > headline and not prose[i] and roles[lines[i].box] is not Role.CONTENTS and not is_thread and lines[i].linked:
                gone += widths[i]
    total = [0, *accumulate(scores)]

    def score(box):
        return total[box.end] - total[box.start]

    cands = [b for b in boxes if b.tag not in _PARTS_OF_TEXT]
    top = max(cands, key=score)
    best = score(top)
    mains = [b for b in cands if b.role is Role.MAIN and roles[b] is Role.MAIN and (score(b) >= MAINB * best or (headline is not None and b.start <= headline < b.end))]
    if mains:
        m = max(mains, key=score)
        if not (m.start <= top.start and top.end <= m.end) or best <= 0:
            top = max((b for b in cands if m.start <= b.start and b.end <= m.end), key=score) if score(m) > 0 else m
            best = score(top)
    elif best <= 0:
        top = boxes[-1]
    if best > 0:
        for b in cands:
            if b.start >= top.start and b.end <= top.end and score(b) >= TIGHT * best:
                top = b
                break
    # sections
    def is_section(b):
        return b.tag == "section" and not b.classes or b.classes in ("section", "chapter", "book", "appendix", "preface")
    manual = False
    b = top
    while b:
        if headline is not None and b.start <= headline < b.end:
            if b.start == headline and (is_section(b) or (b.role is Role.MAIN and not b.tag == "main")):
                top, manual = b, True
                break
        b = b.parent
    if is_thread:
        top, body = _thread(layout, top, roles, prose, headline)
    else:
        body = None
    rng = range(top.start, top.end)
    tw = sum(widths[i] for i in rng if roles[lines[i].box] in good)
    lw = sum(widths[i] for i in rng if roles[lines[i].box] in good and links[i] >= LINKY)
    listing = manual or lw >= LISTING * tw
    keep = []
    for i in rng:
        line = lines[i]
        role = roles[line.box]
        if i == headline or (body is not None and not body[i]):
            continue
        if role is Role.CONTENTS or (manual and role.value < Role.HIDDEN.value) or (role in good and (listing or body or links[i] < LINKY or line.box.tag in ("td", "dt") or line.text.startswith("http"))):
            keep.append(line)
    kept = set(keep)
    aside = [x for i, x in enumerate(lines) if x not in kept and i != headline and prose[i] and roles[x.box] is not Role.CHROME]
    return Content(keep, aside)


def _thread(layout, top, roles, prose, headline):
    lines = layout.lines
    total = [0, *accumulate(p if roles[x.box] in _TEXT_ROLES and i > (headline or 0) else 0 for i, (p, x) in enumerate(zip(prose, lines)))]
    ws = [0, *accumulate(0 if p else 1 for p, x in zip(prose, lines))]
    groups = {}
    for b in layout.boxes:
        if b.classes and b.tag != "p" and roles[b] in _TEXT_ROLES:
            g = groups.setdefault((b.tag, b.classes.split()[0] if b.classes.split() else ""), [])
            if not g or g[-1].end <= b.start:
                g.append(b)
    def mass(g): return sum(total[b.end] - total[b.start] for b in g)
    def short(g): return sum(ws[b.end] - ws[b.start] for b in g)
    gs = [g for g in groups.values() if len(g) >= 2]
    if not gs: return top, None
    most = max(map(mass, gs))
    if most < PW * total[-1] or not most: return top, None
    g = max((g for g in gs if mass(g) >= BODY * most), key=lambda g: mass(g) - SHORT * short(g) * 0.5)
    body = [False] * len(lines)
    for b in g:
        body[b.start:b.end] = [True] * (b.end - b.start)
    if headline is not None:
        for i in range(headline, g[0].start):
            body[i] = bool(prose[i])
    return layout.boxes[-1], body


def _roles(layout, prose, headline, is_thread):
    own = {None: False}
    for box in reversed(layout.boxes):
        own[box] = box.role is Role.HIDDEN or own[box.parent]
    total = [0, *accumulate(0 if own[x.box] else p for p, x in zip(prose, layout.lines))]
    full = [0, *accumulate(prose)]
    roles = {None: Role.PLAIN}
    for box in reversed(layout.boxes):
        role = box.role
        outer = roles[box.parent]
        if role is not Role.PLAIN and role is not Role.MAIN and role is not Role.CONTENTS:
            share = (total[box.end] - total[box.start]) / (total[-1] or 1)
            has = headline is not None and box.start <= headline < box.end
            if role is Role.HIDDEN:
                if full[box.end] - full[box.start] > 0.9 * full[-1] > 0 or has: role = Role.PLAIN
            elif role is Role.COMMENTS:
                if is_thread or has:
                    role = Role.PLAIN
            elif has and (share > 0.2 or box.end - box.start > 20) or (share > WRAPPER and (headline is None or role is not Role.CHROME) and box.tag not in ("footer","nav")):
                role = Role.PLAIN
        roles[box] = outer if outer.value > role.value else role
    return roles
