"""The strategies that need a topic, by the names that users give."""

from collections.abc import Callable

from jujiao.core.names import StrategyName
from jujiao.focus.strategies.best_first import BestFirst
from jujiao.focus.strategies.context_graph import ContextGraph
from jujiao.focus.strategies.depth_relevance import DepthRelevance
from jujiao.focus.strategies.distiller import Distiller
from jujiao.focus.strategies.fish import Fish
from jujiao.focus.strategies.learned import Learned
from jujiao.focus.strategies.shark import Shark
from jujiao.focus.strategy import Strategy
from jujiao.focus.topic import Topic
from jujiao.focus.trail import Trail

STRATEGIES: dict[StrategyName, Callable[[Topic, Trail], Strategy]] = {
    "learned": Learned,
    "best-first": lambda topic, trail: BestFirst(),
    "fish": lambda topic, trail: Fish(),
    "shark": lambda topic, trail: Shark(topic),
    "depth-relevance": lambda topic, trail: DepthRelevance(),
    "distiller": lambda topic, trail: Distiller(trail),
    "context-graph": lambda topic, trail: ContextGraph(topic),
}
