"""The time from publication to message in a simulated month on portals.

Each list publishes at its own rate, in office hours on weekdays, and some lists are off topic.
The month begins right after a first crawl. Jujiao's own rules set each visit; nothing is fetched.
"""

import argparse
import math
import random
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from statistics import median, quantiles

from jujiao.core.revisits import (
    AVERAGE_IMPORTANCE,
    LIST_SHARE,
    NEWS_SECONDS,
    History,
    interval,
    news_interval,
)
from jujiao.watching.sending import GATHERING_SECONDS

HOUR = 3600.0
DAY = 24 * HOUR
MONTH = 30 * DAY
LISTS = 120
# Fetching the article at the polite pace, indexing it, and the longest rest of a channel.
HANDLING = 10 + GATHERING_SECONDS


@dataclass(frozen=True)
class Column:
    """A list. Its times run from a week before the first crawl."""

    articles: list[float]
    on_topic: list[float]
    phase: float
    """When the first crawl came to it."""


@dataclass(frozen=True)
class Outcome:
    list_fetches: int
    fetches: int
    delays: list[float]

    def __str__(self) -> str:
        last_tenth = quantiles(self.delays, n=10)[-1]
        return f"{self.fetches:,} | {median(self.delays) / 60:.0f} | {last_tenth / 60:.0f}"


def column(rng: random.Random) -> Column:
    a_workday = 0.05 * 200 ** rng.random()  # From one a month to ten a day.
    share = rng.choice([0, 0, 0.05, 0.3, 0.9])
    times, office_days = [], -7 + rng.expovariate(a_workday)
    while office_days < 30:
        day, part = divmod(office_days, 1)
        if day % 7 < 5:
            times.append(day * DAY + (9 + 9 * part) * HOUR)
        office_days += rng.expovariate(a_workday)
    return Column(times, [t for t in times if rng.random() < share], rng.uniform(-DAY, 0))


def between(times: list[float], start: float, end: float) -> int:
    return bisect_right(times, end) - bisect_right(times, start)


def adaptive_visits(own: Column, base: float) -> list[float]:
    visits, history, noticed = [own.phase], History(), []
    found = [own.phase] * between(own.on_topic, -math.inf, own.phase)
    while (now := visits[-1]) < MONTH:
        # What a visit finds is fetched after it, and so counts only from the next one.
        news = between(noticed, now - NEWS_SECONDS, now)
        usual = interval(history, AVERAGE_IMPORTANCE, None, base * LIST_SHARE)
        wait = min(usual, news_interval(news, base))
        noticed += found
        found = [now + wait] * between(own.on_topic, now, now + wait)
        history = history.after(wait, between(own.articles, now, now + wait) > 0)
        visits.append(now + wait)
    return visits


def article_visits(base: float | None) -> list[float]:
    """The ages at which an article that never changes is revisited; daily without a `base`."""
    ages, history = [0.0], History()
    while ages[-1] < MONTH + DAY:
        wait = interval(history, AVERAGE_IMPORTANCE, None, base) if base else DAY
        history = history.after(wait, False)
        ages.append(ages[-1] + wait)
    return ages


def outcome(
    columns: list[Column], visits: list[list[float]], ages: list[float], old: int
) -> Outcome:
    lists = articles = 0
    delays = []
    for own, times in zip(columns, visits, strict=True):
        lists += between(times, own.phase, MONTH)
        articles += old * between(ages, 0, MONTH - own.phase)
        for time in (time for time in own.articles if time > own.phase):
            found = times[bisect_left(times, time)]
            articles += between(ages, -1, MONTH - found)
            delays += [found - time + HANDLING] * (time in own.on_topic)
    return Outcome(lists, lists + articles, delays)


def even_visits(columns: list[Column], wait: float) -> list[list[float]]:
    steps = range(math.ceil((MONTH + DAY) / wait) + 1)
    return [[own.phase + step * wait for step in steps] for own in columns]


def jujiao(columns: list[Column], base: float, old: int) -> Outcome:
    return outcome(columns, [adaptive_visits(c, base) for c in columns], article_visits(base), old)


def within_budget(columns: list[Column], budget: int, old: int) -> float:
    """Return the shortest base interval at which Jujiao makes no more fetches than this."""
    low, high = 0.1 * DAY, 30 * DAY
    for _ in range(9):
        middle = math.sqrt(low * high)
        is_over = jujiao(columns, middle, old).fetches > budget
        low, high = (middle, high) if is_over else (low, middle)
    return high


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    rng = random.Random(parser.parse_args().seed)
    columns = [column(rng) for _ in range(LISTS)]
    print("| old articles a list | revisits | fetches | median, minutes | 90th percentile |")
    for old in (0, 20, 200):
        daily = outcome(columns, even_visits(columns, DAY), article_visits(None), old)
        base = within_budget(columns, daily.fetches, old)
        ours = jujiao(columns, base, old)
        visits = even_visits(columns, (MONTH + DAY / 2) * LISTS / ours.list_fetches)
        rows = {
            "every page daily": daily,
            f"Jujiao, `revisit_days = {base / DAY:.2f}`": ours,
            "the same, with all lists alike": outcome(columns, visits, article_visits(base), old),
            "Jujiao, by default": jujiao(columns, DAY, old),
        }
        for name, row in rows.items():
            print(f"| {old} | {name} | {row} |")


if __name__ == "__main__":
    main()
