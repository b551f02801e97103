import random
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import freshness
from jujiao.core.revisits import AVERAGE_IMPORTANCE, LONGEST, SHORTEST, History, interval

DAY = 86400.0


def wait(history, importance=AVERAGE_IMPORTANCE, relevance=None):
    return interval(history, importance, relevance, DAY)


def visited(outcomes):
    history = History()
    for changed in outcomes:
        history = history.after(wait(history), changed)
    return history


def test_a_new_page_waits_the_base():
    assert wait(History()) == pytest.approx(DAY)


def test_the_interval_follows_what_visits_find():
    assert wait(visited([True])) < DAY < wait(visited([False]))
    assert wait(visited([True] * 50)) == pytest.approx(SHORTEST * DAY)
    assert wait(visited([False] * 100)) > 20 * DAY


def test_a_quiet_page_that_wakes_up_is_followed():
    assert wait(visited([False] * 100 + [True] * 30)) < 3 * DAY


def test_important_and_relevant_pages_are_visited_sooner():
    history = visited([True, False, False])
    assert wait(history, importance=0.8) < wait(history) < wait(history, importance=0)
    assert wait(history) == wait(history, relevance=1) < wait(history, relevance=0.2)


def test_a_revisit_right_after_the_last_says_nothing_of_quiet():
    assert wait(History().after(1, False)) == pytest.approx(DAY, rel=0.001)


@given(
    st.lists(st.tuples(st.floats(-1e6, 1e10), st.booleans())),
    st.floats(0, 1),
    st.none() | st.floats(0, 1),
    st.floats(0.01, 1e8),
)
def test_any_history_gives_an_interval_within_bounds(visits, importance, relevance, base):
    history = History()
    for elapsed, changed in visits:
        history = history.after(elapsed, changed)
    assert base / 7 <= interval(history, importance, relevance, base) <= LONGEST * base


def test_a_quarter_less_staleness_than_a_fixed_interval_for_no_more_fetches():
    rng = random.Random(1)
    pages = [freshness.change_times(days, rng) for days in [1, 7, 30, 365] * 10]
    fixed = freshness.simulate(pages, freshness.fixed, 1)
    ours = freshness.within_budget(pages, freshness.jujiao, fixed.fetches)
    assert ours.fetches <= fixed.fetches
    assert ours.stale < 0.75 * fixed.stale


@pytest.mark.parametrize("days", [999_999_999, 1e308])
def test_a_base_that_means_never_still_gives_a_date(days):
    assert datetime.now(UTC) + timedelta(seconds=interval(History(), 0, 0, days * DAY))
