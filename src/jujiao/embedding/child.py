"""The child process that runs the model, or downloads it."""

import os
from collections.abc import Callable
from pathlib import Path

from jujiao.embedding import files
from jujiao.process.children import serve

_NICENESS = 15


def _start_encoding(folder: Path, threads: int, background: bool) -> Callable[..., object]:
    from jujiao.embedding.encoder import Encoder

    if background:
        os.nice(_NICENESS)
    return Encoder(folder, threads).encode


def _start_fetching() -> Callable[..., object]:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    return files.fetch


if __name__ == "__main__":
    starts: dict[str, Callable[..., Callable[..., object]]] = {
        "encode": _start_encoding,
        "fetch": _start_fetching,
    }
    serve(lambda task, *arguments: starts[task](*arguments))
