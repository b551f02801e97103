"""The embedding model in this process, with its vectors kept on disk between runs."""

import sqlite3
from collections.abc import Sequence
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

import numpy as np

from jujiao.core.names import DEFAULT_MODEL
from jujiao.embedding.encoder import Encoder
from jujiao.embedding.files import find
from jujiao.focus.headlines import HeadlineEncoder

_AT_ONCE = 32


class CachedModel:
    def __init__(self, cache: Path | None) -> None:
        if cache:
            cache.mkdir(parents=True, exist_ok=True)
        self._kept = sqlite3.connect(cache / "vectors.sqlite" if cache else ":memory:", timeout=60)
        self._kept.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector)")
        self.headlines = HeadlineEncoder(DEFAULT_MODEL, self.encode)

    def encode(self, texts: Sequence[str], tokens: int) -> np.ndarray:
        keys = [blake2b(f"{tokens} {text}".encode(), digest_size=12).digest() for text in texts]
        new = [pair for pair in zip(keys, texts, strict=True) if self._get(pair[0]) is None]
        for first in range(0, len(new), _AT_ONCE):
            some_keys, some_texts = zip(*new[first : first + _AT_ONCE], strict=True)
            rows = map(np.ndarray.tobytes, self._encoder.encode(some_texts, tokens))
            with self._kept:
                pairs = zip(some_keys, rows, strict=True)
                self._kept.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", pairs)
        return np.array([np.frombuffer(self._get(key), np.float32) for key in keys])

    def _get(self, key: bytes) -> bytes | None:
        row = self._kept.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone()
        return row and row[0]

    @cached_property
    def _encoder(self) -> Encoder:
        if not (folder := find(DEFAULT_MODEL, Path())):
            raise SystemExit("run `python -m scripts.fetch_models` first")
        return Encoder(folder)
