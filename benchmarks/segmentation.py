"""Each segmenter's word F1 and speed on UD Chinese GSDSimp, beside jieba."""

import argparse
import time
from collections.abc import Callable
from itertools import accumulate, pairwise
from pathlib import Path
from typing import get_args

from benchmarks.data import rows
from jujiao.core.names import SegmenterName
from jujiao.text.analyser import Analyser

Cut = Callable[[str], list[str]]
Sentence = tuple[str, list[str]]

REPEATS = 20


def sentences(data: Path) -> list[Sentence]:
    return [(row["text"], row["words"]) for row in rows(data / "segmentation.jsonl.xz")]


def spans(words: list[str]) -> set[tuple[int, int]]:
    """Places are counted without spaces."""
    lengths = (len("".join(word.split())) for word in words)
    return set(pairwise(accumulate(filter(None, lengths), initial=0)))


def f1(cut: Cut, labelled: list[Sentence]) -> float:
    pairs = [(spans(cut(text)), spans(words)) for text, words in labelled]
    shared = sum(len(found & right) for found, right in pairs)
    return 2 * shared / sum(len(found) + len(right) for found, right in pairs)


def megabytes_a_second(cut: Cut, labelled: list[Sentence]) -> float:
    text = "\n".join(text for text, _ in labelled)
    started = time.process_time()
    for _ in range(REPEATS):
        cut(text)
    return REPEATS * len(text.encode()) / 1e6 / (time.process_time() - started)


def main() -> None:
    import jieba

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    labelled = sentences(parser.parse_args().data)
    print("| method | F1 | MB/s |\n|---|---|---|")
    for method in get_args(SegmenterName):
        analyser = Analyser(method)
        score = f1(analyser.segment, labelled)
        print(f"| `{method}` | {score:.3f} | {megabytes_a_second(analyser.words, labelled):.1f} |")
    score = f1(jieba.lcut, labelled)
    print(f"| jieba | {score:.3f} | {megabytes_a_second(jieba.lcut, labelled):.1f} |")


if __name__ == "__main__":
    main()
