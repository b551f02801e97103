"""Name a topic and a few sites, and get your own search engine on it."""

from typing import TYPE_CHECKING, Any

from jujiao.core.errors import InputError, JujiaoError

if TYPE_CHECKING:
    from jujiao.collection import Collection

__all__ = ["Collection", "InputError", "JujiaoError"]


def __getattr__(name: str) -> Any:
    """`Collection` loads on first use, so that `--help` and the parse workers start quickly."""
    if name == "Collection":
        from jujiao.collection import Collection

        return Collection
    raise AttributeError(name)
