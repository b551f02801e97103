import json
from datetime import UTC, date, datetime

import pytest

from jujiao.core.errors import InputError
from jujiao.core.settings import Wrapper
from jujiao.extract.records import check_wrappers
from tests.support.documents import read_page

TEXT = "<p>会议决定于2023年1月9日起实施新的管理办法，各单位应当认真组织学习并遵照执行。</p>"
FETCHED = datetime(2025, 1, 1, tzinfo=UTC).timestamp()


def linked_data(thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


def record(page):
    return [(field.name, field.value) for field in page.fields]


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ("<title>防汛通知_某市政府网</title><h1>防汛通知</h1>", "防汛通知"),
        ("<title>Acme - About</title><h1>Acme</h1><h2>About</h2>", "About"),
        ("<title>About - Acme Tools</title><h1>Acme Tools</h1><h2>About</h2>", "About"),
        ("<title>FAQ - Acme Tools</title><h1>Acme Tools</h1>", "FAQ - Acme Tools"),
        ("<title>Acme - FAQ</title><h1 class=logo>Acme</h1>", "Acme - FAQ"),
        ("<title>Acme - FAQ</title><header><h1>Acme</h1><nav>Menu</nav></header>", "Acme - FAQ"),
        ('<title>Acme | FAQ</title><meta property="og:site_name" content="Acme">', "FAQ"),
        ("<title>Rock - paper - scissors</title>", "Rock - paper - scissors"),
        ("<svg><title>Icon</title></svg><h1>Only a heading</h1>", "Only a heading"),
    ],
)
def test_the_title_loses_the_sites_name_only_where_that_can_be_told(html, title):
    assert read_page(html + TEXT).title == title


@pytest.mark.parametrize(
    ("html", "published"),
    [
        ("<script>t='2099-01-01'</script><div>2024年3月5日 来源：本站</div>", date(2024, 3, 5)),
        ("<div>发布时间：2024-03-05 10:00</div>", date(2024, 3, 5)),
        ("<p>By Ann Lee, March 5th, 2024</p>", date(2024, 3, 5)),
        ("<p>Published on 5 March 2024.</p>", date(2024, 3, 5)),
        ('<meta name="PubDate" content="2024/3/5">', date(2024, 3, 5)),
        ('<time datetime="2024-03-05T08:00Z">Tuesday</time>', date(2024, 3, 5)),
        (linked_data({"datePublished": "2024-03-05T23:00:00-08:00"}), date(2024, 3, 5)),
        (linked_data({"datePublished": "2099-01-01"}) + "<p>2024年3月5日</p>", date(2024, 3, 5)),
        ("<p>25/03/2024</p>", date(2024, 3, 25)),
        ("<p>03-25-2024, 09:14 PM</p>", date(2024, 3, 25)),
        ("<p>03/05/2024</p><p>2024-13-45</p>", None),
        ("", None),
    ],
)
def test_the_publication_date(html, published):
    page = read_page(f"<title>通知</title><h1>通知</h1>{html}{TEXT}", time=FETCHED)
    assert page.published == published


@pytest.mark.parametrize(
    ("html", "author"),
    [
        ("<div>作者：王小明 来源：本站</div>", "王小明"),
        ("<div>作者： 来源：本站</div>", ""),
        ("<p>By Ann Lee, March 5, 2024</p>", "Ann Lee"),
        ("<p>By Monday the water had gone.</p>", ""),
        ('<meta name="author" content="Ann Lee">', "Ann Lee"),
        (linked_data({"author": [{"name": "Ann Lee"}, "Bo Wu"]}), "Ann Lee; Bo Wu"),
    ],
)
def test_the_author(html, author):
    assert read_page(html + TEXT).author == author


@pytest.mark.parametrize(
    ("html", "language"),
    [
        (f'<html lang="en">{TEXT}', "zh"),
        ("<p>使用 apt-get install 安裝軟體。", "zh"),
        ("<p>東京の天気は明日から崩れる見込みです。", "ja"),
        ("<p>The river rose through the night and covered the fields.", "en"),
        ("<p>Der Fluss stieg in der Nacht und bedeckte die Felder.", "de"),
        ('<html lang="fr-CA"><p>42', "fr"),
        ("<p>42", ""),
    ],
)
def test_the_language(html, language):
    assert read_page(html).language == language


def test_the_canonical_url_is_resolved():
    assert read_page('<link rel="canonical" href="../a">').canonical == "http://site.test/a"


def test_fields_come_from_citation_tags_then_linked_data_then_open_graph():
    product = {"@type": "Product", "name": "Pump", "brand": {"@id": "#b"}, "offers": {"price": 9}}
    page = read_page(
        '<meta name="citation_author" content="Lee"><meta name="citation_author" content="Wu">'
        '<meta property="og:type" content="website"><meta property="og:site_name" content="Acme">'
        '<meta property="og:image" content="a.png"><script type="application/ld+json">{</script>'
        + linked_data({"@graph": [{"@type": "Organization", "@id": "#b", "name": "B"}, product]})
    )
    assert record(page) == [
        ("author", "Lee"),
        ("author", "Wu"),
        ("type", "Product"),
        ("name", "Pump"),
        ("brand", "B"),
        ("price", "9"),
        ("site_name", "Acme"),
    ]


def test_wrappers_read_the_pages_that_they_match():
    fields = {"Unit Price": ".price", "标签": "li", "photo": "img::attr(src)", "none": "table"}
    wrappers = [Wrapper(url="/dir/", fields=fields), Wrapper(url="/shop/", fields={"x": "li"})]
    check_wrappers(wrappers)
    html = '<b class="price"><i>¥</i>9</b><li>泵<li>水<img src="a.png">'
    assert record(read_page(html, wrappers=wrappers)) == [
        ("unit_price", "¥9"),
        ("标签", "泵"),
        ("标签", "水"),
        ("photo", "a.png"),
    ]


@pytest.mark.parametrize("fields", [{"price": "div[["}, {"price": ""}, {"$": "p"}])
def test_a_bad_wrapper_is_refused_by_name(fields):
    with pytest.raises(InputError, match="/shop/"):
        check_wrappers([Wrapper(url="/shop/", fields=fields)])
