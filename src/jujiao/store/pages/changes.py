"""The columns that tell the index, exports and jobs that a page has changed."""

from typing import Any

from jujiao.store.db.database import Transaction


def revised(write: Transaction) -> dict[str, Any]:
    """For a job's new result that exports show, such as a category. The index takes it in turn."""
    return {"version": write.tick, "changed": write.tick}


def touched(write: Transaction) -> dict[str, Any]:
    """For a change of the page's text, or of who may see it. The index takes it first."""
    return revised(write) | {"urgent": write.tick, "grouped": False}
