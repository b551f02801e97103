"""Filters and sort orders, whose combinations show the same items over and over."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from jujiao.core.pages import Page
from jujiao.crawl.traps.memory import Memory
from jujiao.crawl.traps.shapes import Parameter, ShapedUrl

# Barren pages in a row, chosen by judgement: after which a template's combinations go last, after
# which they are left, and after which one shape is left though others of its template yield.
_SUSPICIOUS = 2
_PATIENCE = 10
_PATIENCE_WITH_SHAPE = 40
# A shape that has yielded is allowed this many more barren pages for each time.
_EARNED = 2
# A page that offers combinations in so many shapes has filters, and they go last from the start.
_SHAPES_OF_FILTERS = 3
# A notice links to the previous and the next, and perhaps to the next year's.
_LINKS_OF_FILTERS = 4
_MOST_EXEMPT = 1000
_COMPARED_CHARACTERS = 8000
# With more new pairs of words than this, a text is no rearrangement of known ones.
_NEW_PAIRS_SHARE, _NEW_PAIRS = 0.5, 12
_WORD = re.compile(r"\w+")


@dataclass
class CombinationYield:
    """What the combinations of one shape have brought."""

    yields: int = 0
    barren: int = 0
    """Pages in a row with nothing new."""


@dataclass
class Combinations:
    """Learns where a site's combinations of known values have stopped bringing anything new.

    A URL with a value that has not been fetched, such as a new `id`, is no combination.
    """

    barren: dict[str, int] = field(default_factory=dict)
    """For each template, the combinations in a row that brought nothing new."""
    records: dict[str, CombinationYield] = field(default_factory=dict)
    suspects: set[str] = field(default_factory=set)
    """The templates whose combinations go last."""
    exempt: dict[int, bool] = field(default_factory=dict)
    """The combinations to follow in any case, by id: True for those that need not go last."""

    def is_exhausted(self, address: ShapedUrl) -> bool:
        """Return whether further combinations of this URL's shape should be left."""
        record = self.records.get(address.shape, CombinationYield())
        overdrawn = record.barren - _EARNED * record.yields
        is_template_barren = self.barren.get(address.template, 0) >= _PATIENCE
        return overdrawn >= (0 if is_template_barren else _PATIENCE_WITH_SHAPE)

    def learn(self, address: ShapedUrl, yielded: bool) -> None:
        """Take in whether a combination's page had anything new."""
        record = self.records.setdefault(address.shape, CombinationYield())
        record.yields += yielded
        record.barren = 0 if yielded else record.barren + 1
        self.barren[address.template] = 0 if yielded else self.barren.get(address.template, 0) + 1
        if self.barren[address.template] >= _SUSPICIOUS:
            self.suspects.add(address.template)

    def learn_links(
        self, address: ShapedUrl, links: Mapping[int, ShapedUrl], yielded: bool, ignored: set[str]
    ) -> None:
        """Take in a page's links to its own path with several parameters, by their ids.

        From a page that yielded, some are followed in any case: to the next number of each
        parameter, as to the next page of a list, and one of each shape that has not been tried.
        """
        if len({target.shape for target in links.values()}) >= _SHAPES_OF_FILTERS:
            self.suspects.add(address.template)
        if not yielded:
            return
        own = dict(address.query)
        untried = {x.shape: id for id, x in links.items() if x.shape not in self.records}
        steps: dict[str, tuple[int, int]] = {}
        for id, target in links.items():
            changed = [(n, v) for n, v in target.query if own.get(n) != v and n not in ignored]
            if len(changed) == 1:
                name, value = changed[0]
                if (step := (_number(value), id))[0] > _number(own.get(name, "1")):
                    steps[name] = min(step, steps.get(name, step))
        self.exempt |= dict.fromkeys(untried.values(), False)
        # Of several numbers that can be raised, all but one are likely to be filters.
        self.exempt |= {id: len(steps) == 1 for _, id in steps.values()}
        while len(self.exempt) > _MOST_EXEMPT:
            del self.exempt[next(iter(self.exempt))]


def _number(value: str) -> int:
    return int(value) if value.isdecimal() and len(value) < 10 else 0


def offers_filters(address: ShapedUrl, targets: Collection[ShapedUrl]) -> bool:
    """Return whether a page's links to its own path are a choice of filters, and not neighbours."""
    changed = {name for target in targets for name, _ in set(target.query) - set(address.query)}
    narrows = any(len(target.query) > len(address.query) for target in targets)
    return len(targets) >= _LINKS_OF_FILTERS and (len(changed) > 1 or narrows)


def value_hashes(address: ShapedUrl, query: Sequence[Parameter], purpose: str) -> list[int]:
    """Return a hash for each value under this path. Those of each purpose are a set apart."""
    return [hash((purpose, address.stem, pair)) for pair in query]


def has_new_words(address: ShapedUrl, page: Page, memory: Memory) -> bool:
    """Note a page's words, and return whether it is more than a rearrangement of its siblings'."""
    words = _WORD.findall(f"{page.title}\n{page.text[:_COMPARED_CHARACTERS]}")
    salt = hash(address.stem)
    new_words = memory.note(map(salt.__xor__, map(hash, words)))
    new_pairs = memory.note(map(salt.__xor__, map(hash, pairwise(words))))
    return new_words > 0 or new_pairs > max(_NEW_PAIRS, _NEW_PAIRS_SHARE * len(words))
