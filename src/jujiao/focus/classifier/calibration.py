"""From a rank to a chance.

A page's merit only compares it with the rest of the sample, and some page is always the best.
Whether few or nearly all of them are on topic shows in something absolute: how much of the
user's words they have, measured against the examples.
"""

from typing import NamedTuple

import numpy as np

from jujiao.focus.classifier.features import Evidence, PageSignals
from jujiao.focus.vectors import Floats, weigh

_MATCH, _COVERAGE, _LIKENESS, _KINSHIP, _EXAMPLES_TITLE, _DEGREE = map(
    PageSignals._fields.index,
    ("match", "coverage", "likeness", "kinship", "examples_title", "degree"),
)
_TYPICAL_MATCH = 0.19
_TYPICAL_LIKENESS = 0.1
"""Those of a page on topic, which stand in for examples where there are few."""
_CEILING = 1.5
_USUAL_MATCH = 0.6
_LONG_PAGE = 150
"""In distinct terms."""
_HALF_SURE = 8
"""What a sample of this many pages says of itself is half believed."""

_CLARITY = (0.75, 0.9), (1.0, 2.5)
"""By the share of the variance that lies between the groups; a bell curve has 0.64."""
_LOSS = 0.1
"""The expected share of on-topic pages that hiding may cost. It errs high."""
_CUT = (0.12, 0.68)
"""A page below the first chance is always hidden, and one above the second never."""
_SMALL_SAMPLE_CUT = 0.2
"""The first is this much higher for a few pages, whose chances stay nearer a half."""


class Terms(NamedTuple):
    constant: float
    match: float
    sample_match: float
    merit: float
    """Times the spread of the user's words: where every page has them, rank means little."""
    likeness: float
    examples_title: float
    degree: float
    kinship: float
    """Likeness to the best pages, so far as those have the user's words."""
    late_match: float
    """Negative: the page's own match counts for less once the sample has other things to tell."""
    excuse: float
    """Short pages may well be on topic without the user's words."""


_WEIGHTS = Terms(
    constant=-2.35,
    match=2.55,
    sample_match=3.25,
    merit=3.5,
    likeness=0.45,
    examples_title=2.0,
    degree=-0.37,
    kinship=2.4,
    late_match=-1.65,
    excuse=1.2,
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
        self._best_match = (evidence.best * self._match(sample).clip(0, 1)).sum()
        self._full_kinship = (evidence.best * sample[_KINSHIP].clip(0)).sum() + 0.01
        self._brevity = max(0, 1 - len(evidence.texts.values) / max(size, 1) / _LONG_PAGE)
        self._spread = sample[_COVERAGE].std() if size else 0.0

    def odds(self, evidence: Floats, standard: Floats, merit: Floats) -> Floats:
        """Log odds of being on topic. `standard` is the evidence as standard scores."""
        return weigh(np.array(_WEIGHTS), self._terms(evidence, standard, merit))

    def _terms(self, evidence: Floats, standard: Floats, merit: Floats) -> Floats:
        ones, match = np.ones(len(merit)), self._match(evidence)
        terms = np.array(
            [
                ones,
                match,
                ones * (self._usual_match - _USUAL_MATCH),
                merit * self._spread,
                self._likeness(evidence) - self._usual_likeness,
                standard[_EXAMPLES_TITLE].clip(-1, 1),
                standard[_DEGREE].clip(-2, 2),
                (evidence[_KINSHIP] / self._full_kinship).clip(0, 1) * self._best_match**2 - 0.5,
                match - _USUAL_MATCH,
                (1 - match).clip(0) * self._brevity,
            ]
        )
        terms[2:] *= self._belief
        return terms

    def _match(self, evidence: Floats) -> Floats:
        return np.asarray((evidence[_MATCH] / self._full_match).clip(0, _CEILING))

    def _likeness(self, evidence: Floats) -> Floats:
        return np.asarray((evidence[_LIKENESS] / self._full_likeness).clip(0, _CEILING))


def clarity(odds: Floats) -> float:
    """A factor for log odds. The weights were fitted to webs whose topics shade into each other;
    a sample that falls into two distinct groups leaves less doubt than that.
    """
    likely = odds > 0
    if likely.all() or not likely.any():
        return 1.0
    between = likely.var() * (odds[likely].mean() - odds[~likely].mean()) ** 2
    return float(np.interp(between / odds.var(), *_CLARITY))


def hiding_cut(chances: Floats) -> float:
    """The chance below which a page is hidden: as high as the loss of good pages allows."""
    ordered = np.append(np.sort(chances), 1.0)
    last = ordered.cumsum().searchsorted(_LOSS * chances.sum())
    doubt = _HALF_SURE / (len(chances) + _HALF_SURE)
    return float(ordered[last].clip(_CUT[0] + _SMALL_SAMPLE_CUT * doubt, _CUT[1]))
