"""Name a topic and a few sites, and get your own search engine on it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jujiao.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """The API loads on first use, so that `--help` and the parse workers start quickly."""
        # `from jujiao import cli` asks here too, before it looks for a package.
        if name[0].isupper() or name == "__all__":
            return getattr(import_module("jujiao.api"), name)
        raise AttributeError(name)
