"""A page's sections as the index keeps them, and the names by which they are found."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Self
from urllib.parse import unquote

from jujiao.core.pages import Section
from jujiao.text.folding import fold

NUMBERING = re.compile(r"^(?:\d+|[A-Z](?=\.\d))(?:\.\d+)*\.\s")
_WORD = re.compile(r"\w+(?:\+\+|#)?")
_PARAMETERS = re.compile(r"(?<=\w)\(.*")
_NAME_WORDS = 8


class Naming(StrEnum):
    """How a section bears a name, from the surest way to the least sure."""

    DEFINED = "defined"
    """Its fragment is the name: `str.split` for `#str.split`."""
    ABRIDGED = "abridged"
    """Its fragment ends in the name, after words that its title lacks: `#envvar-PATH`."""
    HEADED = "headed"
    """Its title is the name, or ends in it after a dot: `split` for `str.split(sep)`."""

    def token(self, name: str) -> str:
        """Return the token of `IndexField.DEFINITIONS` for a name that is borne in this way."""
        return f"{self}:{name}"


def name_key(text: str) -> str:
    """Return a name in the form in which names are compared. Underscores count in it."""
    return " ".join(_WORD.findall(fold(text)))


def bare_title(title: str) -> str:
    """Return a section's title without its number, or the parameters of what it defines."""
    return _PARAMETERS.sub("", NUMBERING.sub("", title))


def names_of(title: str, fragment: str) -> Iterator[tuple[Naming, str]]:
    """Yield the names of a section, the surest first."""
    title_key, words = name_key(NUMBERING.sub("", title)), name_key(unquote(fragment)).split()
    # Most fragments only repeat their heading, in small letters and with hyphens.
    if 0 < len(words) <= _NAME_WORDS and fragment != title_key.replace(" ", "-"):
        yield Naming.DEFINED, " ".join(words)
        shown = title_key.split()
        for dropped, word in enumerate(words[:-1], 1):
            if word in shown:
                break
            yield Naming.ABRIDGED, " ".join(words[dropped:])
    bare = bare_title(title)
    for name in dict.fromkeys(map(name_key, (bare, bare.rpartition(".")[2]))):
        if name and name.count(" ") < _NAME_WORDS:
            yield Naming.HEADED, name


@dataclass(frozen=True)
class SectionTable:
    """Where each of a page's sections starts, with its title and its fragment.

    Titles and fragments are kept one a line, so that a long page is quick to load and to scan.
    """

    starts: Sequence[int] = ()
    titles: str = ""
    fragments: str = ""

    @classmethod
    def of(cls, sections: Sequence[Section]) -> Self:
        return cls(
            [section.start for section in sections],
            "\n".join(" ".join(section.title.split()) for section in sections),
            "\n".join(section.fragment for section in sections),
        )

    def at(self, place: int) -> int:
        """Return the number of the section that holds this place of the text, or -1 if none."""
        return bisect_right(self.starts, place) - 1

    def title(self, number: int) -> str:
        return self.titles.split("\n", number + 1)[number]

    def fragment(self, number: int) -> str:
        return self.fragments.split("\n", number + 1)[number]

    @cached_property
    def folded_titles(self) -> list[str]:
        return fold(self.titles).split("\n")

    def named(self, typed: str) -> int | None:
        """Return the section that bears this name most surely, and best in the same letter case."""
        if not 0 < len(words := name_key(typed).split()) <= _NAME_WORDS:
            return None
        both = f"{fold(self.titles)}\n{self.fragments.lower()}"
        if not all(word in both for word in words):
            return None
        key, ways = " ".join(words), list(Naming)
        rows = zip(self.titles.split("\n"), self.fragments.split("\n"), strict=True)
        found = [
            (ways.index(naming), typed not in f"{title} {fragment}", number)
            for number, (title, fragment) in enumerate(rows)
            if words[-1] in (own := f"{self.folded_titles[number]} {fragment.lower()}")
            and words[0] in own
            and words[-1] in _WORD.findall(own)
            for naming, name in names_of(title, fragment)
            if name == key
        ]
        return min(found)[2] if found else None
