"""A seeded corpus of any size, half Chinese and half English, and queries for it.

A page is about 1 KB of real clauses: some from one source page, which gives it a subject, and the
rest from any page in its language. So no two are near copies. A real vocabulary never stops
growing, so each page also gets a few rare words. A smaller corpus is the start of a larger one.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from benchmarks.data import rows
from jujiao.text.analyser import Analyser

LANGUAGES = ("zh", "en")
PAGE_BYTES = 1000
SUBJECT_CLAUSES = 4
RARE_WORDS = 2
SITES = 1000
QUERIES_A_LANGUAGE = {"1 word": 50, "2 words": 75, "3 words": 50, "phrase": 25, "question": 50}

_CLAUSE = re.compile(r"\S.*?(?:[，。；！？]|[,.;!?](?= )|$)", re.MULTILINE)
_HAN = re.compile("[\u4e00-\u9fff]")


@dataclass(frozen=True)
class Page:
    url: str
    title: str
    text: str


@dataclass(frozen=True)
class Query:
    language: str
    kind: str
    text: str


class Source:
    """The real text of one language."""

    def __init__(self, data: Path, language: str) -> None:
        self._chinese = language == "zh"
        self._space = "" if self._chinese else " "
        pages = [self._clauses_of(text) for text in _texts(data, language)]
        self._clauses = [clause for page in pages for clause in page]
        self._subjects = [page for page in pages for _ in page]  # A long page is drawn more often.

    def compose(self, chance: random.Random) -> tuple[str, str]:
        """A title and a text."""
        subject = chance.choice(self._subjects)
        title, *clauses = chance.sample(subject, min(len(subject), 1 + SUBJECT_CLAUSES))
        clauses += [self._rare_word(chance) + "," for _ in range(RARE_WORDS)]
        size = len("".join(clauses).encode())
        while size < PAGE_BYTES:
            clauses.append(chance.choice(self._clauses))
            size += len(clauses[-1].encode())
        chance.shuffle(clauses)
        title = title[:20] if self._chinese else " ".join(title.split()[:8])
        return title.rstrip("，。；,.;"), self._space.join(clauses)

    def _clauses_of(self, text: str) -> list[str]:
        clauses = (c for c in dict.fromkeys(_CLAUSE.findall(text)) if 15 <= len(c.encode()) <= 200)
        return [clause for clause in clauses if bool(_HAN.search(clause)) == self._chinese]

    def _rare_word(self, chance: random.Random) -> str:
        """Like a name: spliced from real text, so that it is spelt as the language is."""
        clauses = chance.choices(self._clauses, k=3)
        if self._chinese:
            return "".join(chance.choice(_HAN.findall(clause)) for clause in clauses)
        first, second = (chance.choice(clause.split()).strip(",.;") for clause in clauses[:2])
        return first[:4] + second[-4:]


def _texts(data: Path, language: str) -> Iterator[str]:
    for path in sorted(data.glob(f"retrieval/{language}-*/corpus.jsonl.xz")):
        yield from (row["text"] for row in rows(path))
    for path in sorted(data.glob(f"webs/{language}-*/pages.jsonl.xz")):
        for row in rows(path):
            yield "\n".join(part.text() for part in LexborHTMLParser(row["html"]).css("p, li, dd"))


def pages(data: Path) -> Iterator[Page]:
    """Without end, in each language by turns."""
    chance = random.Random(0)
    sources = [Source(data, language) for language in LANGUAGES]
    for number in count():
        url = f"https://site{chance.randrange(SITES)}.test/pages/{number}"
        yield Page(url, *sources[number % len(sources)].compose(chance))


def write_pages(data: Path, size: int, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for page in islice(pages(data), size):
            print(json.dumps(vars(page), ensure_ascii=False), file=file)


def read_pages(path: Path) -> Iterator[Page]:
    with path.open(encoding="utf-8", newline="\n") as lines:
        yield from (Page(**json.loads(line)) for line in lines)


def queries(data: Path, corpus: Path) -> list[Query]:
    """Words drawn from the pages as often as they occur, and the judged sets' real questions."""
    chance, analyser = random.Random(0), Analyser()
    sample = list(islice(read_pages(corpus), 2000))
    made = []
    for turn, language in enumerate(LANGUAGES):
        sets = sorted(data.glob(f"retrieval/{language}-*/queries.jsonl.xz"))
        questions = [[row["text"] for row in rows(path)] for path in sets]
        for kind, size in QUERIES_A_LANGUAGE.items():
            if kind == "question":
                drawn = (chance.sample(texts, size // len(sets)) for texts in questions)
                texts = list(chain.from_iterable(drawn))
            else:
                chosen = chance.sample(sample[turn :: len(LANGUAGES)], size)
                texts = [_typed(page, kind, language, analyser, chance) for page in chosen]
            made += [Query(language, kind, text) for text in texts]
    chance.shuffle(made)
    return made


def _typed(page: Page, kind: str, language: str, analyser: Analyser, chance: random.Random) -> str:
    if kind == "phrase":
        pattern = f"{_HAN.pattern}{{4}}" if language == "zh" else r"\b\w+ \w+ \w+\b"
        return f'"{chance.choice(re.findall(pattern, page.text))}"'
    words = [word for word in analyser.words(page.text) if len(word) > 1]
    return " ".join(chance.sample(words, int(kind[0])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("output", type=Path, help="the .jsonl file to write")
    options = parser.parse_args()
    write_pages(options.data, options.pages, options.output)


if __name__ == "__main__":
    main()
