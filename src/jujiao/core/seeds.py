"""Seeds as people type them, on a command line or in a file."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from pydantic import ValidationError

from jujiao.core.errors import InputError
from jujiao.core.reports import Problem
from jujiao.core.settings import Seed
from jujiao.core.urls import id_of, parse_typed, site_of

_HOST = re.compile(r"\w\.\w|:|^localhost$")
_COMMENT = re.compile(r"(?:^|\s)[#＃].*")
# After a comma only a quoted URL or one that ends in a slash can have a weight, since a comma and
# a number may well end a URL.
_WEIGHTED = re.compile(
    r"(?P<url>.+?)(?:(?:\s|(?<=[/\"])[,;，；])[\s,;，；]*(?P<weight>[-\d.．]+))?"
)


def parse_seed(line: str) -> Seed:
    """Return the seed in `URL` or `URL WEIGHT`, or raise InputError."""
    found = _WEIGHTED.fullmatch(" ".join(line.split()))
    if found is None:
        raise InputError("the URL is empty")
    url = parse_typed(found["url"].strip("\"'“”<>,;，； "))
    # A word that slipped out of its quotes, or a path, would otherwise pass for a host.
    if "//" not in unicodedata.normalize("NFKC", line) and not _HOST.search(site_of(url)):
        raise InputError(f"{line.strip()!r} is not a URL; if it is a host, write http:// before it")
    return Seed(url=url) if found["weight"] is None else weighted(url, found["weight"])


def weighted(url: str, weight: str) -> Seed:
    """Return a seed with the weight as it was typed, or raise InputError."""
    try:
        return Seed(url=url, weight=float(unicodedata.normalize("NFKC", weight)))
    except (ValueError, ValidationError):
        raise InputError(f"the weight {weight} is not above 0 and up to 1000") from None


def parse_seeds(given: Iterable[str | Seed], report: Callable[[Problem], None]) -> Iterator[Seed]:
    for seed in given:
        if not isinstance(seed, str | Seed):
            raise InputError(f"each seed is an argument of its own, not {seed!r:.60}")
        try:
            yield seed if isinstance(seed, Seed) else parse_seed(seed)
        except InputError as error:
            report(Problem("a seed is left out", str(error)))


def read_seeds(text: str, name: str, report: Callable[[Problem], None]) -> Iterator[Seed]:
    for number, line in enumerate(text.splitlines(), 1):
        line = _COMMENT.sub("", line).replace("\ufeff", "").replace("\u200b", "")
        if line.strip().strip(',;" \t'):
            try:
                yield parse_seed(line)
            except InputError as error:
                report(Problem(f"{name}, line {number}", str(error)))


def merge(old: Iterable[Seed], new: Iterable[Seed]) -> list[Seed]:
    """Return the old seeds and the new. One that comes again without a weight keeps its own."""
    seeds = {id_of(seed.url): seed for seed in old}
    for seed in new:
        id = id_of(seed.url)
        if id not in seeds or "weight" in seed.model_fields_set:
            seeds[id] = seed
    return list(seeds.values())
