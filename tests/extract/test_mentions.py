"""What lists say of their articles, and notices of their files."""

from datetime import UTC, date, datetime

import pytest

from jujiao.text.file_titles import file_title
from tests.support.documents import read_page
from tests.support.notices import framed, notice_page

ZH = "关于公布第{n}批储能示范项目名单的通知"
EN = "Regulator opens round {n} of its grid storage consultation"
LINK = '<a href="/a{n}.html">{h}</a>'
SUMMARY = "The review began on 2 January 2020 and will take some months, the minister said."
ROWS = {
    "date after": f"<li>{LINK}<span>2026-03-1{{n}}</span></li>",
    "date before": f"<li><span>[2026-03-1{{n}}]</span>{LINK}</li>",
    "date inside": '<li><a href="/a{n}.html"><span>{h}</span><i>2026.03.1{n}</i></a></li>',
    "breaks": f"{LINK} (2026/3/1{{n}})<br>",
    "table": f"<table><tr><td>{{n}}</td><td>{LINK}</td><td>2026年3月1{{n}}日</td></tr></table>",
    "deadline": f"<li>{LINK}<p>截止日期：2026-04-30</p><p>发布日期：2026-03-1{{n}}</p></li>",
    "section": f'<li><a href="/s/">[政策文件解读]</a>{LINK}<span>2026-03-1{{n}}</span></li>',
    "terms": f"<dt>March 1{{n}}, 2026</dt><dd>{LINK}</dd>",
    "leaf": f"<li><div><b>1{{n}}</b><p>2026-03</p></div><div>{LINK}</div></li>",
    "english leaf": f"<li><div><p>1{{n}}</p><p>Mar</p><p>2026</p></div><div>{LINK}</div></li>",
    "cut short": '<li><a href="/a{n}.html" title="{h}">{h:.12}...</a> 2026-03-1{n}</li>',
    "card": f'<div class="c"><h3>{LINK}</h3><p>{SUMMARY}</p><time>1{{n}} March 2026</time></div>',
    "linked card": '<a href="/a{n}.html"><div class="c"><p>Mar 1{n}, 2026</p><h3>{h}</h3>'
    f"<p>{SUMMARY}</p></div></a>",
}


def mentions(html):
    now = datetime(2026, 12, 1, tzinfo=UTC).timestamp()
    return [(mention.name, mention.day) for mention in read_page(html, time=now).mentions]


@pytest.mark.parametrize("headline", [ZH, EN], ids=["zh", "en"])
@pytest.mark.parametrize("row", ROWS.values(), ids=ROWS)
def test_each_headline_has_the_date_of_its_own_row(row, headline):
    rows = "".join(row.format(n=n, h=headline.format(n=n)) for n in range(8))
    dated = [mention for mention in mentions(framed("News", f"<div>{rows}</div>")) if mention[1]]
    assert dated == [(headline.format(n=n), date(2026, 3, 10 + n)) for n in range(8)]


@pytest.mark.parametrize("beside", ["", "03-15", "2027-06-01", "截止日期：2026-03-15"])
def test_a_row_without_a_past_date_of_its_own_has_none(beside):
    rows = [f"<p>{LINK} 2026-01-0{{n}}</p>".format(n=n, h=ZH.format(n=n)) for n in range(1, 6)]
    odd = f'<p><a href="/odd.html">{ZH.format(n=99)}</a> {beside}</p>'
    assert (ZH.format(n=99), None) in mentions(framed("News", odd + "".join(rows)))


def test_the_last_page_of_a_list_dates_its_one_headline():
    row = ROWS["date after"].format(n=1, h=ZH.format(n=1))
    assert mentions(framed("通知公告", f"<ul>{row}</ul>")) == [(ZH.format(n=1), date(2026, 3, 11))]


@pytest.mark.parametrize(
    ("row", "count", "pager"),
    [
        (ROWS["date after"], 1, '<a href="index_1.html">上一页</a> <a href="index.html">1</a> 2'),
        ("""<li onclick="window.open('/a{n}.html')"><p>{h}</p><p>2026-03-1{n}</p></li>""", 4, ""),
        (
            '<script>add({{"title": "{h}", "url": "/a{n}.html", "at": "2026-03-1{n}"}})</script>',
            4,
            "",
        ),
    ],
    ids=["last page", "handlers", "data"],
)
def test_a_page_of_nothing_but_dated_headlines_is_a_list(row, count, pager):
    rows = "".join(row.format(n=n, h=ZH.format(n=n)) for n in range(count))
    page = read_page(framed("通知公告", f"<ul>{rows}</ul><div>{pager}</div>"))
    assert (page.kind, page.published, len(page.mentions)) == ("list", None, count)


def test_a_short_notice_above_dated_headlines_is_none():
    rows = "".join(ROWS["date after"].format(n=n, h=ZH.format(n=n)) for n in range(3))
    text = "因管道检修，明日八时至十八时西区暂停供水，请各用户提前做好储水准备，不便之处敬请谅解。"
    assert read_page(framed("停水", f"<h1>停水</h1><p>{text}</p><ul>{rows}</ul>")).kind == "article"


def test_a_file_in_an_unmarked_footer_is_outside_the_notice():
    page = notice_page(ZH.format(n=1), files=[("/a.pdf", "名单")])
    page = page.replace("</body>", '<div class="x"><a href="/b.pdf">年度报表</a></div></body>')
    assert [mention.in_content for mention in read_page(page).mentions] == [True, False]


@pytest.mark.parametrize(
    "markup",
    [
        '<p>附件：<a href="/f/1.xlsx">1.示范项目名单.xlsx</a></p>',
        '<p>附件1：示范项目名单 <a href="/down.jsp?id=1">下载</a></p>',
        '<table><tr><td>示范项目名单</td><td><a href="/f/1.pdf">PDF</a></td></tr></table>',
        '<p><a href="/f/1.doc" title="示范项目名单.doc">附件1</a></p>',
        '<p><a href="/f/77">示范项目名单</a></p>',
    ],
)
def test_a_file_is_named_by_its_link_or_by_what_stands_beside_it(markup):
    page = notice_page(ZH.format(n=1)).replace("</p></div>", f"</p>{markup}</div>")
    assert [file_title(name) for name, _ in mentions(page)] == ["示范项目名单"]
