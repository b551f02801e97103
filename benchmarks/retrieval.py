"""Ranking quality through `jujiao.Collection`, with default settings and queries as typed.

It gives nDCG@10 on four judged sets, with vectors and without, beside plain BM25. With --manual it
tells how often a module's name puts its own page of the crawled Python manual first. With --index,
it measures OpenSearch beside the embedded index instead.
"""

import argparse
import json
import math
import os
import re
import statistics
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import rjieba
import Stemmer

from benchmarks.data import rows
from benchmarks.vectors import CachedModel
from jujiao import Collection
from jujiao.embedding.embedder import EmbeddingModel

DEPTH = 10
SITE = "http://retrieval.test/"

Ranking = list[list[str]]
"""The ids of each question's first documents."""


@dataclass(frozen=True)
class Document:
    id: str
    title: str
    text: str


@dataclass(frozen=True)
class Question:
    text: str
    grades: dict[str, int]


def read_set(folder: Path) -> tuple[list[Document], list[Question]]:
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for line in (folder / "qrels.tsv").read_text().splitlines()[1:]:
        query, document, grade = line.split("\t")
        grades[query][document] = int(grade)
    corpus, queries = rows(folder / "corpus.jsonl.xz"), rows(folder / "queries.jsonl.xz")
    return (
        [Document(row["_id"], row["title"], row["text"]) for row in corpus],
        [Question(row["text"], grades[row["_id"]]) for row in queries],
    )


def ndcg(ranked: list[str], grades: dict[str, int]) -> float:
    def gain(found: list[int]) -> float:
        return sum(grade / math.log2(rank + 2) for rank, grade in enumerate(found[:DEPTH]))

    ideal = gain(sorted(grades.values(), reverse=True))
    return gain([grades.get(document, 0) for document in ranked]) / ideal


def cached_model(cache: Path | None) -> AbstractContextManager[object]:
    """While inside, the default model runs in this process, and makes no vector twice."""
    model = CachedModel(cache)
    return patch.object(EmbeddingModel, "encode", lambda _, *asked: model.encode(*asked[:2]))


def by_jujiao(
    documents: list[Document], questions: list[Question], embed: bool
) -> tuple[Ranking, Ranking]:
    """Return the rankings once the pages have vectors, if they are to, and before."""

    def ranking() -> Ranking:
        answers = (collection.search(question.text, limit=DEPTH) for question in questions)
        return [[hit.url.removeprefix(SITE) for hit in answer.hits] for answer in answers]

    with TemporaryDirectory() as folder, Collection(Path(folder, "collection")) as collection:
        lines = (
            json.dumps({"url": SITE + d.id, "title": d.title, "text": d.text}) for d in documents
        )
        pages = Path(folder, "pages.jsonl")
        pages.write_text("\n".join(lines))
        collection.import_paths(pages)
        by_words = ranking()
        if not embed:
            return by_words, by_words
        collection.embed()
        return ranking(), by_words


def by_bm25(documents: list[Document], questions: list[Question], chinese: bool) -> Ranking:
    import bm25s

    stemmer = Stemmer.Stemmer("english")

    def tokens(texts: list[str]) -> list[list[str]]:
        if chinese:
            return [list(filter(str.isalnum, rjieba.cut_for_search(t.lower()))) for t in texts]
        return bm25s.tokenize(texts, stemmer=stemmer, return_ids=False, show_progress=False)

    engine = bm25s.BM25(k1=1.2, b=0.75)
    engine.index(tokens([f"{d.title}\n{d.text}" for d in documents]), show_progress=False)
    found, _ = engine.retrieve(tokens([q.text for q in questions]), k=DEPTH, show_progress=False)
    return [[documents[number].id for number in numbers] for numbers in found]


def compare(folder: Path, index: str | None, most: int | None, embed: bool) -> None:
    documents, questions = read_set(folder)
    if most:
        questions = questions[:: math.ceil(len(questions) / most)]
    ours, by_words = by_jujiao(documents, questions, embed)
    if index:
        with patch.dict(os.environ, JUJIAO_INDEX=index):
            rankings = *by_jujiao(documents, questions, embed), ours
    else:
        rankings = ours, by_words, by_bm25(documents, questions, folder.name.startswith("zh"))
    scored = [
        (question, *(ndcg(ranked, question.grades) for ranked in each))
        for question, *each in zip(questions, *rankings, strict=True)
    ]
    # A quoted phrase is required of every hit here, while BM25 takes it for plain words.
    unquoted = [row for row in scored if not re.search('["“「]', row[0].text)]
    report(folder.name, scored)
    if len(unquoted) < 0.95 * len(scored):
        report(f"{folder.name}, queries without quotes", unquoted)


def report(name: str, scored: list[tuple[Question, float, float, float]]) -> None:
    _, *columns = zip(*scored, strict=True)
    means = " | ".join(f"{statistics.mean(column):.4f}" for column in columns)
    gains = [mine - theirs for _, mine, _, theirs in scored]
    error = statistics.stdev(gains) / math.sqrt(len(gains))
    print(f"| {name} | {len(scored)} | {means} | {statistics.mean(gains):+.3f} ± {error:.3f} |")


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def served(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def find_modules(manual: Path) -> None:
    index = (manual / "py-modindex.html").read_text()
    modules = {name: page for page, name in re.findall(r'href="([^"#]+)#module-([^"]+)"', index)}
    with TemporaryDirectory() as folder, Collection(folder) as collection, served(manual) as site:
        collection.crawl(site + "index.html", max_pages=1000, delay=0, concurrency=4)
        missed = [
            name
            for name, page in modules.items()
            if [hit.url for hit in collection.search(name, limit=1).hits] != [site + page]
        ]
    share = 1 - len(missed) / len(modules)
    print(f"\nOwn page first for {share:.1%} of {len(modules)} modules. Missed:", *missed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--manual", type=Path, help="the HTML folder of Debian's python3.11-doc")
    parser.add_argument("--index", metavar="URL", help="an OpenSearch index that may be replaced")
    parser.add_argument("--queries", type=int, help="at most so many of each set, evenly spaced")
    parser.add_argument("--sets", default="*", help="a pattern for the names of the sets")
    parser.add_argument("--cache", type=Path, help="a folder that keeps vectors between runs")
    parser.add_argument("--words", action="store_true", help="make no vectors")
    options = parser.parse_args()
    ours, theirs = ("OpenSearch", "embedded") if options.index else ("Jujiao", "plain BM25")
    print(f"| set | queries | {ours} | by words | {theirs} | gain ± standard error |")
    print("|---" * 6 + "|")
    with cached_model(options.cache):
        for folder in sorted((options.data / "retrieval").glob(options.sets)):
            compare(folder, options.index, options.queries, embed=not options.words)
    if options.manual:
        find_modules(options.manual)


if __name__ == "__main__":
    main()
