import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.segmentation import f1, sentences
from jujiao.core.names import SegmenterName
from jujiao.text.analyser import Analyser
from jujiao.text.folding import fold
from jujiao.text.tokens import RUN, runs

METHODS = get_args(SegmenterName)


@cache
def analyser_of(method):
    return Analyser(method, ("聚焦爬蟲", "卡拉OK", "ens"), ("研究", "Crawler"))


def test_words_are_folded_and_terms_stemmed():
    analyser = Analyser()
    assert analyser.words("The 網絡的 Crawlers, in C++ and C#; count++") == [
        *("网络", "crawlers", "c++", "c#", "count")
    ]
    assert analyser.terms("Studies of crawling 宝马i3") == ["studi", "crawl", "宝马", "i3"]


@pytest.mark.parametrize(
    ("method", "cut"),
    [
        ("forward", "研究生 命 起源"),
        ("backward", "研究 生命 起源"),
        ("bidirectional", "研究 生命 起源"),
        ("fewest", "研究 生命 起源"),
        ("frequency", "研究 生命 起源"),
        ("statistical", "研究 生命 起源"),
    ],
)
def test_each_method_settles_an_ambiguity_its_way(method, cut):
    assert analyser_of(method).segment("研究生命起源") == cut.split()


def test_frequency_beats_length():
    assert analyser_of("backward").segment("结合成分子") == ["结", "合成", "分子"]
    assert analyser_of("frequency").segment("结合成分子") == ["结合", "成", "分子"]


@pytest.mark.parametrize("method", METHODS)
def test_the_users_lists_apply_to_every_method(method):
    analyser = analyser_of(method)
    assert analyser.words("研究聚焦爬虫 crawler license") == ["聚焦爬虫", "license"]
    assert analyser.segment("唱卡拉ok。") == ["唱", "卡拉ok", "。"]


def test_segment_keeps_the_typed_characters():
    words = Analyser().segment("我們用Ｃ++寫了3.5個 ﬁle……")
    assert words == ["我們", "用", "Ｃ++", "寫", "了", "3.5", "個", "ﬁle", "……"]


@given(st.sampled_from(METHODS), st.text(st.sampled_from("研究生命網絡卡拉ok 1.，ﬁ㍿\u200b")))
def test_segment_loses_nothing(method, line):
    words = analyser_of(method).segment(line)
    assert "".join(words) == "".join(line.split())
    assert all(words)


def test_the_version_follows_what_changes_terms():
    analysers = [Analyser(), Analyser("forward"), Analyser(dictionary=("聚焦爬虫",))]
    analysers.append(Analyser(stop_words=("crawler",)))
    assert len({analyser.version for analyser in analysers}) == 4
    assert (
        Analyser(dictionary=("甲乙", "丙丁")).version
        == Analyser(dictionary=("丙丁", "甲乙")).version
    )


def test_threads_share_an_analyser():
    texts = [" ".join(f"w{n}x{m}ational 网络" for m in range(200)) for n in range(16)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(Analyser().terms, texts)) == list(map(Analyser().terms, texts))


def test_english_loads_no_chinese_dictionary():
    code = (
        "import sys; from jujiao.text.analyser import Analyser;"
        "Analyser(dictionary=('爬虫',)).terms('Café — crawling'); print('rjieba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize("method", METHODS)
def test_accuracy_on_the_treebank(method, shared_data):
    least = 0.79 if method == "statistical" else 0.76
    assert f1(analyser_of(method).segment, sentences(shared_data)) >= least


@given(st.text(st.sampled_from("c+#_ 1\né字") | st.characters(max_codepoint=127)))
def test_the_quick_way_to_runs_agrees_with_the_pattern(text):
    assert runs(fold(text)) == RUN.findall(fold(text))
