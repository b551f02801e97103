import pytest

from jujiao.core import limits
from tests.support.documents import read_page
from tests.support.pagers import WRITER, list_page
from tests.support.sites import html, prose

FOLDER = "http://site.test/news/"
NEXT = '<a href="javascript:go(2)">下一页</a>'


def read(pager, name="index.html", head=""):
    return read_page(list_page(0, pager, head), url=FOLDER + name)


def turns(page):
    return [link.url.removeprefix(FOLDER) for link in page.links if link.pager]


def script(code):
    return f"<script>{code}</script>"


@pytest.mark.parametrize(
    ("name", "href", "label"),
    [
        ("index.html", "index_1.html", "下一页"),
        ("", "page/2/", "Older posts"),
        ("list.jsp?c=7&p=2", "list.jsp?c=7&p=3", "3"),
        ("notices.htm", "notices/12.htm", "下页"),
        ("?after=a", "?after=b", "Next »"),
    ],
)
def test_an_ordinary_pager_is_marked(name, href, label):
    page = read(f'<a href="/">首页</a><a href="{href}">{label}</a>', name)
    assert (turns(page), page.stuck_pager) == ([href], None)


def test_among_numbers_the_next_page_may_have_any_address():
    assert turns(read('<a href="cde.html">3</a> <a href="fba.html">Next</a>')) == ["fba.html"]


def test_the_next_page_may_be_named_only_in_the_head():
    assert turns(read("", "", head='<link rel="next" href="?page=2">')) == ["?page=2"]


def test_the_next_article_or_month_is_no_page_of_a_list():
    article = read_page(html("One", prose(1), [("2.html", "Next")]), url=FOLDER + "1.html")
    calendar = read('<a href="?month=6">»</a>', "?month=5")
    assert turns(article) == turns(calendar) == []


@pytest.mark.parametrize(
    ("pager", "expected"),
    [
        (script(WRITER) + script('createPageHTML(5, 0, "index", "html")'), "index_1.html"),
        (
            script('var n = 0; document.write("<a href=p_" + (n + 2) + ".htm>下一页</a>")'),
            "p_2.htm",
        ),
        (script("function go(n) { location.href = 'list_' + n + '.html' }") + NEXT, "list_2.html"),
        (script("function go(n) { location.search = 'p=' + n }") + NEXT, "index.html?p=2"),
        (
            script(
                "const go = n => { const u = new URL(location.href); u.searchParams.set('p', n); "
                "window.location = u }"
            )
            + NEXT,
            "index.html?p=2",
        ),
        (
            script("function to(a) { window.location = '?p=' + a.dataset.n }")
            + '<span data-n="2" onclick="to(this); return false">Next page</span>',
            "index.html?p=2",
        ),
        (
            '<form name="f" action="l"><input name="c" value="7"><input name="p"></form>'
            + script("function go(n) { document.f.p.value = n; document.forms[0].submit() }")
            + NEXT,
            "l?c=7&p=2",
        ),
        (
            script("""$(function () { $("#pages").html('<a href="?p=' + 2 + '">下一页</a>') })"""),
            "index.html?p=2",
        ),
        (
            script(
                "function nav(n, at) { const a = document.createElement('a'); "
                "a.href = `i_${at + 1}.html`; a.textContent = at + 1; pages.appendChild(a) }"
            )
            + script("nav(5, 1)"),
            "i_2.html",
        ),
        (
            script(
                """function bar(n) { pages.innerHTML = '<a href="#" onclick="go(2)">下一页</a>' }"""
                "function go(n) { location.assign(n + '.html') } window.onload = () => bar(3)"
            ),
            "2.html",
        ),
    ],
)
def test_a_pager_that_needs_its_script_is_read(pager, expected):
    page = read(script("missing.call()") + pager)
    assert (turns(page), page.stuck_pager) == ([expected], None)


@pytest.mark.parametrize(
    ("name", "pager", "guess"),
    [
        ("", script('makeBar(5, 0, "index", "shtml")'), "index_1.shtml"),
        ("index_1.html", script('makeBar(5, 1, "index", "html")'), "index_2.html"),
        ("list.jsp?c=7", NEXT, "list.jsp?c=7&page=2"),
        ("list?pageNo=4", NEXT, "list?pageNo=5"),
        ("", script('$("#pages").pagination({total: 50, size: 10})'), "?page=2"),
        (
            "",
            '<form method="post"></form>' + script("go = n => document.forms[0].submit()") + NEXT,
            "?page=2",
        ),
    ],
)
def test_a_pager_that_cannot_be_read_comes_with_a_guess(name, pager, guess):
    page = read(pager, name)
    assert (turns(page), page.stuck_pager.guess) == ([guess], FOLDER + guess)


@pytest.mark.parametrize(
    "pager",
    [
        script('createPageHTML(1, 0, "index", "html")'),
        '<a href="javascript:;">1</a><a href="javascript:;">下一页</a>',
        script("""document.write('<a href="#">下一页</a>')"""),
        '<a class="disabled" href="javascript:;">下一页</a>',
        '<a href="javascript:slide(1)">›</a>' + script("carousel(3, 500); trackPageView(1, 2)"),
    ],
)
def test_a_single_page_or_a_gallery_is_not_stuck(pager):
    assert read(pager).stuck_pager is None


def test_the_last_page_is_not_stuck_and_makes_up_no_url_for_the_first():
    back = '<a href="javascript:go(1)">上一页</a><a href="javascript:;">下一页</a>'
    page = read(script("go = n => location = '?page=' + n") + back, "?page=2")
    assert (turns(page), page.stuck_pager) == ([], None)


def test_only_the_scripts_that_may_hold_the_pager_are_asked_for():
    sources = "/js/jquery-1.8.3.min.js", "/js/all.js", "//ads.test/a.js", "//cdn.test/paging.js"
    head = "".join(f'<script src="{source}"></script>' for source in sources)
    scripts = read(NEXT, head=head).stuck_pager.scripts
    assert scripts == ("http://cdn.test/paging.js", "http://site.test/js/all.js")
    assert read(NEXT, head=head + '<meta name="robots" content="nofollow">').stuck_pager is None


@pytest.mark.parametrize(
    "code",
    [
        "for (;;) {}",
        "var s = []; for (;;) s.push(new Array(1e6).fill(1))",
        "(function f() { f() })()",
        "/(a*)*b/.test('a'.repeat(99))",
        "throw {toString() { throw 1 }}",
        "throw '\\ud800'",
        "syntax error",
    ],
)
def test_a_bad_script_costs_neither_the_page_nor_its_pager(code, monkeypatch):
    monkeypatch.setattr(limits, "PAGER_SECONDS", 0.4)
    call = script(WRITER + 'createPageHTML(5, 0, "index", "html")')
    assert turns(read(script(code) + call)) == ["index_1.html"]


def test_a_script_has_no_way_out():
    names = "std", "os", "require", "process", "print", "scriptArgs"
    kinds = " + ".join(f"typeof {name}" for name in names)
    page = read(script(f"go = n => location = '?' + {kinds}") + NEXT)
    assert turns(page) == ["index.html?" + "undefined" * len(names)]
