"""Priorities on a portal: an article's by its headline, and a list's by what it is likely to yield.

Both are finds a fetch, so one queue holds them. The constants were tuned on simulated crawls of
the portals.
"""

from typing import NamedTuple

import numpy as np

from jujiao.focus.classifier.model import Model
from jujiao.focus.links.history import LinkHistory, RecentLinks
from jujiao.focus.links.words import LinkKind, LinkPlace, hashed, site_cue
from jujiao.focus.vectors import (
    BUCKETS,
    Bags,
    Flags,
    Floats,
    Ints,
    filled,
    logit,
    sigmoid,
    stacked,
    sums,
    weigh,
)


class _Weights(NamedTuple):
    """Of a headline's log odds."""

    constant: float
    topic: float
    """Its cosine to the topic's own vector."""
    found: float
    """Its mean cosine to the articles that were on topic."""
    missed: float
    """The same for those that were not."""
    keywords: float
    lexicon: float
    list_name: float
    """How well the names of the lists that it stands in fit the topic."""


_WEIGHTS = _Weights(-4.0, 10, 18, -3, 2.5, 18, 4)
_OWN, _COLUMN, _CONSTANT = 0.7, 0.5, -0.9
"""Of its final log odds, from its own and from the share on topic in its list."""
_USUAL_SHARE, _DOUBT = 0.1, 3
"""A share or a mean starts as if from this many ordinary articles."""
_HALF_FOUND = 15
"""After so many finds, the topic's own vector has half of its weight."""
_LIST_COST = 1.5
"""In fetches: a little over one, since the next page may be poorer than this one looks."""
_MEMORY = 0.35
"""The share of a list's next page's priority that comes from the pages before this one."""
_HOPE, _OPTIMISM, _NAME_WEIGHT = 0.1, 0.7, 6.0
"""An unknown list may be rich for many pages, so the yield of its site's lists is raised by the
first and taken to the power of the second. The third weighs how its name fits the topic."""
_LIST_CREDIT = 20
"""So many URLs found elsewhere do not yet keep a list from passing for a portal's."""


class PortalScorer:
    """Scores the links to portals: sites whose URLs are mostly found on lists of headlines."""

    def __init__(self, model: Model, history: LinkHistory, graph: RecentLinks) -> None:
        self._model, self._history = model, history
        evidence, chances = model.evidence, model.sample.relevance
        found, missed = (each / (each.sum() + _DOUBT) for each in (chances, 1 - chances))
        learned = weigh(_WEIGHTS.found * found + _WEIGHTS.missed * missed, model.pages.vectors)
        # What has been found soon says more than the few words that named it.
        named = _WEIGHTS.topic * _HALF_FOUND / (chances.sum() + _HALF_FOUND)
        self._direction = learned + named * evidence.vector
        self._lexicon = evidence.texts.total(found - missed) * evidence.rarity

        sites, vectors = graph.sites(), self._vectors(graph)
        self._listed_lead = sums(sites, np.where(graph.by_url(graph.from_list), 1.0, -1.0), BUCKETS)
        """For each site, by how many its URLs that were found on lists outnumber the others."""
        totals = sums(sites, weigh(learned, vectors), BUCKETS)
        self._usual = totals / (sums(sites, filled(vectors.T), BUCKETS) + _DOUBT)
        """What each site's headlines get for their language and style, and not their subject."""

    def is_portal(self, url: str, is_list: bool) -> bool:
        """Whether a page's site is one. A list gets the benefit of the doubt."""
        [site] = hashed([site_cue(url)])
        return bool(self._listed_lead[site % BUCKETS] + _LIST_CREDIT * is_list > 0)

    def rescore(self, graph: RecentLinks, priorities: Floats) -> Floats:
        """Returns the priorities of the graph's URLs, with those on portals replaced."""
        sites = graph.sites()
        scored = self._listed_lead[sites[graph.target]] + _LIST_CREDIT * graph.from_list > 0
        if not scored.any():
            return priorities
        headlines, sections, pagers = (
            scored & (graph.kinds == kind)
            for kind in (LinkKind.HEADLINE, LinkKind.SECTION, LinkKind.PAGER)
        )
        listed = headlines & graph.from_list & (graph.places != LinkPlace.MENU)
        vectors, relevances = self._vectors(graph), self._history.relevances
        names = Bags.of_packed([page.links.names for page in graph.visited]).evened()
        keywords = np.sqrt(self._model.keywords.found_in(names))

        words = _WEIGHTS.keywords * keywords + _WEIGHTS.lexicon * names.dot(self._lexicon)
        list_names = np.array([page.name_fit for page in graph.visited])[graph.source]
        own = weigh(self._direction, vectors) - self._usual[sites] * filled(vectors.T)
        own += graph.mean(words, headlines) + _WEIGHTS.list_name * graph.mean(list_names, listed)
        own += _WEIGHTS.constant
        guesses, is_article = relevances.get(graph.urls, sigmoid(own)), graph.by_url(headlines) > 0
        columns = _lead(_columns(graph)[graph.source], guesses[graph.target], listed)
        odds = _CONSTANT + _OWN * own + _COLUMN * graph.mean(columns, listed)
        priorities = np.where(is_article, sigmoid(odds), priorities)

        yields = _yields(graph, listed, relevances.get(graph.urls, priorities))
        hopes = logit((_HOPE + graph.mean(yields[graph.source], sections)) ** _OPTIMISM)
        hopes += _NAME_WEIGHT * self._model.name_fit(vectors, graph.mean(keywords, sections))
        priorities = np.where(graph.by_url(sections), sigmoid(hopes), priorities)
        before = self._history.priorities.get(graph.pages, yields)
        onward = ((1 - _MEMORY) * yields + _MEMORY * before)[graph.source]
        return np.where(graph.by_url(pagers), graph.mean(onward, pagers), priorities)

    def _vectors(self, graph: RecentLinks) -> Floats:
        """Returns a column for each URL."""
        vectors = [self._history.headlines.get(id, b"") for id in graph.urls.tolist()]
        return stacked(vectors, self._model.evidence.dimensions).T


def _lead(groups: Ints, chances: Floats, counted: Flags) -> Floats:
    """For each member, how far the share on topic in its group is above the usual, in log odds."""
    found = sums(groups, chances * counted, 0) + _DOUBT * _USUAL_SHARE
    shares = found / (sums(groups, counted, 0) + _DOUBT)
    return np.asarray(logit(shares) - logit(np.array(_USUAL_SHARE)))[groups]


def _columns(graph: RecentLinks) -> Ints:
    """For each page, the first page of the list that it continues, as an index into the pages."""
    ids, firsts = graph.pages.tolist(), dict[int, int]()
    pagers = graph.kinds == LinkKind.PAGER
    targets = graph.urls[graph.target[pagers]].tolist()
    for page, target in zip(graph.source[pagers].tolist(), targets, strict=True):
        firsts.setdefault(target, firsts.setdefault(ids[page], page))
    return np.array([firsts.get(id, page) for page, id in enumerate(ids)], np.int64)


def _yields(graph: RecentLinks, listed: Flags, chances: Floats) -> Floats:
    """For each list, the most finds a fetch to be had from it and its best headlines."""
    pages, chances = graph.source[listed], chances[graph.target[listed]]
    chances = chances[np.lexsort((-chances, pages))]
    firsts, totals = pages.searchsorted(pages), np.append(0, chances.cumsum())
    fetches = np.arange(len(pages)) - firsts + 1 + _LIST_COST
    yields = np.zeros(len(graph.pages))
    np.maximum.at(yields, pages, (totals[1:] - totals[firsts]) / fetches)
    return yields
