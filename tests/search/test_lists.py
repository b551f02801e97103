"""Where lists stand among the hits."""

from datetime import date

import pytest

from jujiao.core.pages import Reference
from tests.support.searching import doc, names, searcher_of, url_of

FILLER = "各单位要认真组织落实。" * 40
HEADLINES = "\n".join(f"关于储能项目的通知公告第{number}号" for number in range(20))
DAY = date(2026, 12, 1)


@pytest.fixture
def searcher(tmp_path):
    section = {"title": "通知公告_江北市能源局", "kind": "list", "importance": 1.0}
    pages = [
        doc("list", HEADLINES, anchors="通知公告", first_seen=2e9, **section),
        doc("about", "储能项目。" + FILLER, title="关于储能项目的通知公告", published=DAY),
        doc("passing", FILLER + "江北市储能", title="年度工作要点", first_seen=1e9),
        *(doc(f"other{number}", FILLER) for number in range(9)),
    ]
    return searcher_of(tmp_path, pages)


def test_a_list_ranks_below_its_articles(searcher):
    results = searcher.search("储能", explain=True)
    assert names(results) == ["about", "passing", "list"]
    assert [hit.kind for hit in results.hits] == ["article", "article", "list"]
    assert all(sum(hit.explanation.values()) == pytest.approx(hit.score) for hit in results.hits)


@pytest.mark.parametrize("query", ["通知公告", "江北市能源局 通知公告", "通知公告 江北市能源局"])
def test_a_list_is_first_when_the_query_names_it(searcher, query):
    assert names(searcher.search(query))[0] == "list"


def test_a_list_is_last_by_date_and_under_a_filter_alone(searcher):
    assert names(searcher.search("储能", sort="date"))[-1] == "list"
    assert names(searcher.search("site:pages.test", limit=20))[-1] == "list"


def test_a_hit_names_its_notice_and_its_attachments(tmp_path):
    notice, file = Reference(url_of("notice"), "通知"), Reference(url_of("file"), "名单")
    pages = [doc("notice", "储能", attachments=(file,)), doc("file", "光伏", notice=notice)]
    searcher = searcher_of(tmp_path, pages)
    assert searcher.search("储能").hits[0].attachments == (file,)
    assert searcher.search("光伏").hits[0].notice == notice
