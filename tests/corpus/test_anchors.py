import tracemalloc

import pytest

from jujiao.corpus.anchors import TEXTS_PER_TARGET, AnchorTexts


def gathered(anchors, in_content=True, texts=None):
    texts = texts or AnchorTexts()
    for anchor in anchors:
        texts.add(1, anchor, in_content)
    return texts


def test_texts_are_distinct_and_the_most_used_comes_first():
    texts = gathered(["rare", "網絡爬蟲", "网络爬虫", "Web\n crawler", *["web crawler"] * 9])
    assert texts.text_of(1) == "web crawler\n网络爬虫\nrare"
    assert texts.text_of(2) == ""


@pytest.mark.parametrize(
    "anchor",
    [
        "",
        "Next »",
        "Click here",
        "Read more…",
        "[12]",
        "¶",
        "下一頁",
        "【详情】",
        "点击这里",
        "返回首页",
    ],
)
def test_navigation_is_left_out(anchor):
    assert gathered([anchor]).text_of(1) == ""


@pytest.mark.parametrize("anchor", ["next generation sequencing", "c++", "首页设计", "1984"])
def test_a_name_that_starts_like_navigation_is_kept(anchor):
    assert gathered([anchor]).text_of(1) == anchor


def test_a_menu_counts_once():
    texts = gathered(["products"] * 100, in_content=False)
    assert gathered(["kettles"] * 2, texts=texts).text_of(1) == "kettles\nproducts"


def test_the_text_seldom_changes_as_links_come():
    texts, seen = AnchorTexts(), []
    for number in range(1000):
        gathered(["alpha", "beta", f"rare {number}"], texts=texts)
        seen.append(texts.text_of(1))
    assert len(set(seen)) == TEXTS_PER_TARGET - 2


def test_a_popular_latecomer_gets_in():
    texts = gathered(f"rare {number}" for number in range(100))
    for number in range(10):
        gathered(["popular", f"other {number}"], texts=texts)
    assert texts.text_of(1).startswith("popular\n")


def test_memory_is_bounded_for_a_target():
    anchors = [f"anchor {number}" for number in range(5000)]
    gathered(anchors)  # Fills the cache of tidied anchors.
    tracemalloc.start()
    texts = gathered(anchors)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert texts.text_of(1)
    assert held < 20_000
