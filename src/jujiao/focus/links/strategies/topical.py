"""The strategies that need a topic, by the names that users give."""

from collections.abc import Callable

from jujiao.core.names import StrategyName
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

STRATEGIES: dict[StrategyName, Callable[[Topic, LinkHistory], Strategy]] = {
    "learned": Learned,
    "best-first": lambda topic, history: BestFirst(),
    "fish": lambda topic, history: Fish(),
    "shark": lambda topic, history: Shark(topic),
    "depth-relevance": lambda topic, history: DepthRelevance(),
    "distiller": lambda topic, history: Distiller(history),
    "context-graph": lambda topic, history: ContextGraph(topic),
}
