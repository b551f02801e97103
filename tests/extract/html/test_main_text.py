import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.documents import read_page

STORY = [
    "The river rose through the night and covered the lower fields by the morning.",
    "Farmers moved their cattle to the ridge, where the parish had opened its barns.",
    "Engineers expect the water to fall again before the end of the coming week.",
]
PARAGRAPHS = "".join(f"<p>{sentence}</p>" for sentence in STORY)
NOTE = "Neighbours have set up a rota to bring meals to every household that is cut off."
NAME_WORDS = (
    "nav menu share social ad sponsor newsletter subscriber login modal brand cookie related "
    "author comments sidebar widget hidden content story science"
).split()
MENU = '<div><a href="/">Home</a> <a href="/sport">Sport</a> <a href="/about">About us</a></div>'
FOOTER = "<footer>The Valley Post is printed and published by the Valley Press company.</footer>"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("one<p>two</p>three<div>four</div>five", "one\ntwo\nthree\nfour\nfive"),
        ("<p>one<p>two<ul><li>three<li>four</ul>", "one\ntwo\nthree\nfour"),
        ("<body><body><p><b><b>one</p></p><p>two</b>", "one\ntwo"),
        ("<b>one</b> <i>two</i><br>three", "one two\nthree"),
        ('<p><a id="x"/>one</p><p>two</p>', "one\ntwo"),
        ('<?xml version="1.0"?><html><script src="a"/><title/><p>one</p>', "one"),
        ("<p><b>搜索</b>引擎</p>", "搜索引擎"),
        ("<p>搜索\r\n   引擎，\n中文 and\nEnglish</p>", "搜索引擎，中文 and English"),
        ("<p><b>搜索</b>\n<b>引擎</b></p>", "搜索引擎"),
        ("<ruby>網<rp>(</rp><rt>wǎng</rt><rp>)</rp>頁<rt>yè</rt></ruby>", "網頁"),
        ("<p>網(wǎng)頁(yè)與函數(x)</p>", "網頁與函數(x)"),
        ("<p>hy&shy;phen&#8203;ated&nbsp;word<!-- no --><style>p{}</style>", "hyphenated word"),
        ("<pre>if x:\r\n    <span>go</span>()</pre>", "if x:\n    go()"),
        ("<script>start()</script>", ""),
    ],
)
def test_text_is_whole_and_neither_glued_nor_repeated(html, text):
    assert read_page(html).text == text


def test_an_article_is_parted_from_its_comments_and_its_boilerplate():
    page = read_page(
        f"<title>Flood | Valley Post</title>{MENU}<div><h1>Flood</h1>{PARAGRAPHS}"
        '<div class="share-bar">Share this story with your friends and your family today</div>'
        '<p><a href="/other">Another story that you may like to read</a></p></div>'
        f'<div id="comments"><p>Stay dry</p><p>我们村也被淹了。</p></div>{FOOTER}'
    )
    assert (page.title, page.text.split("\n")) == ("Flood", STORY)
    assert {"Stay dry", "我们村也被淹了。"} <= set(page.aside.split("\n"))
    assert not any(word in page.aside for word in ("Sport", "Share", "Valley Press"))


def test_a_paragraph_within_the_text_stays_findable_whatever_its_box_is_called():
    note = "Neighbours have set up a rota to bring meals to every household that is cut off. " * 2
    page = read_page(f'<div>{PARAGRAPHS}<div class="social-note">{note}</div>{PARAGRAPHS}</div>')
    assert note.strip() in page.text


def test_a_footer_never_stands_in_for_a_short_text():
    page = read_page(f"{MENU}<p>Closed today.</p><div>版权所有 © 2024 某某市人民政府</div>{FOOTER}")
    assert (page.text, page.aside) == ("Closed today.", "")


@pytest.mark.parametrize(
    "wrapper", ['class="sidebar-layout"', 'class="nav-open"', 'style="display:none"']
)
def test_a_wrapper_named_like_boilerplate_keeps_its_text(wrapper):
    html = f"<title>Flood</title><div {wrapper}><h1>Flood</h1>{PARAGRAPHS}</div>{FOOTER}"
    assert read_page(html).text.split("\n") == STORY


def test_a_thread_is_its_posts_without_the_posters_details():
    posts = "".join(
        f'<div class="post"><div class="who"><p>user{n}</p><p>Posts: {n}</p></div>'
        f'<div class="comment-text">{text}</div></div>'
        for n, text in enumerate([*STORY, "Thanks"])
    )
    html = f"<title>Flood - Valley Forum</title>{MENU}<h1>Flood</h1>{posts}"
    assert read_page(html).text.split("\n") == [*STORY, "Thanks"]


def test_a_manuals_chapter_keeps_its_side_notes_and_links():
    page = read_page(
        f'<title>Rivers</title>{MENU}<div class="section"><h1>Rivers<a href="#r">¶</a></h1>'
        f'{PARAGRAPHS}<div class="sidebar">Note</div><p><a href="lakes">Lakes</a></p></div>'
    )
    assert (page.title, page.text.split("\n")) == ("Rivers", [*STORY, "Note", "Lakes"])


