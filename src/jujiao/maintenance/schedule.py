"""When the collection-wide jobs run. Each reads the store and writes it, so each can be redone."""

import json
from enum import Enum, auto

from jujiao.config.loader import Config
from jujiao.core.urls import site_of
from jujiao.maintenance.categorize import file_pages
from jujiao.maintenance.relevance import Relevance
from jujiao.store.decisions import DECISIONS
from jujiao.store.store import Store

_SURVEYED = "surveyed"
_SURVEYED_WITH = "surveyed with"
_SMALL = 5000
_SHARE_AT_REST = 0.05
_DECIDING = {"topic", "examples", "counter_examples", "topic_categories", "categories"}


class Survey(Enum):
    """When to go over every page again, for its relevance and its importance."""

    NOT_YET = auto()
    IF_DOUBLED = auto()
    """While pages pour in, so that the total cost stays linear."""
    IF_CHANGED = auto()
    """At rest: after any change to a small collection, or to a share of a large one."""
    NOW = auto()

    def is_due(self, changed: int, unchanged: int) -> bool:
        if self is Survey.IF_DOUBLED:
            return changed > unchanged
        if self is Survey.IF_CHANGED:
            return changed > (0 if unchanged < _SMALL else _SHARE_AT_REST * unchanged)
        return self is Survey.NOW


def curate(store: Store, config: Config, survey: Survey) -> None:
    """Bring relevance, importance and groups up to date. Call with the upkeep lock held."""
    database = store.database
    public = sorted(site_of(login.site) for login in config.settings.logins if login.public)
    deciding = config.settings.model_dump(mode="json", include=_DECIDING)
    decisions = json.dumps([deciding, public, database.counter(DECISIONS)]).encode()
    due = survey is not Survey.NOT_YET and survey.is_due(
        *store.derived.changes_since(database.counter(_SURVEYED))
    )
    # What arrives during the survey counts toward the next one.
    started = database.counter("tick")
    judge_all = due or database.blob(_SURVEYED_WITH) != decisions
    if judge_all:
        # A page that visitors may no longer see must stop lending its words to others at once.
        due |= store.decisions.publish_only(public)
        Relevance(store, config).judge_again()
    # Analysis and grouping load numpy, which a search that finds nothing to do should not wait for.
    if due:
        from jujiao.maintenance.link_analysis import analyse_links

        analyse_links(store)
    # One list for both: a page that arrives later must not be grouped, and so never be filed.
    changed = store.duplicates.ungrouped()
    file_pages(store, config, changed, everything=judge_all)
    if judge_all:
        database.set_blob(_SURVEYED_WITH, decisions)
    if due:
        database.set_counter(_SURVEYED, started)
    if changed:
        from jujiao.maintenance.dedup import group_copies
        from jujiao.maintenance.link_analysis import anticipate

        if store.derived.size() >= _SMALL:
            anticipate(store, changed)
        group_copies(store, changed)
