"""Staleness under three revisit rules that make the same number of fetches, in a simulation.

Pages change at random (Poisson) times, each at its own rate, and all start fresh and unknown.
Every page has the same importance, so the figures show what adapting to change alone gains.
"""

import argparse
import math
import random
from bisect import bisect_right
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from jujiao.core.revisits import AVERAGE_IMPORTANCE, LONGEST, SHORTEST, History, interval

DAYS = 365.0
FIXED_DAYS = 1.0, 4.0
"""The fixed rule's intervals, each of which sets a budget for the other rules."""
SETTINGS = 0.02, 16.0
"""The range, in days, in which a rule's setting is sought."""

Rule = Callable[[float], Generator[float, bool, None]]
"""Given its one setting, yields each wait in days and is told if the page then had changed."""

# Each mix draws a page's mean number of days between changes.
MIXES: dict[str, Callable[[random.Random], float]] = {
    "mostly static": lambda rng: rng.choices([2, 7, 30, 1000], [5, 10, 15, 70])[0],
    "day, week, month, year": lambda rng: rng.choice([1, 7, 30, 365]),
    "log-uniform, 1 day to 3 years": lambda rng: 1095 ** rng.random(),
    "log-uniform, 1 hour to 1 year": lambda rng: 8760 ** rng.random() / 24,
    "all alike, 10 days": lambda rng: 10,
}


def fixed(days: float) -> Generator[float, bool, None]:
    while True:
        yield days


def nutch(base: float) -> Generator[float, bool, None]:
    """Within our bounds. Within its own, a minute and a year, no setting would fix its cost."""
    days = base
    while True:
        changed = yield days
        days = min(max(days * (0.8 if changed else 1.4), SHORTEST * base), LONGEST * base)


def jujiao(base: float) -> Generator[float, bool, None]:
    history = History()
    while True:
        days = interval(history, AVERAGE_IMPORTANCE, None, base)
        history = history.after(days, (yield days))


@dataclass(frozen=True)
class Outcome:
    fetches: int
    stale: float
    """The share of the time for which a copy differs from its page, over all pages."""
    age: float
    """The days since the first change that a copy lacks (0 while fresh), over time and pages."""


def change_times(mean_days: float, rng: random.Random) -> list[float]:
    times = [rng.expovariate(1 / mean_days)]
    while times[-1] < DAYS:
        times.append(times[-1] + rng.expovariate(1 / mean_days))
    return times


def simulate(pages: list[list[float]], rule: Rule, setting: float) -> Outcome:
    fetches, stale, age = 0, 0.0, 0.0
    for changes in pages:
        waits = rule(setting)
        now, wait = 0.0, next(waits)
        while now < DAYS:
            first_missed = changes[bisect_right(changes, now)]
            now += wait
            behind = max(min(now, DAYS) - first_missed, 0.0)
            stale += behind
            age += behind**2 / 2
            fetches += now < DAYS
            wait = waits.send(first_missed <= now)
    return Outcome(fetches, stale / DAYS / len(pages), age / DAYS / len(pages))


def within_budget(pages: list[list[float]], rule: Rule, budget: int) -> Outcome:
    """The outcome at the setting that spends most of the budget without passing it."""
    run = partial(simulate, pages, rule)
    low, high = SETTINGS
    for _ in range(11):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if run(middle).fetches > budget else (low, middle)
    return run(high)


def least_stale(mean_days: list[float], fixed_days: float) -> float:
    """The expected staleness at the best interval for each page, were its true rate known."""
    waits = np.geomspace(0.01, 1e5, 2000)
    changes = waits / np.array(mean_days)[:, None]
    stale = 1 + np.expm1(-changes) / changes
    low, high = 1e-6, 100.0
    for _ in range(30):
        price = math.sqrt(low * high)  # Of a fetch, in stale days.
        best = (stale + price / waits).argmin(axis=1)
        low, high = (price, high) if (1 / waits[best]).mean() > 1 / fixed_days else (low, price)
    return stale[np.arange(len(best)), best].mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    print("| mix | fixed interval | stale | age, days | Nutch | Jujiao | rates known |")
    for days, (mix, draw) in product(FIXED_DAYS, MIXES.items()):
        rng = random.Random(options.seed)
        means = [draw(rng) for _ in range(options.pages)]
        pages = [change_times(mean, rng) for mean in means]
        even = simulate(pages, fixed, days)
        cells = [mix, f"{days:g}", f"{even.stale:.1%}", f"{even.age:.3f}"]
        for rule in nutch, jujiao:
            outcome = within_budget(pages, rule, even.fetches)
            stale, age = outcome.stale / even.stale - 1, outcome.age / even.age - 1
            spent = outcome.fetches / even.fetches
            cells.append(f"{stale:+.0%} stale, {age:+.0%} age ({spent:.0%} of the fetches)")
        cells.append(f"{least_stale(means, days) / even.stale - 1:+.0%} stale")
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
