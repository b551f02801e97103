import ada_url
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jujiao.core import limits
from jujiao.core.causes import Cause
from jujiao.core.urls import id_of, is_web
from jujiao.extract.links import Resolver
from tests.support.documents import read_page

PROSE = "<p>" + "The river rose through the night and covered the lower fields. " * 8 + "</p>"


def targets(html, **options):
    links = read_page(html, **options).links
    return [link.url.removeprefix("http://site.test") for link in links]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<a href="b">1</a><a href="http://[bad">2</a><a href="/a">3</a>', ["/dir/b", "/a"]),
        ('<base href="/other/"><a href="c">c</a>', ["/other/c"]),
        ('<base href="http://[bad"><a href="c">c</a>', ["/dir/c"]),
        ('<a href="s?wd=%D6%D0%CE%C4">x</a>', ["/dir/s?wd=%D6%D0%CE%C4"]),
        ('<a href="/%252F">x</a><a href="?a">y</a>', ["/%252F", "/dir/page.html?a"]),
        ('<a href="a#1">1</a><a href="a#2">2</a><a href="a?utm_source=x">3</a>', ["/dir/a"]),
        ('<a href="#top">1</a><a href="page.html#x">2</a><a href="">3</a>', []),
        ('<a href="mailto:a@b.test">1</a><a href="javascript:void(0)">2</a>', []),
        ('<a href=" a\n.html ">x</a>', ["/dir/a.html"]),
        ('<map><area href="north.html" alt="North"></map>', ["/dir/north.html"]),
        ('<frameset><frame src="l"><frame src="r"></frameset>', ["/dir/l", "/dir/r"]),
        ('<iframe src="in.html"></iframe><iframe></iframe>', ["/dir/in.html"]),
        ("""<div onclick="location.href='x.html'">go</div>""", ["/dir/x.html"]),
        ("""<button onclick="window.location='/next'">go</button>""", ["/next"]),
        ("""<a href="javascript:window.open('x.html')">go</a>""", ["/dir/x.html"]),
        ("""<a href="javascript:show('x.html#a')">go</a>""", ["/dir/x.html"]),
        (r'<script>var next = "\/news\/2.html";</script>', ["/news/2.html"]),
        ('<script>location.href = "/item/" + id; u = root + "/a.html"</script>', []),
        ('<script>$.get("part.html"); a = "/ajax.php"; b = "text/html"</script>', []),
        ('<link rel="next" href="2"><link rel="next nofollow" href="3">', ["/dir/2"]),
        ('<embed src="a.pdf"><object data="b.ofd"></object>', ["/dir/a.pdf", "/dir/b.ofd"]),
        ('<object><param name="src" value="a.doc"><param value="no"></object>', ["/dir/a.doc"]),
        ('<iframe src="/v/v.html?file=..%2Fa.pdf">', ["/v/v.html?file=..%2Fa.pdf", "/a.pdf"]),
        ('<a href="/viewer?file=/a.pdf">x</a>', ["/viewer?file=/a.pdf", "/a.pdf"]),
        ('<a href="/get?name=a.pdf">x</a>', ["/get?name=a.pdf"]),
        ('<div data-file="/a.pdf"></div><div data-file="/photo"></div>', ["/a.pdf"]),
        ('<script>viewer.load("/a.xlsx")</script>', ["/a.xlsx"]),
        ('<p data-href="#tab">1</p><p data-url="/ajax/like">2</p><p data-link="true">3</p>', []),
        ("""<script>s = '<a href="' + u + '">x</a><a href="/n/{{id}}">y</a>'</script>""", []),
        ('<script>$.ajax({url: "/list"}); a = {title: "x", imgUrl: "/i/1"}</script>', []),
        ('<a rel="ugc NoFollow" href="a">1</a><a href="b">2</a>', ["/dir/b"]),
        ('<nav hidden><a href="a">1</a></nav>', ["/dir/a"]),
        ('<p>Text <noscript><a href="a">1</a></noscript>', ["/dir/a"]),
        ('<button><a href="a">1</a></button><svg><a href="b">2</a></svg>', ["/dir/a", "/dir/b"]),
        ('<pre><a href="a.txt">a.txt</a> 2 KB</pre>', ["/dir/a.txt"]),
    ],
)
def test_links_are_found_as_a_browser_would_request_them(html, expected):
    assert targets(html) == expected


