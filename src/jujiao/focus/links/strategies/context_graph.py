"""Context graphs (Diligenti and others, 2000): learn what pages look like on the way to the topic.

Layer 0 is the relevant pages, layer 1 those that link to them, and so on. The paper asks a search
engine for those backlinks; here they come from the crawl's own links. Naive Bayes puts each new
page in a layer, and the links of the nearest layer go first.
"""

import numpy as np

from jujiao.focus.classifier.model import Model
from jujiao.focus.links.strategy import RELEVANT, Bid, JudgedVisit
from jujiao.focus.topic import Topic
from jujiao.focus.vectors import BUCKETS, Bags, Floats, Ints

_OTHER = 3
"""The layer of pages that lead nowhere within fewer links."""
_SMOOTHING = 0.1


class ContextGraph:
    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        self._model: Model | None = None
        self._classifiers: dict[int, Floats] = {}

    def bids(self, visit: JudgedVisit) -> list[Bid]:
        if self._model is not self._topic.model:
            self._model = self._topic.model
            self._train(self._model)
        layer = 0 if visit.relevance >= RELEVANT else self._classify(visit)
        priority = (_OTHER - layer + visit.relevance) / (_OTHER + 1)
        return [Bid(link.id, priority) for link in visit.links]

    def _train(self, model: Model) -> None:
        texts, layers = model.pages.counts, _layers(model)
        vocabulary = np.count_nonzero(texts.frequencies()) + 1
        self._classifiers = {}
        for layer in np.unique(layers[layers > 0]).tolist():
            counts = texts.total((layers == layer) * 1.0)
            total = counts.sum() + _SMOOTHING * vocabulary
            self._classifiers[layer] = np.log((counts + _SMOOTHING) / total)

    def _classify(self, visit: JudgedVisit) -> int:
        text = Bags.of_texts([visit.features])
        chances = {layer: text.dot(table)[0] for layer, table in self._classifiers.items()}
        return max(chances, key=chances.__getitem__, default=_OTHER)


def _layers(model: Model) -> Ints:
    """For each page of the model's sample, how many links lead from it to a relevant one."""
    layers = np.where(model.sample.relevance >= RELEVANT, 0, _OTHER)
    for layer in range(1, _OTHER):
        nearer = np.zeros(BUCKETS)
        nearer[model.pages.places[layers == layer - 1]] = 1
        layers[(model.pages.targets.dot(nearer) > 0) & (layers == _OTHER)] = layer
    return layers
