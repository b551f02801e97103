"""The `jujiao` program: the command line, with the web server for `serve` and `up` to start."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from jujiao import cli

if TYPE_CHECKING:
    from jujiao.collection import Collection


def _server(collection: "Collection", host: str, port: int) -> AbstractContextManager[str]:
    """Imported here, so that the other commands start without it."""
    from jujiao.web.server import serving

    return serving(collection, host, port)


def main() -> None:
    cli.main(_server)


if __name__ == "__main__":
    main()
