"""Whether the edits between two texts change facts, such as numbers and names, or only wording."""

import re
from collections.abc import Callable, Sequence

from jujiao.corpus.edits import Edit, Span, Text
from jujiao.corpus.rarity import is_common
from jujiao.text.folding import HAN

NUMBER_WEIGHT = 8
NAME_WEIGHT = 2
"""How many other edits a changed number or name outweighs."""
LOPSIDED = 6
"""Where one side of an edit is this many times the other, a passage was cut, not a fact changed."""

_NUMBER = re.compile(
    r"\d+|[〇零一二两三四五六七八九十百千万亿壹贰叁肆伍陆柒捌玖拾佰仟]"
    r"|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w{3,5}teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion"
)
_HAN = re.compile(f"[{HAN}]")
_SENTENCE_END = re.compile(r"[.!?\n]")
_NAME_TAGS = ("nr", "ns", "nt", "nz", "x")
"""jieba's tags for people, places, organisations, other proper nouns and unknown words."""
_SURNAME_TAG = "nr"
_TAGGER_CONTEXT = 4

_Finder = Callable[[Span, list[int]], list[int]]
"""Picks the facts of one kind among some of a span's places."""


def facts_differ(edits: Sequence[Edit]) -> bool:
    """Whether facts are a fair part of what differs. Among many slips, one may look like a fact."""
    weights = list(map(_weight, edits))
    return sum(weights) > weights.count(0)


def _weight(edit: Edit) -> float:
    ours, theirs = sorted(edit, key=len)
    if len(theirs) > LOPSIDED * len(ours):
        return 0
    if _swaps(edit, _numbers):
        return _number_weight(edit)
    respaced = "".join(ours.tokens) == "".join(theirs.tokens)
    return NAME_WEIGHT if not respaced and _swaps(edit, _names) else 0


def _swaps(edit: Edit, find: _Finder) -> bool:
    """Whether each side has a fact that the other lacks, and not both merely moved there."""
    novel = False
    for span, other in edit, edit[::-1]:
        others = set(other.tokens)
        facts = find(span, [at for at in span.places if span.text.tokens[at] not in others])
        if not facts:
            return False
        novel |= not span.novel.isdisjoint(facts)
    return novel


def _number_weight(edit: Edit) -> float:
    short, long = sorted(("".join(filter(_NUMBER.fullmatch, s.tokens)) for s in edit), key=len)
    if short[0].isdigit() != long[0].isdigit():
        return 0  # "3" for "three" is a house style.
    rest = iter(long)
    lost_digits = all(digit in rest for digit in short)
    return NAME_WEIGHT if lost_digits else NUMBER_WEIGHT


def _numbers(span: Span, places: list[int]) -> list[int]:
    return [place for place in places if _NUMBER.fullmatch(span.text.tokens[place])]


def _names(span: Span, places: list[int]) -> list[int]:
    text = span.text
    han = {place for place in places if _HAN.match(text.tokens[place])}
    names = [place for place in places if place not in han and _is_written_as_name(text, place)]
    return names + (_tagged_as_names(text, han) if han else [])


def _is_written_as_name(text: Text, place: int) -> bool:
    """A capital that no sentence explains, an identifier in code, or a Latin word amid Chinese."""
    word, before, after = text.typed[place], text.signs[place], text.signs[place + 1]
    neighbours = "".join(text.tokens[max(place - 1, 0) : place + 2])
    return not word.isdigit() and (
        (word[0].isupper() and not (_SENTENCE_END.search(before) and is_common(text.tokens[place])))
        or word[1:] != word[1:].lower()
        or "_" in word
        or before in (".", "::")
        or after.startswith("(")
        or _HAN.search(neighbours) is not None
    )


def _tagged_as_names(text: Text, places: set[int]) -> list[int]:
    import rjieba  # Its dictionary loads on import.

    first, last = min(places) - _TAGGER_CONTEXT, max(places) + _TAGGER_CONTEXT
    pieces: list[str] = []
    owners: list[int] = []
    for place in range(max(first, 0), min(last + 1, len(text))):
        pieces.append(" " * bool(text.signs[place].strip(" ")) + text.tokens[place])
        owners += [place] * len(pieces[-1])

    names, start = set[int](), 0
    for word, tag in rjieba.tag("".join(pieces)):
        if tag.startswith(_NAME_TAGS) and (len(word) > 1 or tag == _SURNAME_TAG):
            names.update(owners[start : start + len(word)])
        start += len(word)
    return list(names & places)
