"""Whether an edit changes a fact, such as a number or a name, or only the wording."""

import re

from jujiao.corpus.edits import Span
from jujiao.text.folding import HAN

FACT_TOKENS = 30
"""A longer edit is another passage, in which numbers and names differ as a matter of course."""
_CONTEXT = 4

_NUMBER = re.compile(
    r"\d.*|[〇零一二两三四五六七八九十百千万亿壹贰叁肆伍陆柒捌玖拾佰仟]"
    r"|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion"
)
_HAN = re.compile(f"[{HAN}]")
_SENTENCE_END = re.compile(r"[.!?]\W*\s")
_NAME_TAGS = ("nr", "ns", "nt", "nz")
"""jieba's tags for people, places, organisations and other proper nouns."""


def changes_number(ours: Span, theirs: Span) -> bool:
    """Whether a number stands where the other text has another."""
    numbers = _numbers(ours), _numbers(theirs)
    if not all(numbers) or numbers[0] == numbers[1]:
        return False
    # "3" for "three" is a house style.
    return numbers[0][0].isdigit() == numbers[1][0].isdigit()


def changes_name(ours: Span, theirs: Span) -> bool:
    """Whether a name stands where the other text has another."""
    if "".join(ours.tokens) == "".join(theirs.tokens):
        return False
    return _has_name(ours, set(theirs.tokens)) and _has_name(theirs, set(ours.tokens))


def _numbers(span: Span) -> str:
    return " ".join(filter(_NUMBER.fullmatch, span.tokens)).replace(",", "")


def _has_name(span: Span, shared: set[str]) -> bool:
    own = [place for place in span.places if span.text.tokens[place] not in shared]
    han = [place for place in own if _HAN.match(span.text.tokens[place])]
    if any(_is_written_as_name(span, place) for place in own if place not in han):
        return True
    # One character for another is far more often a slip than another name.
    return bool(han) and len(span) > 1 and _is_tagged_as_name(span, han)


def _is_written_as_name(span: Span, place: int) -> bool:
    """A capital within a sentence, an identifier in code, or a Latin word amid Chinese."""
    text = span.text
    word, before, after = text.typed[place], text.signs[place], text.signs[place + 1]
    if word[0].isdigit():
        return False
    neighbours = "".join(text.tokens[max(place - 1, 0) : place + 2])
    return (
        (word[0].isupper() and not _SENTENCE_END.search(before))
        or word[1:] != word[1:].lower()
        or "_" in word
        or before in (".", "::")
        or after.startswith("(")
        or _HAN.search(neighbours) is not None
    )


def _is_tagged_as_name(span: Span, places: list[int]) -> bool:
    import rjieba  # Its dictionary loads on import.

    text = span.text
    around = range(max(places[0] - _CONTEXT, 0), min(places[-1] + _CONTEXT + 1, len(text)))
    passage, offsets = "", set()
    for place in around:
        passage += text.signs[place]
        if place in places:
            offsets.add(len(passage))
        passage += text.tokens[place]

    start = 0
    for word, tag in rjieba.tag(passage.encode(errors="replace").decode()):
        unknown = tag == "x"
        named = len(word) > 1 and (unknown or tag.startswith(_NAME_TAGS))
        if named and not offsets.isdisjoint(range(start, start + len(word))):
            return True
        start += len(word)
    return False
