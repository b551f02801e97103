"""Small made-up webs about birds and other things, for the controller to crawl in memory."""

import random

from jujiao.core.pages import Link, Page, Task
from jujiao.core.settings import Settings
from jujiao.core.urls import id_of
from jujiao.focus.classifier.page_features import features_of
from jujiao.focus.controller import FocusController
from jujiao.text.analyser import Analyser
from tests.support.frontier import Frontier

ANALYSER = Analyser()
TOPIC = "birds nest plumage"
_VOCABULARIES = {
    "birds": "birds nest plumage feather wing beak egg migration song flock perch heron sparrow",
    "poultry": "birds nest plumage farm chicken roast oven recipe gravy butcher market coop",
    "seabirds": "feather wing beak egg migration flock albatross petrel gannet cliff ocean",
    "cars": "engine wheel brake fuel motor driver road gearbox tyre diesel garage sedan clutch",
    "money": "bank loan interest stock bond tax credit price inflation wage debt budget profit",
    "clubs": "society member meeting volunteer newsletter branch committee outing join donate",
    "鸟": "鸟类 羽毛 迁徙 翅膀 鸟巢 麻雀 候鸟 孵化 湿地 鸣叫",
    "车": "汽车 发动机 轮胎 刹车 驾驶 公路 汽油 车库 轿车 司机",
}
_COMMON = "year people world time place large small often found known part early great number"


def page(name, about, links=(), words=40):
    """`links` holds names, or pairs of a name and its anchor."""
    chance = random.Random(name)
    own = chance.choices(_VOCABULARIES[about].split(), k=words)
    text = own + chance.choices(_COMMON.split(), k=words)
    chance.shuffle(text)
    pairs = [(link, "more") if isinstance(link, str) else link for link in links]
    made = tuple(Link(id_for(to), _url(to), anchor) for to, anchor in pairs)
    return Page(_url(name), own[0], " ".join(text), links=made)


def features(name, about, words=40):
    return features_of(page(name, about, words=words), ANALYSER)


def id_for(name):
    return id_of(_url(name))


def _url(name):
    # Digits, so that the URL tells nothing.
    return f"http://web.test/{int.from_bytes(name.encode())}"


def controller(saved=b"", **settings):
    return FocusController(Settings(**{"topic": TOPIC} | settings), ANALYSER, saved)


def visit(controller, name, about, links=(), depth=1, inherited=0.0):
    made = page(name, about, links)
    task = Task(id_for(name), made.url, depth, inherited=inherited)
    return controller.visit(task, made.links, features_of(made, ANALYSER))


def names(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]


def leaves(some_names, about):
    return {name: (about, []) for name in some_names}


class Web:
    """`graph` maps a name to what its page is about and its links. The seed is named "seed"."""

    def __init__(self, graph, ahead=1):
        made = {id_for(name): page(name, *facts) for name, facts in graph.items()}
        self._names = {id_for(name): name for name in graph}
        pages = {id: (each.links, features_of(each, ANALYSER)) for id, each in made.items()}
        self._frontier = Frontier(pages, [id_for("seed")], ahead)

    def crawl(self, controller, budget=10_000):
        return [self._names[id] for id in self._frontier.crawl(controller, budget)]


def crawl(graph, budget=10_000, **settings):
    return Web(graph).crawl(controller(**settings), budget)
