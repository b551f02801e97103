"""Which pages a query finds."""

from datetime import date

import pytest

from jujiao.core import limits
from jujiao.core.errors import InputError
from jujiao.core.pages import Field
from tests.support.searching import doc, names, searcher_of

PAGES = {
    "bridge": "南京市长江大桥",
    "mayor": "市长今天发表了讲话，会见了很多很多来自各地的客人",
    "stop": "他来到这座城市。长夜漫漫",
    "amber": "琥珀",
    "simplified": "网络爬虫",
    "traditional": "網絡爬蟲",
    "software": "軟體設計",
    "looking": "他看著窗外",
    "name": "王连，字文仪",
    "wide": "Ｖ２０",
    "signs": ".NET, C++, 宝马i3, Ω, python3.11, PD1728_A_1",
    "c": "C and python3 in chapter 11",
    "license": "license",
    "is1": "it is what it is",
    "is2": "what is it",
    "is3": "it is a banana",
    "ml": "machine learning for crawlers",
    "computer": "这台计算机",
    "note": "note: this 作者：张三",
}


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    docs = [doc(name, text) for name, text in PAGES.items()]
    docs.append(doc("record", fields=(Field("作者", "李四"),)))
    synonyms = [("ML", "machine learning", "机器学习"), ("电脑", "计算机")]
    return searcher_of(tmp_path_factory.mktemp("index"), docs, synonyms=synonyms)


@pytest.mark.parametrize(
    ("query", "full"),
    [
        ('"市长"', "mayor bridge"),
        ("长江大", "bridge"),
        ("珀", "amber"),
        ("網絡爬蟲", "simplified traditional"),
        ("网络爬虫", "simplified traditional"),
        ('"网络 爬虫"', "simplified traditional"),
        ("软体", "software"),
        ("软件", "software"),
        ('"软件"', ""),
        ('"看着窗"', "looking"),
        ("v20", "wide"),
        *((query, "signs") for query in ".NET C++ 宝马i3 Ω ω python3.11 PD1728_A_1 PD1728".split()),
        ("C", "c"),
        ("ens", ""),
        ("what is it", "is1 is2"),
        ('"what is it"', "is2"),
        ("“what　is it”", "is2"),
        ("the licenses", "license"),
        ('"licenses"', ""),
        ("ml crawler", "ml"),
        ("机器学习", "ml"),
        ("电脑", "computer"),
        ("这台 -电脑", "computer"),
        ("note:this", "note"),
        ("作者：张三", "note"),
        ("作者：李四", "record"),
        ("琥珀 OR v20 OR (banana -it)", "amber wide"),
        ('"machine crawlers"~2', "ml"),
        ('"crawlers machine"~2', "ml"),
        ('"machine crawlers"~1', ""),
        ('"南京 大桥"~3', "bridge"),
        ('"南京 大桥"~2', ""),
        ("", ""),
        ('？！ "" () -', ""),
    ],
)
def test_full_matches(searcher, query, full):
    assert sorted(names(searcher.search(query), partial=False)) == sorted(full.split())


def test_the_word_itself_comes_before_its_characters(searcher):
    assert names(searcher.search('"市长"')) == ["mayor", "bridge"]


def test_cpp_never_finds_c(searcher):
    assert names(searcher.search("C++")) == ["signs"]


def test_a_name_glued_to_its_neighbour_by_the_segmenter_is_found(searcher):
    assert names(searcher.search("王连字什么？"))[0] == "name"


@pytest.mark.parametrize(
    ("query", "partial"),
    [
        ("banana 琥珀", ["amber", "is3"]),
        ("banana AND 琥珀", []),
        ('"banana" 琥珀', ["is3"]),
        ("banana 琥珀 -it", ["amber"]),
        ("site:pages.test nowhere", []),
    ],
)
def test_only_plain_words_are_relaxed(searcher, query, partial):
    results = searcher.search(query)
    assert sorted(names(results, partial=True)) == partial
    assert results.total == len(partial)


@pytest.mark.parametrize(
    "options",
    [{"limit": -1}, {"limit": limits.HITS + 1}, {"offset": -1}, {"offset": 2**70}, {"sort": "x"}],
)
def test_bad_options_are_refused(searcher, options):
    with pytest.raises(InputError):
        searcher.search("it", **options)


def test_a_long_loose_phrase_of_one_character_is_no_burden(searcher):
    assert names(searcher.search('"' + "很 多 " * 1000 + '"~9999')) == ["mayor"]


A, B, C = (
    "http://www.pku.edu.cn/a/report.pdf",
    "http://cs.pku.edu.cn:8080/%E7%88%AC",
    "http://edu.cn.test/",
)


@pytest.fixture(scope="module")
def filtered(tmp_path_factory):
    docs = [
        doc(A, "x", title="Annual reports", filetype="pdf", language="en", author="Ada Byron",
            published=date(2023, 12, 31), categories=("science/physics",)),
        doc(B, "x annual", title="年度報告", language="zh", published=date(2024, 3, 5),
            categories=("science", "Fine arts"), fields=(Field("Release name", "Blue Whale"),)),
        doc(C, "x", aside="a comment on narwhals", anchors="the 独角兽 page"),
    ]  # fmt: skip
    return searcher_of(tmp_path_factory.mktemp("index"), docs)


@pytest.mark.parametrize(
    ("query", "urls"),
    [
        ("site:edu.cn", [A, B]),
        ("x site:PKU.edu.cn", [A, B]),
        ("site:www.pku.edu.cn", [A]),
        ("site:cs.pku.edu.cn:8080", [B]),
        ("site:https://pku.edu.cn/a/", [A]),
        ("site:ku.edu.cn", []),
        ("-site:.cn", [C]),
        ("filetype:.PDF", [A]),
        ("lang:zh-CN", [B]),
        ("intitle:annual", [A]),
        ("intitle:度报", [B]),
        ('intitle:"annual report"', [A]),
        ("inurl:a/report", [A]),
        ("inurl:爬", [B]),
        ("category:science", [A, B]),
        ("category:science/physics", [A]),
        ('category:"fine arts"', [B]),
        ("before:2024", [A]),
        ("after:2024-03-05", [B]),
        ("after:2023年12月 before:2024/3/5", [A]),
        ("author:byron", [A]),
        ("byron", [A]),
        ("release_name:whale", [B]),
        ("release_name:annual", []),
        ("whale", [B]),
        ("narwhal", [C]),
        ("独角", [C]),
        ('"reports x"', []),
    ],
)
def test_filters_and_fields(filtered, query, urls):
    assert sorted(names(filtered.search(query))) == sorted(urls)
