"""How else Chinese is written, beyond what folding one character at a time can see."""

from functools import lru_cache

from jujiao.text.folding import converter, fold

# Each pair is one character in some words and two in others, so folding keeps them apart.
_DOUBLES = frozenset("着著复覆借藉具俱坐座象像链炼么幺")


def spellings(folded: str) -> tuple[str, ...]:
    """The text and its other spellings, folded: 看着 is 看著 in Taiwan."""
    if _DOUBLES.isdisjoint(folded):
        return (folded,)
    return tuple(dict.fromkeys([folded, *_there_and_back(folded, "s2tw", "tw2s")]))


@lru_cache(maxsize=4096)
def regional_words(word: str) -> tuple[str, ...]:
    """What a folded word is called across the strait, folded: 软体 for 软件, and the reverse."""
    return tuple(dict.fromkeys(w for w in _there_and_back(word, "s2twp", "tw2sp") if w != word))


def _there_and_back(folded: str, to_taiwan: str, from_taiwan: str) -> list[str]:
    traditional = converter("s2tw").convert(folded)
    return [
        fold(converter(to_taiwan).convert(folded)),
        fold(converter(from_taiwan).convert(traditional)),
    ]
