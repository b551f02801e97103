"""The public Python API, and the one place that puts the parts together."""

from jujiao.collection.collection import Collection

__all__ = ["Collection"]
