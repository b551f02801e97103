"""The topic's sample and the crawl's history as one .npz file. The model is trained from those."""

import io
import zipfile
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jujiao.focus.classifier.page_features import LinkWords, Packed, PageFeatures
from jujiao.focus.links.history import LinkHistory, VisitedPage
from jujiao.focus.topic import Topic

Arrays = Mapping[str, NDArray[Any]]

_FACTS = [
    ("id", "i8"),
    ("relevance", "f4"),
    ("match", "f4"),
    ("seed", "?"),
    ("off_topic_run", "i4"),
]


def write(tag: str, arrays: Arrays) -> bytes:
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, tag=np.array(tag), **arrays)
    return file.getvalue()


def open_tagged(tag: str, data: bytes) -> Arrays | None:
    """The arrays, unless they are damaged or were written under another tag."""
    try:
        arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
    except (OSError, EOFError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return None
    return arrays if str(arrays.get("tag")) == tag else None


def packed(name: str, blobs: Iterable[bytes]) -> Arrays:
    blobs = list(blobs)
    ends = np.cumsum([0, *map(len, blobs)])
    return {name: np.frombuffer(b"".join(blobs), np.uint8), f"{name}_ends": ends}


def unpacked(name: str, arrays: Arrays) -> list[bytes]:
    data = arrays[name].tobytes()
    return [data[start:end] for start, end in pairwise(arrays[f"{name}_ends"].tolist())]


def save(tag: str, topic: Topic, history: LinkHistory) -> bytes:
    arrays: dict[str, NDArray[Any]] = {"seen": np.array(topic.seen)}
    for name, sample in ("pages", topic.pages), ("seeds", topic.seeds):
        arrays[f"{name}_ids"] = np.array(list(sample), np.int64)
        arrays |= packed(name, map(PageFeatures.dump, sample.values()))
    for name, recent in ("outcomes", history.outcomes), ("offers", history.priorities):
        taken = recent.ids >= 0
        arrays |= {f"{name}_ids": recent.ids[taken], name: recent.values[taken]}
    arrays["lessons_ids"] = np.array([id for id, _ in history.lessons], np.int64)
    arrays["lessons"] = np.array([signals for _, signals in history.lessons])
    arrays["stops"] = np.array([page[: len(_FACTS)] for page in history.visited], _FACTS)
    arrays |= packed("links", (part for page in history.visited for part in _parts(page)))
    return write(tag, arrays)


def restore(tag: str, data: bytes, topic: Topic, history: LinkHistory) -> bool:
    """Fill a new topic and history, if the data is theirs."""
    arrays = open_tagged(tag, data)
    if arrays is None:
        return False
    topic.seen = int(arrays["seen"])
    for name, sample in ("pages", topic.pages), ("seeds", topic.seeds):
        all_features = map(PageFeatures.load, unpacked(name, arrays))
        sample.update(zip(arrays[f"{name}_ids"].tolist(), all_features, strict=True))
    for name, recent in ("outcomes", history.outcomes), ("offers", history.priorities):
        recent.put(arrays[f"{name}_ids"], arrays[name])
    history.lessons.extend(zip(arrays["lessons_ids"].tolist(), arrays["lessons"], strict=True))
    parts = iter(unpacked("links", arrays))
    for id, relevance, match, seed, off_topic_run in arrays["stops"].tolist():
        followed, ids, places = next(parts), next(parts), next(parts)
        words = [Packed(next(parts), next(parts)) for _ in range(3)]
        history.add(
            VisitedPage(
                id, relevance, match, seed, off_topic_run, LinkWords(ids, places, *words), followed
            )
        )
    return True


def _parts(page: VisitedPage) -> tuple[bytes, ...]:
    links = page.links
    return page.followed, links.ids, links.places, *links.names, *links.contexts, *links.cues
