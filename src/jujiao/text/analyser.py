"""The analyser: text to the terms that rank, judge and fingerprint it."""

import re
from functools import cached_property

import Stemmer

from jujiao.core.names import SegmenterName
from jujiao.text.folding import HAN, fold

_RUNS = re.compile(rf"([{HAN}]+)|([^\W_{HAN}]+[+#]*)")
_STOP_WORDS = frozenset(
    "a an and are as at be but by for from had has have he her his i if in into is it its of on "
    "or she that the their then there these they this to was we were which will with you "
    "的 了 是 在 和 与 及 或 也 就 都 而 等 这 那 之 被 把 为 以 于 着 一个 我们 可以".split()
)


class Analyser:
    """A collection's way of cutting text, with the user's dictionary and stop words."""

    def __init__(
        self,
        segmenter: SegmenterName = "statistical",
        dictionary: tuple[str, ...] = (),
        stop_words: tuple[str, ...] = (),
    ) -> None:
        self._stop_words = _STOP_WORDS | set(map(fold, stop_words))
        self._stemmer = Stemmer.Stemmer("english")

    @cached_property
    def _jieba(self):
        import rjieba

        return rjieba.Jieba()

    def words(self, text: str) -> list[str]:
        """Folded words in order, without stop words, and not stemmed: fit to show."""
        words: list[str] = []
        for han, other in _RUNS.findall(fold(text)):
            words += self._jieba.cut(han) if han else [other]
        return [word for word in words if word not in self._stop_words]

    def stems(self, words: list[str]) -> list[str]:
        """One term for each of `words`."""
        return self._stemmer.stemWords(words)

    def terms(self, text: str) -> list[str]:
        return self.stems(self.words(text))
