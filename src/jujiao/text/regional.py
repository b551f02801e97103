"""Regional spellings and vocabulary of Chinese, which folding single characters cannot unify."""

from functools import lru_cache

from jujiao.text.folding import converter, fold

# Each pair is one character in some words and two in others, so folding keeps them apart.
_PAIRS = "着著复覆借藉具俱坐座象像链炼么幺"
_DOUBLES = frozenset(_PAIRS)
_TO_FIRST = str.maketrans(_PAIRS[1::2], _PAIRS[::2])


def without_doubles(folded: str) -> str:
    """Return a key under which the spellings of a text are equal, as 坐标 and 座标 are."""
    return folded.translate(_TO_FIRST)


def spellings(folded: str) -> tuple[str, ...]:
    """Return the text and its other spellings, folded: 看着 is 看著 in Taiwan."""
    if _DOUBLES.isdisjoint(folded):
        return (folded,)
    traditional = converter("s2tw").convert(folded)
    others = map(fold, (traditional, converter("tw2s").convert(traditional)))
    return tuple(dict.fromkeys([folded, *others]))


@lru_cache(maxsize=4096)
def regional_words(word: str) -> tuple[str, ...]:
    """Return a folded word's regional variant, if any: 软体 for 软件, and the reverse."""
    other = fold(converter("s2twp").convert(word))
    if other == word:
        # Only then is it read as Taiwan's word. 程序 is a program, though in Taiwan a process.
        other = fold(converter("tw2sp").convert(converter("s2twp").convert(word)))
    return () if other == word else (other,)
