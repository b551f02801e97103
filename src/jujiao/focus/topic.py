"""The topic model: how relevant is a page?"""

import math

from jujiao.focus.reading import Reading


class Topic:
    def __init__(self, words: Reading) -> None:
        self.words = words
        self.taught: dict[int, tuple[Reading, bool]] = {}
        self.retrain()

    def retrain(self) -> None:
        self.weights = dict.fromkeys(self.words.terms, 1.0)
        self.shown = dict(zip(self.words.terms, self.words.words.split(), strict=True))
        for reading, on_topic in self.taught.values():
            self.shown |= dict(zip(reading.terms, reading.words.split(), strict=True))
            for term, value in _unit(reading).items():
                self.weights[term] = self.weights.get(term, 0) + (value if on_topic else -value)
        self.length = math.hypot(*self.weights.values()) or 1.0

    def parts(self, reading: Reading) -> list[float]:
        return [v * self.weights.get(t, 0) / self.length for t, v in _unit(reading).items()]

    def relevance(self, id: int, reading: Reading) -> float:
        if id in self.taught:
            return float(self.taught[id][1])
        return math.tanh(max(0.0, 6 * sum(self.parts(reading))))


def _unit(reading: Reading) -> dict[int, float]:
    values = [1 + math.log(count) for count in reading.counts]
    length = math.hypot(*values)
    return {term: value / length for term, value in zip(reading.terms, values, strict=True)}
