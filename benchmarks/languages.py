"""Search across languages: the Debian Handbook's titles in one against its pages in the other.

python -m benchmarks.languages /usr/share/doc/debian-handbook/html [--cache DIR]

Needs Debian's debian-handbook. A query is the title of a section that has a page of its own, and
the right hit is the page of the same file name. Pages with less than a tenth of Han characters in
the Chinese edition are untranslated, and are left out of both editions.
"""

import argparse
import re
import statistics
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.retrieval import DEPTH, cached_model, ndcg
from jujiao import Collection
from jujiao.core.pages import Page
from jujiao.extract.html.page import read_html
from jujiao.text.folding import HAN
from jujiao.text.tokens import has_han

_NUMBER = re.compile(r"^(?:\w\.)?[\d.]+\s+")
_TRANSLATED = 0.1


def read(file: Path) -> Page:
    return read_html(file.as_uri(), file.read_text("utf-8"), "utf-8", date.max, ())


def is_translated(page: Page) -> bool:
    return len(re.findall(f"[{HAN}]", page.text)) > _TRANSLATED * len(page.text)


def score(collection: Collection, titles: dict[str, str]) -> float:
    def ranked(title: str) -> list[str]:
        return [hit.url.rpartition("/")[2] for hit in collection.search(title, limit=DEPTH).hits]

    return statistics.mean(ndcg(ranked(title), {name: 1}) for name, title in titles.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("handbook", type=Path)
    parser.add_argument("--cache", type=Path, help="a folder that keeps vectors between runs")
    options = parser.parse_args()
    chinese = {file.name: read(file) for file in (options.handbook / "zh-CN").glob("*.html")}
    names = sorted(name for name, page in chinese.items() if is_translated(page))
    asked = [name for name in names if name.startswith("sect.") and has_han(chinese[name].title)]
    print("| titles | pages | queries | with the model | by words |\n|---|---|---|---|---|")
    for own, other in ("zh-CN", "en-US"), ("en-US", "zh-CN"):
        titles = {n: _NUMBER.sub("", read(options.handbook / own / n).title) for n in asked}
        with TemporaryDirectory() as folder, Collection(folder) as collection:
            collection.import_paths(*(options.handbook / other / name for name in names))
            by_words = score(collection, titles)
            with cached_model(options.cache):
                collection.embed()
                mixed = score(collection, titles)
        print(f"| {own} | {len(names)} {other} | {len(asked)} | {mixed:.3f} | {by_words:.3f} |")


if __name__ == "__main__":
    main()
