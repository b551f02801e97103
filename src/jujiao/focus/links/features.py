"""What can be known of a URL before it is fetched, from the links that lead to it."""

from typing import NamedTuple

import numpy as np

from jujiao.focus.classifier.model import Model
from jujiao.focus.links.history import LinkHistory, RecentLinks
from jujiao.focus.links.words import LinkPlace
from jujiao.focus.vectors import BUCKETS, Bags, Floats, Table, sums

USUAL_PRIORITY = 0.27
"""The priority of a link of average promise."""
_NEAR = 3
_CUE_DOUBT = 4
"""A cue is believed once about this many pages have borne it out; a word, after one."""


class LinkSignals(NamedTuple):
    """A number for each kind of signal, in the order of its rows."""

    neighbours: float
    """How the fetched links just before and after it turned out."""
    siblings: float
    """How all the parent's fetched links turned out."""
    harvest: float
    """The share of the parent's links that have been fetched and were good."""
    citations: float
    tried: float
    """The share of the parent's links that have been fetched."""
    company: float
    """How promising the waiting links just before and after it are."""
    parent: float
    parent_match: float
    parent_seed: float
    parent_degree: float
    off_topic_run: float
    position: float
    in_menu: float
    in_list: float
    name_match: float
    name_lexicon: float
    name_examples: float
    name_in_titles: float
    name_taught: float
    name_size: float
    context_match: float
    context_lexicon: float
    context_in_texts: float
    context_taught: float
    cues_taught: float


_CITATIONS = LinkSignals._fields.index("citations")


class _Words(NamedTuple):
    names: Bags
    contexts: Bags
    cues: Bags

    @classmethod
    def of(cls, graph: RecentLinks) -> "_Words":
        links = [page.links for page in graph.visited]
        return cls(
            Bags.of_packed([each.names for each in links]).evened(),
            Bags.of_packed([each.contexts for each in links]).evened(),
            Bags.of_packed([each.cues for each in links]),
        )


class LinkFeatures:
    """Works out `LinkSignals`, from how the links with each word and cue have turned out."""

    def __init__(self, model: Model, history: LinkHistory, graph: RecentLinks) -> None:
        self._model = model
        self._outcomes = outcomes = history.outcomes
        self._priorities = history.priorities
        matches = np.array([page.match for page in graph.visited])
        self._usual_match, self._match_range = matches.mean(), 3 * matches.std() + 0.03

        words = _Words.of(graph)
        citations = sums(graph.target, None, len(graph.urls))
        # A page that a hundred links lead to is still one lesson, not a hundred.
        weights = (outcomes.has(graph.urls) / np.sqrt(citations))[graph.target]
        leads = (outcomes.get(graph.urls, model.usual) - model.usual)[graph.target]
        self._names = _taught(words.names, leads, weights, 1)
        self._contexts = _taught(words.contexts, leads, weights, 1)
        self._cues = _taught(words.cues, leads, weights, _CUE_DOUBT)

        links = self._of_links(graph, words)
        self.of_urls = np.array([sums(graph.target, row, len(graph.urls)) for row in links])
        """A row for each of `LinkSignals`, and a column for each of the graph's URLs."""
        # A sum over a URL's links would favour hubs. Only outcomes grow surer with number.
        self.of_urls[:_CITATIONS] /= np.sqrt(citations)
        self.of_urls[_CITATIONS:] /= citations
        self.of_urls[_CITATIONS] = np.log(citations)

    def of_links(self, graph: RecentLinks) -> Floats:
        """The same for each link of pages that came later, taken alone."""
        return self._of_links(graph, _Words.of(graph))

    def _of_links(self, graph: RecentLinks, words: _Words) -> Floats:
        return np.array([*self._of_surroundings(graph), *self._of_words(words)])

    def _of_surroundings(self, graph: RecentLinks) -> list[Floats]:
        usual, source = self._model.usual, graph.source
        fetched = self._outcomes.has(graph.urls)[graph.target]
        ranks = self._outcomes.get(graph.urls, 0.0)[graph.target]
        hopes = (
            self._priorities.get(graph.urls, USUAL_PRIORITY)[graph.target] - USUAL_PRIORITY
        ) * ~fetched
        # Running totals give the sum over any stretch of a page's links by one subtraction.
        tried, gained, hoped = np.zeros((3, len(source) + 1))
        tried[1:], gained[1:], hoped[1:] = fetched.cumsum(), ranks.cumsum(), hopes.cumsum()
        at = np.arange(len(source))
        degree, end = graph.degrees[source], graph.degrees.cumsum()[source]
        start = end - degree
        before, after = np.maximum(start, at - _NEAR), np.minimum(end, at + _NEAR + 1)
        all_tried, all_gained = tried[end] - tried[start], gained[end] - gained[start]

        facts = np.array(
            [(page.match, page.seed, page.off_topic_run) for page in graph.visited], float
        )
        match, seed, off_topic_run = facts.T[:, source]
        places = graph.places
        return [
            (gained[after] - gained[before]) / (after - before),
            (all_gained - usual * all_tried) / (all_tried + 1),
            all_gained / degree,
            np.zeros(len(source)),
            all_tried / degree,
            (hoped[after] - hoped[before] - hopes) / (after - before),
            (self._outcomes.get(graph.pages, usual) - usual)[source],
            np.tanh((match - self._usual_match) / self._match_range),
            seed,
            np.log(degree),
            np.minimum(off_topic_run, 10),
            (at - start) / degree,
            places == LinkPlace.MENU.value,
            places == LinkPlace.LIST.value,
        ]

    def _of_words(self, words: _Words) -> list[Floats]:
        model = self._model
        names, contexts, cues = words
        return [
            np.sqrt(model.keywords.found_in(names)),
            np.tanh(10 * names.dot(model.lexicon)),
            np.sqrt(names.dot(model.examples)),
            names.dot(model.in_titles),
            names.dot(self._names),
            np.log1p(np.minimum(names.sizes, 6)),
            np.sqrt(model.keywords.found_in(contexts)),
            np.tanh(10 * contexts.dot(model.lexicon)),
            contexts.dot(model.in_texts),
            contexts.dot(self._contexts),
            cues.dot(self._cues),
        ]


def _taught(bags: Bags, leads: Floats, weights: Floats, doubt: float) -> Table:
    """For each term, how much better than usual the fetched links that had it turned out."""
    shares = weights.repeat(bags.sizes) * bags.values
    gains = sums(bags.buckets, leads.repeat(bags.sizes) * shares, BUCKETS)
    return gains / (sums(bags.buckets, shares, BUCKETS) + doubt)
