"""Vectors for headlines and for the topic's words, by which the two can be compared.

A raw vector says mostly which language a text is in, and whether it is a sentence or a few
keywords. Taking out the mean of ordinary texts of the same sort leaves its subject. Cosines then
lie around zero for unrelated texts, whatever the languages, the model and the pages crawled.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from jujiao.core.errors import ModelError
from jujiao.focus.classifier.page_features import PageFeatures
from jujiao.text.tokens import has_han

Encode = Callable[[Sequence[str], int], NDArray[np.float32]]
"""Returns a row for each text, of which it reads so many tokens."""

_TOKENS = 32
"""Enough for nearly any headline. The time taken grows in step with it."""
_TOPIC_TOKENS = 128
_REMEMBERED = 10_000


class HeadlineEncoder:
    """Remembers its latest vectors, since a headline is seen on a list and again on its page.

    If the model fails, its vectors are empty, and the topic goes on by words.
    """

    def __init__(self, model: str, encode: Encode) -> None:
        self.model = model
        self._encode = encode
        self._known: dict[str, bytes] = {}
        self._mean = cache(self._ordinary_mean)

    def vectors(self, headlines: Sequence[str]) -> list[bytes]:
        if new := [text for text in dict.fromkeys(headlines) if text not in self._known]:
            self._known.update(zip(new, self._centred(new, _TOKENS, keywords=False), strict=True))
        found = [self._known[text] for text in headlines]
        for oldest in list(islice(self._known, max(0, len(self._known) - _REMEMBERED))):
            del self._known[oldest]
        return found

    def complete(self, pages: Iterable[PageFeatures]) -> list[PageFeatures]:
        """Returns the pages with this model's vectors."""
        pages = list(pages)
        vectors = self.vectors([page.headline for page in pages])
        return [
            replace(page, model=self.model if vector else "", vector=vector)
            for page, vector in zip(pages, vectors, strict=True)
        ]

    def lacks(self, page: PageFeatures) -> bool:
        return page.model != self.model

    def topic(self, words: str) -> bytes:
        return self._centred([words], _TOPIC_TOKENS, keywords=True)[0]

    def _centred(self, texts: Sequence[str], tokens: int, keywords: bool) -> list[bytes]:
        try:
            rows = self._encode(texts, tokens) - [self._mean(keywords, has_han(t)) for t in texts]
        except ModelError:
            return [b""] * len(texts)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9
        return [row.tobytes() for row in rows.astype(np.float16)]

    def _ordinary_mean(self, keywords: bool, chinese: bool) -> NDArray[np.float32]:
        """The file's columns are subjects and headlines, each in English and then in Chinese."""
        lines = files(__package__).joinpath("background.tsv").read_text("utf-8").splitlines()
        texts = [line.split("\t")[(0 if keywords else 2) + chinese] for line in lines]
        return np.asarray(self._encode(texts, _TOKENS).mean(0))
