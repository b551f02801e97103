"""Titles, dates and records of notices, on portals that declare none of them."""

from datetime import UTC, date, datetime

import pytest

from jujiao.core.settings import Wrapper
from tests.support.documents import read_page

HEADLINE = "全市新型储能示范项目建设取得新进展"
SENTENCE = "各有关单位应当认真组织申报，并按要求报送材料，逾期不予受理。"
TEXT = f"<p>{SENTENCE}</p>"
MENU = '<div><a href="/n/">通知公告</a> <a href="/z/">政府信息公开目录与指南</a></div>'
DAY = date(2024, 3, 5)


def fields(html):
    return [(field.name, field.value) for field in read_page(html).fields]


@pytest.mark.parametrize(
    "title",
    ["通知公告", "某某市发展和改革委员会", "通知公告_某某市人民政府", "政府信息公开目录与指南", ""],
)
@pytest.mark.parametrize(
    "body",
    [
        "<div>{0}</div><div>发布时间：2024-03-05 来源：本站</div>{1}",
        "<table><tr><td><b>{0}</b><tr><td>2024-03-05 10:00<tr><td>{1}</table>",
        '<h2>通知公告</h2><div class="tit">{0}</div><p>来源：本站<p>字号：大 小{1}',
        '<div class="article-title">{0}</div><div>{1}</div>',
    ],
    ids=range(4),
)
def test_the_headline_is_the_title_where_only_the_section_or_site_is_declared(title, body):
    page = read_page(f"<title>{title}</title>{MENU}{body.format(HEADLINE, TEXT)}")
    assert page.title == HEADLINE
    assert SENTENCE in page.text and HEADLINE not in page.text


@pytest.mark.parametrize("title", ["News", "Harbour Town Council", "News | Harbour Town Council"])
@pytest.mark.parametrize("banner", ["", "<h1>Harbour Town Council</h1>"])
def test_an_english_headline_in_a_plain_box(title, banner):
    headline = "New moorings to open in the spring"
    page = read_page(
        f"<title>{title}</title>{banner}<div>{headline}</div><div>Posted on 5 March 2024</div>"
        "<p>Forty berths will be ready by Easter, the harbour master has said.</p>"
    )
    assert (page.title, page.published) == (headline, DAY)


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("停水通知", "<h1>停水通知</h1><div>涉及人民路以东的全部小区</div><div>2024-03-05</div>"),
        ("停水通知", "<div>停水通知</div><div>2024-03-05</div><div>涉及人民路以东的小区</div>"),
        ("联系我们", "<div>办公地址与乘车路线</div>"),
        (HEADLINE, f"<div>{HEADLINE}</div><div>——来自一线的调查报告</div><div>2024-03-05</div>"),
    ],
)
def test_a_pages_own_title_is_not_given_up_for_a_subtitle(title, body):
    assert read_page(f"<title>{title}</title>{MENU}{body}{TEXT}").title == title


@pytest.mark.parametrize("title", ["某某市人民政府", "通知公告_某某市人民政府"])
def test_the_sites_name_under_a_notice_is_its_signature(title):
    body = f"<div>{HEADLINE}</div><div>2024-03-05</div>{TEXT}<p>某某市人民政府<p>2024年3月4日"
    page = read_page(f"<title>{title}</title>{body}")
    assert (page.title, page.published) == (HEADLINE, DAY)
    assert page.text == f"{SENTENCE}\n某某市人民政府\n2024年3月4日"


def test_a_wrappers_title_and_date_win():
    wrappers = [Wrapper(url=".", fields={"Title": ".a", "published": ".b"})]
    head = '<title>Other</title><meta name="PubDate" content="2020-01-01"><h1>Other</h1>'
    html = f'{head}<p class="a">申报</p>{TEXT}<p class="b">印发于2024年3月5日。</p>'
    page = read_page(html, wrappers=wrappers)
    assert (page.title, page.published) == ("申报", DAY)
    page = read_page(head + TEXT, wrappers=wrappers)
    assert (page.title, page.published) == ("Other", date(2020, 1, 1))


