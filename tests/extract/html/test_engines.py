"""Pages in the markup of common forum and government software, and pages of next to no markup."""

import re
from datetime import date
from pathlib import Path
from string import Template

import pytest

from tests.support.documents import read_page

HERE = Path(__file__).parent
THREADS = {
    "long": [
        "My tomatoes have brown spots on their lower leaves, and it is spreading upward.",
        "That sounds like early blight. Take off the leaves and water only at the roots.",
        "I had the same last year, and a thick mulch of straw put an end to it.",
        "Thanks, I will try that.",
    ],
    "short": [
        "我的番茄叶子上长了褐色的斑点，而且越来越多，请问该怎么办？",
        "早疫病",
        "摘掉病叶就好",
        "同问",
    ],
    "terse": ["番茄叶子长斑了", "早疫病", "摘掉病叶就好", "同问"],
    "unanswered": ["My tomatoes have brown spots on their lower leaves. What can I do about it?"],
}
NOTICES = {
    "long": [
        "各有关单位：",
        "因供水管网改造，定于3月8日8时至18时暂停供水，请沿线单位和居民提前做好储水准备。",
        "一、停水范围",
        "人民路以东、解放路以北的全部小区和沿街商户，恢复供水初期可能出现短时水质浑浊。",
        "特此通知。",
        "某某市水务局",
        "2024年3月5日",
    ],
    "short": ["3月8日全天暂停供水。", "某某市水务局"],
}
SENTENCES = [
    "Zebras graze.",
    "The quokka is a small marsupial that lives on Rottnest Island.",
    "熊猫吃竹子。",
    "大熊猫生活在四川的山区，主要以竹子为食。",
    "alpha uniqueword",
]
MENUS = [
    '<nav><a href="/">Home</a> <a href="/a">MENU</a></nav>',
    '<div id="nav"><a href="/">首页</a> | <a href="/a">MENU</a></div>',
    '<header><a href="/">Home</a> <a href="/a">MENU</a></header>',
    "<header><p>Welcome to MENU, the best site about animals on the whole web.</p></header>",
    '<div class="header">MENU <a href="/">Home</a></div>',
    '<a href="/">Home</a> | <a href="/a">MENU</a> | <a href="/b">Contact</a>',
    "<ul>" + "".join(f'<li><a href="/{n}">MENU section {n}</a></li>' for n in range(12)) + "</ul>",
]
FOOTERS = [
    "<footer>FOOTER is a charity, and we thank all of those who have given to it.</footer>",
    '<div class="footer"><p>FOOTER ' + "and a long disclaimer " * 60 + "</p></div>",
    '<div id="bottom">FOOTER 联系我们 电话：010-00000000 地址：某某市人民路1号</div>',
    "<hr><p>Copyright 2024 FOOTER</p>",
    '<p><a href="/p">Privacy</a> · <a href="/t">FOOTER</a></p>',
]


def pages(folder):
    paths = sorted((HERE / folder).glob("*.html"))
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def assert_no_furniture(page):
    assert not re.search("MENU|FOOTER", f"{page.title} {page.text} {page.aside}")


@pages("threads")
@pytest.mark.parametrize("posts", THREADS.values(), ids=THREADS)
def test_a_thread_is_its_posts(path, posts):
    top, post, bottom = re.split("<!--/?post-->", path.read_text(encoding="utf-8"))
    replies = posts[1:] if "$question" in top else posts
    middle = [Template(post).safe_substitute(n=n, text=text) for n, text in enumerate(replies, 1)]
    html = Template("".join([top, *middle, bottom]))
    page = read_page(html.substitute(title="Spots on tomato leaves", question=posts[0]))
    lines = page.text.split("\n")
    # With one post nothing recurs, so a short label may pass for text.
    assert lines == posts or (len(posts) == 1 and [t for t in lines if len(t) > 40] == posts)
    assert_no_furniture(page)


@pages("notices")
@pytest.mark.parametrize("lines", NOTICES.values(), ids=NOTICES)
def test_a_notice_is_whole_from_its_salutation_to_its_date(path, lines):
    title, text = "关于暂停供水的通知", "".join(f"<p><span>{line}</span></p>" for line in lines)
    html = Template(path.read_text(encoding="utf-8")).substitute(title=title, text=text)
    page = read_page(html)
    assert page.text.split("\n") == lines
    assert page.title.startswith(title)
    assert page.published == date(2024, 3, 5)
    assert_no_furniture(page)


@pytest.mark.parametrize("body", ["<h1>Zoo</h1><p>{}</p>", "<p>{}</p>", "<main>{}</main>"])
@pytest.mark.parametrize("menu", MENUS, ids=range(len(MENUS)))
def test_a_tiny_page_is_its_sentence(menu, body):
    for sentence in SENTENCES:
        for footer in FOOTERS:
            page = read_page(f"<title>Zoo</title>{menu}{body.format(sentence)}{footer}")
            assert page.text == sentence, footer
            assert_no_furniture(page)


@pytest.mark.parametrize(
    "body",
    [
        'zebra <a href="b">page two</a> | <a href="c">page three</a> | <a href="d">page four</a>',
        '<a href="b">zebra</a> | <a href="c">quokka</a>',
        "<h1>Zoo</h1><p>zebra 的版权所有者可以许可他人使用作品。</p>",
        "<h1>Zoo</h1><p>Powered by hay, a zebra runs all day.</p>",
        "<h1>Zoo</h1><p>The zebra came on 2024-03-05</p>",
        '<div class="top"><p>A zebra came.</p></div><p>It left.</p>',
        '<p>One came.</p><div class="bottom"><p>It was a zebra.</p></div>',
        f'<div class="sidebar"><p>{SENTENCES[1]}</p></div><p>A zebra.</p>',
    ],
)
def test_text_that_looks_like_furniture_is_still_text(body):
    assert "zebra" in read_page(f"<title>Zoo</title>{body}").text