@pytest.mark.parametrize(
    "html",
    [
        '<li data-href="/n/1?a&amp;b"><span>2024-05-06</span><b>关于储能的通知</b></li>',
        """<table><tr onclick="location.href='/n/1?a&b'"><td>1<td>关于储能的通知</table>""",
        '<script type="text/xml"><records><record><![CDATA[<li><a href="/n/1?a&b" '
        'title="关于储能的通知">关于…</a><span>2024-05-06</span></li>]]></record></script>',
        '<script type="text/xml"><item><url>/n/1?a&amp;b</url><title><![CDATA[关于储能的通知]]>'
        "</title></item></script>",
        '<script type="text/xml"><item title="关于储能的通知" url="/n/1?a&amp;b"/></script>',
        '<script type="application/json">[{"title": "另一条"}, {"linkUrl": "\\/n\\/1?a\\u0026b", '
        '"siteName": "某市", "title": "\\u5173于储能的通知"}]</script>',
        "<script>var list = [{docTitle: '关于储能的通知', url: '/n/1?a&b'}]</script>",
        r"""<script>document.write("<a href=\"/n/1?a&b\">关于储能的通知<\/a>")</script>""",
    ],
)
def test_a_link_in_attributes_or_data_has_its_headline(html):
    (link,) = read_page(html).links
    assert (link.url, link.anchor) == ("http://site.test/n/1?a&b", "关于储能的通知")
    assert link.in_content


def test_the_query_is_in_the_pages_encoding_and_the_path_in_utf8():
    html = '<meta charset="gbk"><a href="洪/a.asp?k=洪">x</a>'.encode("gbk")
    assert targets(html) == ["/dir/%E6%B4%AA/a.asp?k=%BA%E9"]


def test_pages_of_one_folder_do_not_share_what_depends_on_their_own_name():
    for name in ("a", "b"):
        assert targets('<a href="?p=2">x</a>', url=f"http://site.test/{name}") == [f"/{name}?p=2"]


def test_a_link_takes_its_most_telling_anchor_and_the_text_around_it():
    menu, link = read_page(
        '<nav><a href="/">Home</a><a href="flood">More of the latest news</a></nav><div>'
        f'{PROSE}<p>Read about <a href="flood">the great flood</a> of that year.</p></div>'
    ).links
    assert (menu.anchor, menu.in_content) == ("Home", False)
    assert (link.id, link.anchor, link.in_content) == (id_of(link.url), "the great flood", True)
    assert link.context.endswith("lower fields. Read about the great flood of that year.")
    assert len(link.context) < 120


def test_an_image_lends_its_alt_text():
    assert read_page('<a href="a"><!-- logo --><img alt="长江"></a>').links[0].anchor == "长江"


def test_links_stop_at_the_limit():
    html = "".join(f'<a href="{n}">{n}</a> ' for n in range(limits.LINKS_PER_PAGE + 5))
    assert len(targets(html)) == limits.LINKS_PER_PAGE


@pytest.mark.parametrize(
    "html",
    [
        '<meta content="0; URL=new.html" http-equiv="Refresh">',
        """<meta http-equiv=refresh content="3;url='new.html'"><p>This page has moved.""",
        '<noscript><meta http-equiv="refresh" content="0;url=new.html"></noscript>',
    ],
)
def test_a_page_that_only_forwards_is_withheld_and_followed(html):
    assert (read_page(html).withheld, targets(html)) == (Cause.FORWARDS, ["/dir/new.html"])


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ('<noscript><meta http-equiv="refresh" content="0;url=plain"></noscript>', []),
        ('<meta http-equiv="refresh" content="5;url=next">', ["/dir/next"]),
        ('<meta http-equiv="refresh" content="300">', []),
    ],
)
def test_a_full_page_with_a_refresh_stays_searchable(head, expected):
    assert (read_page(head + PROSE).withheld, targets(head + PROSE)) == (None, expected)


@given(
    st.sampled_from(["", "/", "//", "http://", "https://a.test", "http://a.test/", "http://a."]),
    st.lists(st.sampled_from([*"/.?#%:@-_\\ \ta1A'~中", "..", "%2e", "%2F", "xn--", "0x", ":80"])),
)
def test_short_cuts_lead_where_the_url_standard_does(start, pieces):
    href, base = start + "".join(pieces), "https://site.test/dir/page?q=1"
    try:
        url = ada_url.URL(href, base)
    except ValueError:
        assert Resolver(base).url(href) == ""
        return
    if is_web(url.href):
        url.username = url.password = url.hash = ""
    assert Resolver(base).url(href) == (url.href if is_web(url.href) else "")
