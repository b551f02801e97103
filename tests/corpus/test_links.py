import struct

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jujiao.corpus.links import LinkGraph, importance


def build(links, redirects=()):
    packed = ((page, struct.pack(f"<{len(to)}q", *to)) for page, to in links.items())
    return LinkGraph.build(packed, dict(redirects))


def edges(graph):
    sources, targets = graph.ids.repeat(graph.degrees), graph.ids[graph.targets]
    return sorted(zip(sources.tolist(), targets.tolist(), strict=True))


def in_order(scores, graph):
    return pytest.approx([scores[page] for page in graph.ids], abs=1e-5)


@pytest.fixture(scope="module")
def web():
    peer = nx.DiGraph(nx.scale_free_graph(300, seed=1))
    peer.remove_edges_from(list(nx.selfloop_edges(peer)))
    return peer, build({page: list(peer[page]) for page in reversed(list(peer))})


def test_pagerank_agrees_with_networkx(web):
    peer, graph = web
    assert graph.pagerank() == in_order(nx.pagerank(peer, tol=1e-10), graph)


def test_biased_pagerank_agrees_with_networkx(web):
    peer, graph = web
    expected = nx.pagerank(peer, personalization={page: page % 3 for page in peer}, tol=1e-10)
    assert graph.pagerank(graph.ids % 3) == in_order(expected, graph)


def test_hits_agrees_with_networkx(web):
    peer, graph = web
    for ours, theirs in zip(graph.hits(), nx.hits(peer), strict=True):
        assert ours == in_order(theirs, graph)


def test_weighted_hits_agrees_with_networkx(web):
    peer, graph = web
    weighted = peer.copy()
    nx.set_edge_attributes(weighted, {(a, b): a % 5 * (b % 5) for a, b in peer.edges}, "weight")
    for ours, theirs in zip(graph.hits(graph.ids % 5), nx.hits(weighted), strict=True):
        assert ours == in_order(theirs, graph)


def test_a_bias_of_nothing_is_no_bias(web):
    _, graph = web
    assert graph.pagerank(np.zeros(len(graph.ids))) == pytest.approx(graph.pagerank())


IDS = st.sampled_from([0, 1, 2, 3, 4, 5, 2**63 - 2, 2**63 - 1])


@given(st.dictionaries(IDS, st.lists(IDS)), st.dictionaries(IDS, IDS))
def test_links_follow_redirects_and_count_once_between_two_pages(links, redirects):
    followed = {(page, redirects.get(to, to)) for page in links for to in links[page]}
    graph = build(links, redirects)
    assert graph.ids.tolist() == list(links)
    assert edges(graph) == sorted((a, b) for a, b in followed if a != b and b in links)
    assert graph.pagerank().sum() == pytest.approx(1 if links else 0)
    assert [scores.sum() for scores in graph.hits()] == pytest.approx(
        [1, 1] if edges(graph) else [0, 0]
    )


def test_a_graph_of_several_blocks_keeps_its_links():
    pages = 25_000
    graph = build({page: [-1, (page + 1) % pages] for page in range(pages)})
    assert edges(graph) == [(page, (page + 1) % pages) for page in range(pages)]


@pytest.mark.parametrize("pages", [1, 10, 5000])
def test_without_links_every_page_has_one_low_importance(pages):
    assert importance(build(dict.fromkeys(range(pages), ())).pagerank()) == pytest.approx(0.1)


def test_importance_keeps_its_meaning_as_a_collection_grows():
    def of_a_home_page(sites):
        return importance(build({page: [page // 20 * 20] for page in range(20 * sites)}).pagerank())

    assert of_a_home_page(1)[0] == pytest.approx(of_a_home_page(100)[0])
    assert of_a_home_page(1)[0] > 0.3


def test_importance_ends_at_one():
    assert importance(build({page: [0] for page in range(5000)}).pagerank()).max() == 1
