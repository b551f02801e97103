"""Splitting Markdown to a size, with its paragraphs, code and tables whole where they fit."""

import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

# It may stand in a quote or a list item.
_FENCE = re.compile(r"(?:[ >]|[-*+] |\d{1,9}[.)] )*+(?P<signs>`{3,}+(?!.*`)|~{3,}+)(?P<rest>.*)")
_TABLE_HEAD = re.compile(r"[ >]*+\|.*\n[ >]*+\|[-:| ]+\n")
_HEADINGS = re.compile(r"(?:#{1,6} .*+\s*+)++")
# From the best place for a cut to the worst: after a line, a sentence, a word, and anything.
_LINES = re.compile(r"(?<=\n)")
_CUTS = (
    _LINES,
    re.compile(r"(?<=[。！？；])(?![”」）])|(?<=[。！？][”」）])|(?<=[.!?;] )"),
    re.compile(r"(?<=[ ，、])"),
)


def is_only_headings(markdown: str) -> bool:
    return _HEADINGS.fullmatch(markdown) is not None


def split(markdown: str, size: int) -> list[str]:
    """Return the Markdown in pieces of at most `size` characters."""
    if len(markdown.strip()) <= size:
        pieces = [markdown]
    else:
        parts: list[str] = []
        for block in _blocks(markdown):
            room = size - len(parts[-1]) if parts and is_only_headings(parts[-1]) else 0
            is_long = len(block.rstrip()) > size
            # A heading stays with what follows it, unless that would break a block that fits.
            if len(block.rstrip()) <= room or (is_long and room > size // 2):
                first, *rest = _split_block(block, room)
                parts += [parts.pop() + first, *rest]
            else:
                parts += _split_block(block, size)
        pieces = _packed(parts, size)
    return [piece.rstrip().lstrip("\n") for piece in pieces if piece.strip()]


def _blocks(markdown: str) -> Iterator[str]:
    """Yield the stretches that end with blank lines outside code, with those lines."""
    lines: list[str] = []
    fence = ""
    for line in _LINES.split(markdown):
        if lines and not fence and line.strip() and not lines[-1].strip():
            yield "".join(lines)
            lines = []
        lines.append(line)
        if found := _FENCE.match(line):
            if not fence:
                fence = found["signs"]
            elif found["signs"].startswith(fence) and not found["rest"].strip():
                fence = ""
    yield "".join(lines)


def _split_block(block: str, size: int) -> list[str]:
    """Split a block that is too long. Each piece of code has its fence, and of a table its head."""
    body = block.rstrip()
    if len(body) <= size:
        return [block]
    head = foot = ""
    if table := _TABLE_HEAD.match(body):
        head = table[0]
    elif (fence := _FENCE.match(body)) and body.endswith(fence["signs"]):
        head, foot = fence[0] + "\n", body[max(body.rfind("\n"), 0) :]
    if not head or len(head + foot) > size // 2:
        *pieces, last = _split_text(body, size, _CUTS)
        return [*pieces, last + block[len(body) :]]
    inner = body[len(head) : len(body) - len(foot)]
    pieces = _split_text(inner, size - len(head + foot), _CUTS)
    return [head + piece.rstrip() + foot + "\n\n" for piece in pieces]


def _split_text(text: str, size: int, cuts: Sequence[re.Pattern[str]]) -> list[str]:
    if len(text) <= size:
        return [text]
    if not cuts:
        return [text[start : start + size] for start in range(0, len(text), size)]
    parts = [part for long in cuts[0].split(text) for part in _split_text(long, size, cuts[1:])]
    return _packed(parts, size)


def _packed(parts: list[str], size: int) -> list[str]:
    """Join neighbouring parts into pieces that fit.

    Filling each piece in turn would let one edit move every later cut. So the run is halved again
    and again, each time before the part near its middle that has the lowest hash.
    """
    starts = [0, *accumulate(map(len, parts))]
    hashes = [zlib.crc32(part.encode(errors="replace")) for part in parts]

    def halve(first: int, end: int) -> list[str]:
        length = starts[end] - starts[first]
        if length <= size or end - first == 1:
            return ["".join(parts[first:end])]
        low = min(bisect_left(starts, starts[first] + length / 4), end - 1)
        high = max(bisect_right(starts, starts[end] - length / 4), low + 1)
        cut = min(range(low, high), key=hashes.__getitem__)
        return halve(first, cut) + halve(cut, end)

    return halve(0, len(parts))
