"""Whether the edits between two texts change facts, such as numbers and names, or only wording."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher
from enum import Enum, auto

from jujiao.corpus.edits import ComparedText, Edit, Span
from jujiao.corpus.rarity import is_common, rarity
from jujiao.text.folding import HAN

NUMBER_WEIGHT = 8
NAME_WEIGHT = 2
"""How many changes of wording a changed number or name outweighs."""
MISSPELT_LIKENESS = 0.7
MISSPELT_LENGTH = 100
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
_CONTENT_TAGS = "nvajx"
_TAGGER_CONTEXT = 4


class _Change(Enum):
    NUMBER = auto()
    NAME = auto()
    DOUBTFUL = auto()
    """A fact or a slip: 450 for 4500, or `get_x` for `get_y`."""
    WORDING = auto()


def facts_differ(edits: Iterable[Edit]) -> bool:
    """Whether facts are a fair part of what differs. Among many slips, one may look like a fact."""
    changes = Counter(map(_judge, edits))
    if not changes[_Change.WORDING]:
        return bool(changes)
    weight = NUMBER_WEIGHT * changes[_Change.NUMBER] + NAME_WEIGHT * changes[_Change.NAME]
    return weight > changes[_Change.WORDING]


def _judge(edit: Edit) -> _Change:
    short, long = sorted(map(len, edit))
    if long > LOPSIDED * short:
        return _Change.WORDING
    if numbers := _swapped(edit, _numbers):
        return _judge_numbers(edit, numbers)
    ours, theirs = ("".join(span.tokens) for span in edit)
    if ours == theirs or not (names := _swapped(edit, _names)):
        return _Change.WORDING
    unheard_of = all(span.foreign & places for span, places in zip(edit, names, strict=True))
    return _Change.NAME if unheard_of and not _is_misspelt(ours, theirs) else _Change.DOUBTFUL


def _swapped(edit: Edit, find: Callable[[Span, list[int]], list[int]]) -> list[set[int]]:
    """Where each side has facts of a kind that the other lacks; nothing unless both have some."""
    facts = []
    for span, other in edit, edit[::-1]:
        others = set(other.tokens)
        places = find(span, [at for at in span.places if span.text.tokens[at] not in others])
        if not places:
            return []
        facts.append(set(places))
    return facts


def _judge_numbers(edit: Edit, numbers: list[set[int]]) -> _Change:
    short, long = sorted(("".join(filter(_NUMBER.fullmatch, s.tokens)) for s in edit), key=len)
    if short[0].isdigit() != long[0].isdigit():
        return _Change.WORDING  # "3" for "three" is a house style.
    novel = any(span.novel & places for span, places in zip(edit, numbers, strict=True))
    rest = iter(long)
    lost_digits = all(digit in rest for digit in short)
    return _Change.NUMBER if novel and not lost_digits else _Change.DOUBTFUL


def _is_misspelt(ours: str, theirs: str) -> bool:
    longest = max(len(ours), len(theirs))
    if longest > MISSPELT_LENGTH:
        return False
    return longest == 1 or SequenceMatcher(None, ours, theirs).ratio() >= MISSPELT_LIKENESS


def _numbers(span: Span, places: list[int]) -> list[int]:
    return [place for place in places if _NUMBER.fullmatch(span.text.tokens[place])]


def _names(span: Span, places: list[int]) -> list[int]:
    text = span.text
    han = {place for place in places if _HAN.match(text.tokens[place])}
    names = [place for place in places if place not in han and _is_written_as_name(text, place)]
    return names + (_tagged_as_names(text, han) if han else [])


def _is_written_as_name(text: ComparedText, place: int) -> bool:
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


def _tagged_as_names(text: ComparedText, places: set[int]) -> list[int]:
    import rjieba  # Its dictionary loads on import.

    first, last = min(places) - _TAGGER_CONTEXT, max(places) + _TAGGER_CONTEXT
    pieces: list[str] = []
    owners: list[int] = []
    for place in range(max(first, 0), min(last + 1, len(text))):
        if text.signs[place].strip(" "):
            pieces.append(" ")
            owners.append(-1)
        pieces.append(text.tokens[place])
        owners += [place] * len(text.tokens[place])

    names, start = set[int](), 0
    for word, tag in rjieba.tag("".join(pieces)):
        tagged = tag.startswith(_NAME_TAGS) and (len(word) > 1 or tag == _SURNAME_TAG)
        # The tagger takes a made-up name, such as a firm's, for a rare word or loose characters.
        made_up = len(places) > 1 and (
            rarity(word) == 1 if len(word) > 1 else tag[0] in _CONTENT_TAGS
        )
        if tagged or made_up:
            names.update(owners[start : start + len(word)])
        start += len(word)
    return list(names & places)
