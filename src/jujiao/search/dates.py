"""Time in a search: the filters for dates, and the hits' counts by week or month."""

import re
import time
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from jujiao.core.results import Period, PeriodChoice, Trend, TrendBar
from jujiao.index.base import Snapshot
from jujiao.index.clauses import Between, Clause, TimeField
from jujiao.text.folding import fold

DATE_FILTERS = {
    f"{prefix}{side}": field
    for prefix, field in (
        ("", TimeField.PUBLISHED),
        ("seen_", TimeField.FIRST_SEEN),
        ("changed_", TimeField.CHANGED),
    )
    for side in ("before", "after")
}

_DATE = re.compile(r"(\d{4})(?:[-/.年](\d{1,2})(?:[-/.月](\d{1,2}))?)?[年月日]?")
_COMPACT_DATE = re.compile(r"(\d{4})(\d\d)(\d\d)")
_HOURS = {"h": 1, "d": 24, "w": 7 * 24, "m": 30 * 24, "y": 365 * 24}
_HOURS |= dict(zip(("小时", "天", "周", "个月", "年"), list(_HOURS.values()), strict=True))
_AGE = re.compile(rf"(\d{{1,3}})({'|'.join(_HOURS)})")
_AGE_FILTER = re.compile(rf"(?:before|after):\W*{_AGE.pattern}")
_END_OF_DAYS, _END_OF_SECONDS = date.max.toordinal(), 2**40
_YEARS = range(1971, 3000)
_MOST_BARS = 60
_MOST_WEEKS_UNASKED = 26


def date_clause(name: str, value: str) -> Between | None:
    """Return the clause for one of DATE_FILTERS, or None if the value is no date and no age."""
    if (moment := _moment(fold(value))) is None:
        return None
    field = DATE_FILTERS[name]
    if field is TimeField.PUBLISHED:
        edge, end = moment.toordinal(), _END_OF_DAYS
    else:  # The system knows no local time for the very first and last years.
        known = moment if moment.year in _YEARS else moment.replace(tzinfo=UTC)
        edge, end = max(round(known.timestamp()), 1), _END_OF_SECONDS
    return Between(field, 1, edge - 1) if name.endswith("before") else Between(field, edge, end)


def minute_of(query: str) -> int | None:
    """Return the present minute if the query counts back from it, so that its hits can expire."""
    return _this_minute() if _AGE_FILTER.search(fold(query)) else None


def trend_of(snapshot: Snapshot, match: Clause, choice: PeriodChoice) -> Trend:
    """Count the hits by when they were published, up to the latest period that has any."""
    tallies = snapshot.tally(match, ["week", "month"] if choice == "auto" else [choice])
    period: Period = "month" if choice == "auto" else choice
    if choice == "auto" and (weeks := [date.fromisoformat(day) for day in tallies["week"]]):
        period = "week" if (max(weeks) - min(weeks)).days < 7 * _MOST_WEEKS_UNASKED else "month"
    counts = {date.fromisoformat(day): count for day, count in tallies[period].items()}
    bars: list[TrendBar] = []
    start, first = max(counts, default=None), min(counts, default=None)
    while start and len(bars) < _MOST_BARS:
        bars.append(TrendBar(start.isoformat(), counts.get(start, 0), _filter(start, period)))
        start = None if start == first else _previous(start, period)
    return Trend(period, tuple(reversed(bars)))


def _previous(start: date, period: Period) -> date:
    return start - timedelta(7) if period == "week" else (start - timedelta(1)).replace(day=1)


def _filter(start: date, period: Period) -> str:
    with suppress(OverflowError):
        end = start + timedelta(7) if period == "week" else (start + timedelta(31)).replace(day=1)
        return f"after:{start} before:{end}"
    return f"after:{start}"


def _this_minute() -> int:
    return int(time.time() // 60)


def _moment(value: str) -> datetime | None:
    """Return, in local time, when a year, a month or a day begins, or the moment so long ago."""
    if age := _AGE.fullmatch(value):
        now = datetime.fromtimestamp(60 * _this_minute())  # noqa: DTZ006
        return now - timedelta(hours=int(age[1]) * _HOURS[age[2]])
    if found := _COMPACT_DATE.fullmatch(value) or _DATE.fullmatch(value):
        year, month, day = (int(part or 1) for part in found.groups())
        with suppress(ValueError):
            return datetime(year, month, day)  # noqa: DTZ001
    return None
