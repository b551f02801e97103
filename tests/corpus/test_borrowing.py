"""Which title, date and notice a page takes from those that link to it."""

from collections import defaultdict
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jujiao.core.pages import Mention, Page, Referral, Referrer
from jujiao.corpus.borrowing import borrow
from jujiao.corpus.site_titles import SHARED_BY, title_key, uses

URL, DAY = "http://www.a.gov.cn/x", date(2026, 3, 1)


def referral(name, kind="article", day=None, url="http://a.gov.cn/n", in_content=True, on=DAY):
    source = Referrer(1, url, kind, "通知", on if kind == "article" else None)
    return Referral(source, Mention(0, name, day, in_content), 0)


def titles_among(titles, is_heading=False):
    rests = defaultdict(set)
    for number, title in enumerate(titles):
        for key, rest in uses("a.gov.cn", title, number).items():
            rests[key].add(rest)
    shared = {key for key, own in rests.items() if len(own) >= SHARED_BY}
    pages = (Page(URL, title, headline=title * is_heading) for title in titles)
    return [borrow(page, [], shared).title for page in pages]


@pytest.mark.parametrize("form", ["{} - Acme", "{} | News | Acme", "{}_要闻_某局", "某局-{}"])
def test_an_end_that_the_site_shares_is_dropped(form):
    own = ["Dam opens - at last", "Rates rise", "关于停水的通知"]
    assert titles_among([form.format(title) for title in own]) == own


@pytest.mark.parametrize(
    ("titles", "is_heading"),
    [
        (["Minutes - May 2026", "Agenda - May 2026", "Papers - May 2026"], False),
        (["Otters - Part 2", "Herons - Part 2", "Voles - Part 2"], False),
        (["Otters - a guide", "Herons - a guide", "Voles - a guide"], True),
        (["Otters - Acme", "Herons - Acme", "Herons - Acme"], False),
    ],
)
def test_an_end_that_says_something_stays(titles, is_heading):
    assert titles_among(titles, is_heading) == titles


@pytest.mark.parametrize(
    ("headline", "name", "day", "title"),
    [
        ("关于调整电价的通知", "", None, "关于调整电价的通知"),
        ("关于调整电价的通知", "关于调整…", DAY, "关于调整电价的通知"),
        ("", "关于调整电价的通知", None, "关于调整电价的通知"),
        ("", "市政府常务会…", DAY, "市政府常务会议召开"),
        ("", "查看详情", DAY, "招标公告"),
        ("招标公告", "西区泵站工程招标公告", DAY, "西区泵站工程招标公告"),
        ("招标公告", "投标人须知索引", None, "招标公告"),
    ],
)
def test_a_shared_title_gives_way_to_the_headline(headline, name, day, title):
    page = Page(URL, "招标公告", "市政府常务会议召开\n正文。", headline=headline)
    items = [referral(name, "list", day)]
    assert borrow(page, items, {title_key("a.gov.cn", page.title)}).title == title
    assert borrow(page, items, ()).title == "招标公告"


def test_a_pages_own_date_is_kept_and_a_list_gets_none():
    items = [referral("某通知", "list", DAY), referral("某通知", "list", date(2026, 5, 5))]
    assert borrow(Page(URL, "a"), items, ()).published == DAY
    assert borrow(Page(URL, "a", published=date.min), items, ()).published == date.min
    assert borrow(Page(URL, "a", kind="list"), items, ()).published is None


@pytest.mark.parametrize(
    ("own", "name", "title"),
    [
        ("", "项目名单", "项目名单"),
        ("P020261229005.xlsx", "附件1：项目名单.xlsx", "项目名单"),
        ("annex_final.xlsx", "项目名单", "项目名单"),
        ("江北市人民政府文件", "项目名单", "项目名单"),
        ("汇总", "项目名单", "项目名单"),
        ("储能项目名单（第一批）", "项目名单", "储能项目名单（第一批）"),
        ("附件1", "点击下载", "通知 (附件1)"),
        ("Page 1 of 2", "", "通知"),
    ],
)
def test_a_file_takes_its_anchor_if_its_own_title_says_little(own, name, title):
    file = Page(URL, own, "汇总\n单位\t金额", filetype="xlsx")
    assert borrow(file, [referral(name)], ())[:2] == (title, DAY)


@pytest.mark.parametrize(
    "referrals",
    [
        [referral("a study", url="http://b.gov.cn/n")],
        [referral("年度报告", "list")],
        [referral("办事指南", url=f"{URL}{n}", in_content=False) for n in range(4)],
    ],
    ids=["cited", "listed", "in the footer"],
)
def test_not_every_link_makes_a_notice(referrals):
    assert borrow(Page(URL, "Own title", filetype="pdf"), referrals, ()) == ("Own title", None, [])


@given(
    st.permutations(
        [referral(f"名单{n}号", url=f"{URL}{n}", on=date(2026, n, 1)) for n in (1, 2, 3)]
    )
)
def test_a_file_belongs_to_its_earliest_notice(referrals):
    title, published, notices = borrow(Page(URL, filetype="pdf"), referrals, ())
    assert (title, published, len(notices)) == ("名单1号", date(2026, 1, 1), 3)
