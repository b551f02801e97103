"""A crawl's link history as one .npz file, which holds numbers and never a pickle."""

import io
import zipfile
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jujiao.focus.links.history import LinkHistory, RecentValues, VisitedPage
from jujiao.focus.links.words import LinkWords, Packed

Arrays = Mapping[str, NDArray[Any]]

_FACTS = "i8, f4, f4, f4, ?, i4"
"""The types of the fields of a `VisitedPage` before its links."""


def save(tag: str, history: LinkHistory) -> bytes:
    arrays: dict[str, NDArray[Any]] = {"tag": np.array(tag)}
    for name, recent in _recent_values(history).items():
        taken = recent.ids >= 0
        arrays |= {f"{name}_ids": recent.ids[taken], name: recent.values[taken]}
    arrays["lessons_ids"] = np.array([id for id, _ in history.lessons], np.int64)
    arrays["lessons"] = np.array([signals for _, signals in history.lessons])
    arrays["headlines_ids"] = np.array(list(history.headlines), np.int64)
    arrays |= _packed("headlines", history.headlines.values())
    arrays["visited"] = np.array([page[:-2] for page in history.visited], _FACTS)
    arrays |= _packed("links", (part for page in history.visited for part in _parts(page)))
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **arrays)
    return file.getvalue()


def restore(tag: str, data: bytes) -> LinkHistory:
    """Returns the history, or an empty one if the data is damaged or has another tag."""
    history = LinkHistory()
    try:
        arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
    except (OSError, EOFError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return history
    if str(arrays.get("tag")) != tag:
        return history
    for name, recent in _recent_values(history).items():
        recent.put(arrays[f"{name}_ids"], arrays[name])
    history.lessons.extend(zip(arrays["lessons_ids"].tolist(), arrays["lessons"], strict=True))
    vectors = _unpacked("headlines", arrays)
    history.headlines.update(zip(arrays["headlines_ids"].tolist(), vectors, strict=True))
    parts = iter(_unpacked("links", arrays))
    for facts in arrays["visited"].tolist():
        followed, ids, places, kinds = (next(parts) for _ in range(4))
        words = [Packed(next(parts), next(parts)) for _ in range(3)]
        history.add(VisitedPage._make([*facts, LinkWords(ids, places, kinds, *words), followed]))
    return history


def _recent_values(history: LinkHistory) -> dict[str, RecentValues]:
    return {name: getattr(history, name) for name in ("outcomes", "relevances", "priorities")}


def _parts(page: VisitedPage) -> tuple[bytes, ...]:
    ids, places, kinds, names, contexts, cues = page.links
    return page.followed, ids, places, kinds, *names, *contexts, *cues


def _packed(name: str, blobs: Iterable[bytes]) -> Arrays:
    blobs = list(blobs)
    ends = np.cumsum([0, *map(len, blobs)])
    return {name: np.frombuffer(b"".join(blobs), np.uint8), f"{name}_ends": ends}


def _unpacked(name: str, arrays: Arrays) -> list[bytes]:
    data = arrays[name].tobytes()
    return [data[start:end] for start, end in pairwise(arrays[f"{name}_ends"].tolist())]
