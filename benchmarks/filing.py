"""Filing accuracy against the labels of the webs, given five examples a category.

python -m benchmarks.filing --data DIR
"""

import argparse
import random
from pathlib import Path
from statistics import mean

from benchmarks.simulation import Site, read_web
from benchmarks.webs import WEBS, Web
from jujiao.core.settings import Category
from jujiao.focus.filing import Filer
from jujiao.text.analyser import Analyser

EXAMPLES = 5
DRAWS = 5


def accuracy(web: Web, site: Site, draw: int, with_words: bool) -> tuple[float, float, float]:
    """The categories are the eight topics of the web's crawl tasks.

    Gives the shares of their other pages that are filed rightly and wrongly, and the share of
    pages outside all eight that are rightly left unfiled.
    """
    topics = {crawl.label: crawl.topic for crawl in web.crawls}
    features = {site.paths[id]: reading for id, (_, reading) in site.pages.items()}
    draws = random.Random(draw)
    chosen = {label: draws.sample(web.having(label), EXAMPLES) for label in topics}
    filer = Filer(
        [Category(name=label, words=words * with_words) for label, words in topics.items()],
        Analyser(),
        {label: [features[path] for path in paths] for label, paths in chosen.items()},
    )
    for reading in features.values():
        filer.observe(reading)
    rest = features.keys() - {path for paths in chosen.values() for path in paths}
    filed = [(set(filer.file(features[path])), web.labels[path] & topics.keys()) for path in rest]
    return (
        mean(bool(ours & theirs) for ours, theirs in filed if theirs),
        mean(bool(ours - theirs) for ours, theirs in filed if theirs),
        mean(not ours for ours, theirs in filed if not theirs),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the parsed pages")
    options = parser.parse_args()
    print("| web | given | filed rightly | filed wrongly | outsiders left unfiled |")
    print("|---|---|---|---|---|")
    for name in WEBS:
        web = Web.load(options.data, name)
        site = read_web(web, options.cache)
        for given, with_words in ("examples", False), ("examples and words", True):
            draws = [accuracy(web, site, draw, with_words) for draw in range(DRAWS)]
            figures = " | ".join(f"{mean(column):.2f}" for column in zip(*draws, strict=True))
            print(f"| {name} | {given} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
