"""The strategies that need a topic, by the names that users give."""

from collections.abc import Callable

from jujiao.core.names import StrategyName
from jujiao.focus.headlines import HeadlineEncoder
from jujiao.focus.links.history import LinkHistory
from jujiao.focus.links.strategies.best_first import BestFirst
from jujiao.focus.links.strategies.context_graph import ContextGraph
from jujiao.focus.links.strategies.depth_relevance import DepthRelevance
from jujiao.focus.links.strategies.distiller import Distiller
from jujiao.focus.links.strategies.fish import Fish
from jujiao.focus.links.strategies.learned import Learned
from jujiao.focus.links.strategies.shark import Shark
from jujiao.focus.links.strategy import Strategy
from jujiao.focus.topic import Topic


def topical_strategy(
    name: StrategyName, topic: Topic, history: LinkHistory, encoder: HeadlineEncoder | None
) -> Strategy:
    makers: dict[StrategyName, Callable[[], Strategy]] = {
        "learned": lambda: Learned(topic, history, encoder),
        "best-first": BestFirst,
        "fish": Fish,
        "shark": lambda: Shark(topic),
        "depth-relevance": DepthRelevance,
        "distiller": lambda: Distiller(history),
        "context-graph": lambda: ContextGraph(topic),
    }
    return makers[name]()
