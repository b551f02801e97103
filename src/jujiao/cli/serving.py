"""The web server, beside a command."""

from collections.abc import Iterator
from contextlib import contextmanager

from jujiao.collection import Collection


@contextmanager
def serving(collection: Collection, host: str, port: int) -> Iterator[None]:
    raise NotImplementedError
    yield
