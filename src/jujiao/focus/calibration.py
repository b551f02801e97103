"""From a rank to a chance.

A page's merit only compares it with the rest of the sample, and some page is always the best.
Whether few or nearly all of them are on topic shows in something absolute: how much of the
user's words they have, measured against the examples.
"""

from typing import NamedTuple

import numpy as np

from jujiao.focus.evidence import Evidence, Kinds
from jujiao.focus.vectors import Floats, weigh

_MATCH, _COVERAGE, _LIKENESS, _EXAMPLES_TITLE, _DEGREE = map(
    Kinds._fields.index, ("match", "coverage", "likeness", "examples_title", "degree")
)
_TYPICAL_MATCH = 0.19
_TYPICAL_LIKENESS = 0.1
"""Those of a page on topic, which stand in for examples where there are few."""
_CEILING = 1.5
_HALF_SURE = 8
"""What a sample of this many pages says of itself is half believed."""

_LOSS = 0.11
"""The expected share of on-topic pages that hiding may cost. It errs high."""
_CUT = (0.12, 0.55)
"""A page below the first chance is always hidden, and one above the second never."""


class Terms(NamedTuple):
    constant: float
    match: float
    sample_match: float
    merit: float
    """Times the spread of the user's words: where every page has them, rank means little."""
    likeness: float
    examples_title: float
    degree: float


_WEIGHTS = Terms(
    constant=-1.4,
    match=1.13,
    sample_match=4.0,
    merit=4.6,
    likeness=1.32,
    examples_title=1.5,
    degree=-0.36,
)
"""Fitted by logistic regression to crawls, and to samples with all or none on topic."""


class Calibration:
    def __init__(self, evidence: Evidence) -> None:
        sample, trust = evidence.of_sample, evidence.trust
        size, examples = len(trust), trust.sum()
        typical = _TYPICAL_MATCH * np.sqrt(evidence.keywords.length or 1)
        self._full_match = ((trust * sample[_MATCH]).sum() + typical) / (examples + 1)
        likeness = (trust * sample[_LIKENESS].clip(0)).sum()
        self._full_likeness = (likeness + _TYPICAL_LIKENESS / 2) / (examples + 0.5)
        self._belief = size / (size + _HALF_SURE)
        self._usual_match = self._match(sample).sum() / max(size, 1)
        self._usual_likeness = self._likeness(sample).sum() / max(size, 1)
        self._spread = sample[_COVERAGE].std() if size else 0.0

    def odds(self, evidence: Floats, standard: Floats, merit: Floats) -> Floats:
        """Log odds of being on topic. `standard` is the evidence as standard scores."""
        return weigh(np.array(_WEIGHTS), self._terms(evidence, standard, merit))

    def _terms(self, evidence: Floats, standard: Floats, merit: Floats) -> Floats:
        ones = np.ones(len(merit))
        terms = np.array(
            [
                ones,
                self._match(evidence),
                ones * (self._usual_match - 0.6),
                merit * self._spread,
                self._likeness(evidence) - self._usual_likeness,
                standard[_EXAMPLES_TITLE].clip(-1, 1),
                standard[_DEGREE].clip(-2, 2),
            ]
        )
        terms[2:] *= self._belief
        return terms

    def _match(self, evidence: Floats) -> Floats:
        return np.asarray((evidence[_MATCH] / self._full_match).clip(0, _CEILING))

    def _likeness(self, evidence: Floats) -> Floats:
        return np.asarray((evidence[_LIKENESS] / self._full_likeness).clip(0, _CEILING))


def hiding_cut(chances: Floats) -> float:
    """The chance below which a page is hidden: as high as the loss of good pages allows."""
    ordered = np.append(np.sort(chances), 1.0)
    last = ordered.cumsum().searchsorted(_LOSS * chances.sum())
    return float(ordered[last].clip(*_CUT))
