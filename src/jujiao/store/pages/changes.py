"""The columns that tell the index, exports and jobs that a page has changed."""

from typing import Any

from sqlalchemy import case, func

from jujiao.store.db.database import Transaction
from jujiao.store.db.schema import is_live, pages


def revised(write: Transaction) -> dict[str, Any]:
    """For a job's new result that exports show, such as a category. The index takes it in turn."""
    return {"version": write.tick, "changed": write.tick}


def touched(write: Transaction) -> dict[str, Any]:
    """For a change of the page's text, or of who may see it. The index takes it first."""
    return revised(write) | {"urgent": write.tick, "grouped": False}


def note_first_showings(write: Transaction) -> None:
    """Call after changes that may have made pages readable or no longer hidden."""
    is_first = pages.c.first_live.is_(None) | (pages.c.first_shown.is_(None) & ~pages.c.hidden)
    write.sql.execute(
        pages.update()
        .where(pages.c.changed == write.tick, is_live, is_first)
        .values(
            first_live=func.coalesce(pages.c.first_live, write.tick),
            first_shown=case((~pages.c.hidden, write.tick)),
        )
    )
