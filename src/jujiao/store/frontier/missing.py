"""A page that answers 404 leaves search only once its site is seen to be well."""

import time
from collections import defaultdict
from typing import Any

from sqlalchemy import select, true

from jujiao.core.states import State
from jujiao.store.db.database import KEYS, Database, Transaction, rows_for
from jujiao.store.db.schema import is_live, is_queued, pages, sites, urls
from jujiao.store.frontier.queue import requeue, requeueable
from jujiao.store.pages.changes import touched

# That a site is well says nothing about a 404 from longer ago.
_TELLING_SECONDS = 600.0
# So many at once may be an outage that has just ended, and each is asked once more.
_MANY = 5
_DOUBTED = (
    select(pages.c.id, pages.c.site, pages.c.doubted_at, sites.c.answered_at, urls.c.attempts)
    .join(sites, sites.c.name == pages.c.site)
    .join(urls, urls.c.id == pages.c.id)
    .where(pages.c.doubted_at.is_not(None))
)
_FORGOTTEN = {"doubted_at": None}


def confirm_missing(database: Database) -> bool:
    """Withdraw the missing pages of sites that have answered well since.

    Returns whether it queued a URL, to learn whether a site is well.
    """
    by_site: defaultdict[str, list[Any]] = defaultdict(list)
    for row in database.rows(_DOUBTED):
        by_site[row.site].append(row)
    if not by_site:
        return False
    with database.writing() as write:
        return bool(sum(_settle(write, site, rows) for site, rows in by_site.items()))


def _settle(write: Transaction, site: str, rows: list[Any]) -> int:
    stale = {row.id for row in rows if row.doubted_at < time.time() - _TELLING_SECONDS}
    believed = [row for row in rows if row.answered_at > row.doubted_at and row.id not in stale]
    unsure = [row.id for row in believed if row.attempts < 2 and len(believed) >= _MANY]
    gone = _FORGOTTEN | {"withdrawn": True} | touched(write)
    fates = {row.id: gone for row in believed} | dict.fromkeys([*stale, *unsure], _FORGOTTEN)
    queued = requeue(write, rows_for(write.sql, requeueable().where(urls.c.id.in_(KEYS)), unsure))
    if len(fates) < len(rows) and not _has_revisits(write, site):
        good = requeueable().where(pages.c.site == site, is_live, urls.c.state == State.FETCHED)
        witness = good.order_by(pages.c.importance.desc().nulls_last()).limit(1)
        if not (queued := requeue(write, write.sql.execute(witness).all())):
            # Every page is missing, so it is the site that is unwell.
            fates = {row.id: _FORGOTTEN for row in rows} | fates
    write.update(pages, fates)
    return queued


def _has_revisits(write: Transaction, site: str) -> bool:
    pending = select(urls.c.id).where(is_queued, urls.c.site == site, urls.c.revisit == true())
    return write.sql.execute(pending.limit(1)).first() is not None