@pytest.mark.parametrize(
    ("path", "published"),
    [
        ("/2024/03/05/flood/", DAY),
        ("/tzgg/202403/t20240305_1234567.html", DAY),
        ("/art/2024/3/5/art_1229_59.html", DAY),
        ("/n1/2024/0305/c1001-40.html", DAY),
        ("/2024-03/05/content_69.htm", DAY),
        ("/news/2024-03-05-flood", DAY),
        ("/info/2011/12/1203.htm", None),
        ("/info/2012/1203.htm", None),
        ("/item/120240305", None),
        ("/2024/13/45/", None),
        ("/2099/03/05/", None),
        ("/calendar?day=2024-03-05", None),
    ],
)
def test_a_date_only_in_the_url(path, published):
    fetched = datetime(2025, 1, 1, tzinfo=UTC).timestamp()
    assert read_page(TEXT, url=f"http://site.test{path}", time=fetched).published == published


@pytest.mark.parametrize(
    "script",
    [
        'var ct = "1709569800";',  # 00:30 in China, and the day before in UTC
        "var oriCreateTime = '1709600000';",
        "var createTime = '2024-03-05 09:00';",
        'var create_time = "1709600000" * 1;',
    ],
)
def test_the_date_in_a_wechat_articles_script(script):
    html = f'<h1>标题</h1><em id="publish_time"></em>{TEXT}<script>{script}</script>'
    assert read_page(html).published == DAY


@pytest.mark.parametrize(
    "line",
    [
        "投标截止时间：2027年3月1日",
        "开标时间：2027-03-01 09:30",
        "报名日期：2027年3月1日至3月5日",
        "请于2027年3月1日前报送",
        "Bids must be received by 2027-03-01 09:30:00",
        "Closing date: 1 March 2027",
        "Public hearing: March 1, 2027",
        "The pool reopens on 1 March 2027",
    ],
)
@pytest.mark.parametrize("body", ["{0}{1}", "{1}{0}", "{0}<div>{1}</div>", "{0}"])
def test_a_deadline_is_text_and_not_the_pages_date(line, body):
    page = read_page(f"<title>招标</title><h1>招标</h1>{body.format(f'<p>{line}</p>', TEXT * 9)}")
    assert line in page.text
    assert page.published is None


@pytest.mark.parametrize(
    "html",
    [
        f"<p>某政发〔2024〕5号</p>{TEXT}<p>某某市人民政府</p><p>2024年3月5日</p>",
        f"<p>某政发[2024] 5号</p>{TEXT}<p>某某市人民政府 二〇二四年三月五日</p>",
        "<table><tr><td>发文机关：<td>某某市人民政府"
        "<tr><td>文　　号<td>某政发【2024】5号</table>" + TEXT,
        "<p>发文字号：某政发（２０２４）５号 "
        f"发布机构：某某市人民政府 成文日期：2024-03-05</p>{TEXT}",
        f"<h1>某某市人民政府关于印发防汛预案的通知（某政发〔2024〕5号）</h1>{TEXT}",
    ],
    ids=range(5),
)
def test_a_notices_number_and_issuer_are_fields(html):
    assert fields(html) == [("document_number", "某政发〔2024〕5号"), ("issuer", "某某市人民政府")]


def test_all_who_sign_are_issuers_and_a_cited_number_is_not_the_notices():
    cited = "<p>根据国办发〔2023〕12号文件精神，现将有关事项通知如下。</p>"
    signed = "<p>某市财政局 某市教育局</p><p>某市民政局</p><p>2024年3月5日</p>"
    names = ["某市财政局", "某市教育局", "某市民政局"]
    assert fields(cited + signed) == [("issuer", name) for name in names]