def test_a_listing_has_its_links_as_text():
    notices = [f"关于第{n}次会议的通知" for n in range(8)]
    items = "".join(f'<li><a href="{n}">{text}</a></li>' for n, text in enumerate(notices))
    page = read_page(f"<nav>{MENU}</nav><ul>{items}</ul>{FOOTER}")
    assert page.text.split("\n") == notices
    assert [link.in_content for link in page.links] == [False] * 3 + [True] * 8


def test_markdown_keeps_headings_lists_quotes_code_and_tables():
    page = read_page(
        "<h2>Use</h2><ol><li>Mix<ul><li>flour</li></ul></li><li>Bake</li></ol>"
        "<blockquote>Hot</blockquote><pre>a\n  ```</pre><p># &lt;b&gt; [x](y)</p>"
        "<table><tr><th></th><th>g</th></tr><tr><td>a|b</td><td><p>5</p></td></tr></table>"
    )
    assert page.markdown == (
        "## Use\n\n1. Mix\n   - flour\n1. Bake\n\n> Hot\n\n````\na\n  ```\n````\n\n"
        "\\# \\<b> [x\\](y)\n\n|  | g |\n| --- | --- |\n| a\\|b | 5 |"
    )


def test_plain_paragraphs_need_no_markdown():
    assert read_page(PARAGRAPHS).markdown == ""
    assert read_page(f"<table><tr><td>{PARAGRAPHS * 3}</td></tr></table>").markdown == ""


def test_a_few_words_with_many_replies_are_a_thread():
    replies = [*STORY, "We have a spare room for anyone who needs a bed tonight."]
    comments = "".join(f'<div class="comment"><p>{reply}</p></div>' for reply in replies)
    page = read_page(f"<title>Flood</title><h1>Flood</h1><p>Any news?</p>{comments}{FOOTER}")
    assert page.text.split("\n") == ["Any news?", *replies]


@pytest.mark.parametrize(
    "name",
    ["subscriber-content", "social-science", "share-prices", "brand-story", "menu-of-the-day"],
)
@pytest.mark.parametrize("body", [STORY, STORY[:1], ["河水一夜之间上涨，清晨已淹没了低处的田地。"]])
def test_a_body_is_text_whatever_its_box_is_called(name, body):
    summary = "<p>The valley was flooded on Monday, for the third time in as many years.</p>"
    paragraphs = "".join(f"<p>{sentence}</p>" for sentence in body)
    page = read_page(f'<h1>Flood</h1>{summary}<div class="{name}">{paragraphs}</div>{FOOTER}')
    assert page.text.split("\n")[1:] == body


@pytest.mark.parametrize("name", ["modal", "cookie-recipes", "sidebar", "related", "btn-group"])
def test_prose_in_a_box_that_is_named_like_a_control_is_at_least_found(name):
    page = read_page(f'<h1>Flood</h1>{PARAGRAPHS * 2}<div class="{name}"><p>{NOTE}</p></div>')
    assert NOTE in page.text + page.aside


@pytest.mark.parametrize(
    "box",
    [
        '<div class="cookie-bar">We use cookies to improve your visit. You can say no.</div>',
        '<div class="subscribe">Sign up to our newsletter. It comes out every Friday.</div>',
        '<div class="share">扫一扫，在手机上打开当前页面，分享到朋友圈。</div>',
    ],
)
def test_a_box_whose_words_bear_out_its_name_is_dropped(box):
    page = read_page(f"<h1>Flood</h1>{PARAGRAPHS}{box}")
    assert (page.text.split("\n"), page.aside) == (STORY, "")


@pytest.mark.parametrize(
    "attributes",
    [
        'class="elementor-widget-container"',
        'id="w-node-b5343ad4-d1b4"',
        'class="faq__answer" style="display:none"',
        'role="tabpanel" hidden',
    ],
)
def test_page_builders_blocks_and_folded_panels_are_text(attributes):
    page = read_page(f"<h1>Flood</h1>{PARAGRAPHS}<div {attributes}><p>{NOTE}</p></div>")
    assert page.text.split("\n") == [*STORY, NOTE]


@pytest.mark.parametrize(
    "path", ["leaders-discuss-trade", "davos-forum-opens", "question-time", "threads-of-history"]
)
def test_a_word_in_a_slug_or_headline_makes_no_thread(path):
    comments = "".join(f'<div class="comment"><p>{NOTE} {n}</p></div>' for n in range(3))
    title = "Leaders meet at the forum"
    html = f"<title>{title}</title><h1>{title}</h1><div>{PARAGRAPHS}</div>{comments}"
    page = read_page(html, url=f"http://site.test/{path}")
    assert page.text.split("\n") == STORY
    assert NOTE in page.aside


def test_a_long_title_does_not_stand_in_for_a_text_of_short_lines():
    title = "Brass bilge pump with a manual lever, for boats of up to ten metres"
    page = read_page(f"<title>{title}</title><div><h1>{title}</h1></div><p>In stock<p>$90")
    assert page.text == "In stock\n$90"


@given(st.lists(st.sampled_from(NAME_WORDS), min_size=1, max_size=3), st.sampled_from("-_ "))
def test_no_class_name_loses_a_paragraph(words, joiner):
    box = f'<div class="{joiner.join(words)}"><p>{NOTE}</p></div>'
    page = read_page(f"<h1>Flood</h1>{PARAGRAPHS}{box}{FOOTER}")
    assert NOTE in page.text + page.aside
