"""The plot of harvest rate against pages fetched."""

from pathlib import Path
from statistics import mean

from benchmarks.webs import Crawl, Outcome, Runs, Web

STEPS = 20


def curve(web: Web, runs: Runs) -> list[float]:
    """The mean harvest rate so far, at each twentieth of the budget."""

    def so_far(crawl: Crawl, outcome: Outcome, step: int) -> float:
        seeds = len(crawl.seeds)
        count = max(1, round((crawl.budget - seeds) * step / STEPS))
        return web.harvest(crawl, outcome.fetched[: seeds + count]) * (crawl.budget - seeds) / count

    return [mean(so_far(*each, step) for each in runs) for step in range(1, STEPS + 1)]


def plot(curves: dict[str, dict[str, list[float]]], file: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4), layout="constrained")
    panels = figure.subplots(1, len(curves), sharey=True, squeeze=False)[0]
    spent = [100 * step / STEPS for step in range(1, STEPS + 1)]
    for panel, (web, lines) in zip(panels, curves.items(), strict=True):
        for strategy, rates in lines.items():
            panel.plot(spent, rates, label=strategy, linewidth=3 if strategy == "learned" else 1.2)
        panel.set(title=web, xlabel="pages fetched (% of the budget)", xlim=(0, 100), ylim=(0, 1))
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("harvest rate so far")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "harvest"}):
        figure.savefig(file, metadata={"Date": None, "Creator": None})
