"""The public data sets, which are xz-compressed JSON Lines."""

import json
import lzma
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def rows(path: Path) -> Iterator[dict[str, Any]]:
    with lzma.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        yield from map(json.loads, lines)
