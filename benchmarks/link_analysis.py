"""Time and memory of link analysis on a generated web, beside networkx at a size it can manage."""

import argparse
import resource
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from jujiao.corpus.links import LinkGraph

LINKS_A_PAGE = 20
SITE_PAGES = 1000
LOCAL_SHARE = 0.9
"""Most links stay on their site, which makes ranks settle as slowly as on a real web."""
PEER_PAGES = 50_000


def web(pages: int) -> Iterator[tuple[int, bytes]]:
    """Pages with random ids, a site at a time, and links that favour a few pages."""
    rng = np.random.default_rng(1)
    ids = rng.integers(2**63, size=pages).astype("<i8")
    for first in range(0, pages, SITE_PAGES):
        size = min(SITE_PAGES, pages - first)
        degrees = rng.geometric(1 / (LINKS_A_PAGE + 1), size) - 1
        skew = rng.random(degrees.sum()) ** 2
        local = rng.random(len(skew)) < LOCAL_SHARE
        targets = ids[np.where(local, first + skew * size, skew * pages).astype(int)]
        for page_id, links in zip(
            ids[first:], np.split(targets, degrees.cumsum()[:-1]), strict=False
        ):
            yield int(page_id), links.tobytes()


def jujiao(pages: int) -> Iterator[str]:
    graph = LinkGraph.build(web(pages), {})
    yield f"{len(graph.targets):,} links"
    yield f"top rank {graph.pagerank().max():.3e}"
    yield f"top authority {graph.hits()[1].max():.3e}"


def networkx(pages: int) -> Iterator[str]:
    import networkx as nx

    graph = nx.DiGraph()
    for page_id, links in web(pages):
        graph.add_node(page_id)
        targets = np.frombuffer(links, "<i8").tolist()
        graph.add_edges_from((page_id, target) for target in targets if target != page_id)
    yield f"{graph.number_of_edges():,} links"
    yield f"top rank {max(nx.pagerank(graph, tol=1e-6 / pages).values()):.3e}"
    yield f"top authority {max(nx.hits(graph)[1].values()):.3e}"


def row(steps: Callable[[int], Iterator[str]], pages: int) -> str:
    cells, start = [steps.__name__, f"{pages:,}"], time.process_time()
    for result in steps(pages):
        cells.append(f"{time.process_time() - start:.1f} s ({result})")
        start = time.process_time()
    cells.append(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=1_000_000)
    options = parser.parse_args()

    print("| | pages | build | PageRank | HITS | peak memory |")
    for steps, pages in (networkx, PEER_PAGES), (jujiao, PEER_PAGES), (jujiao, options.pages):
        with ProcessPoolExecutor(1) as fresh:  # So that each has its own peak of memory.
            print(fresh.submit(row, steps, pages).result(), flush=True)


if __name__ == "__main__":
    main()
