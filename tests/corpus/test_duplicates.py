import random
from dataclasses import replace
from datetime import date
from itertools import combinations, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jujiao.core.pages import Page
from jujiao.corpus.duplicates import COMPARED_LENGTH, Member, choose_original, is_copy, may_match
from jujiao.corpus.edits import ComparedText, Comparison
from jujiao.corpus.fingerprints import fingerprint
from tests.support.reprints import notices, reprint

EN = Page(
    "http://a.test/bridge",
    "Harbour bridge reopens",
    "The harbour bridge reopens on 12 March after repairs that cost 4,500 pounds. Engineers "
    "replaced the cables and painted the deck, and the mayor, Alice Turner, said that the work "
    "would last for decades. However, lorries must still take the ring road while the ramps are "
    "widened. Shops on both banks hope that their customers will now return, and the ferry that "
    "carried commuters through the winter will be kept for visitors.",
)
ZH = Page(
    "http://a.test/qiao",
    "港口大桥恢复通车",
    "经过三个月的维修，港口大桥将于3月12日恢复通车，工程共花费450万元。施工单位更换了全部钢索，"
    "并重新铺设了桥面。项目负责人王建国表示，这次维修可以保证大桥长期安全使用。因此，两岸的商户都"
    "希望顾客尽快回来。由于引桥仍在拓宽，货车还需要绕行环城公路。冬季运送乘客的渡轮将保留下来，"
    "供游客观光使用。",
)


def edited(page, *changes, url="http://b.test/copy", **fields):
    text = page.text
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return replace(page, url=url, **{"text": text} | fields)


def grouped(a, b):
    """Whether a crawl would find the pair and confirm it."""
    ours, theirs = fingerprint(a), fingerprint(b)
    return bool(set(ours.bands) & set(theirs.bands)) and may_match(ours, theirs) and is_copy(a, b)


@pytest.mark.parametrize("url", ["http://a.test/other", "http://b.test/other"])
@pytest.mark.parametrize(
    ("page", "old", "new"),
    [
        (EN, "harbour", "harbor"),
        (EN, "However", "But"),
        (EN, "4,500", "4500"),
        (EN, "However, lorries must still take the ring road while the ramps are widened. ", ""),
        (EN, "visitors.", "visitors.\nReprinted from the Courier of 3 May 2021."),
        (ZH, "因此", "所以"),
        (ZH, "三个月", "3个月"),
        (ZH, "经过三个月的维修，港口大桥将于", "經過三個月的維修，港口大橋將於"),
        (ZH, "安全使用", "安全使佣"),
        (ZH, "450", "４５０"),
    ],
)
def test_small_edits_make_a_copy(page, old, new, url):
    assert grouped(page, edited(page, (old, new), url=url))


@pytest.mark.parametrize("url", ["http://a.test/other", "http://b.test/other"])
@pytest.mark.parametrize(
    ("page", "old", "new"),
    [
        (EN, "12 March", "19 March"),
        (EN, "12 March", "12 April"),
        (EN, "4,500", "45,000"),
        (EN, "Alice", "Maria"),
        (ZH, "12日", "21日"),
        (ZH, "450万", "45万"),
        (ZH, "三个月", "五个月"),
        (ZH, "王建国", "李秀英"),
        (ZH, "王建国", "张建国"),
    ],
)
def test_one_changed_fact_makes_another_page(page, old, new, url):
    assert not is_copy(page, edited(page, (old, new), url=url))


@pytest.mark.parametrize("url", ["http://a.test/other", "http://b.test/other"])
@pytest.mark.parametrize(
    ("page", "ours", "theirs"),
    [
        (EN, "By Tom Reed, March 3, 2024\n{}", "By Ann Cole, March 5, 2024\n{}"),
        (EN, "2024-03-03 10:15\n{}\nViews: 120", "2024-03-05 08:00\n{}\nViews: 7"),
        (
            ZH,
            "来源：晚报 2024年3月3日\n{}（责任编辑：李明）",
            "来源：日报 2024年3月5日\n{}（责任编辑：赵华）",
        ),
    ],
)
def test_credits_are_not_facts(page, ours, theirs, url):
    a = replace(page, text=ours.format(page.text))
    assert grouped(a, replace(page, url=url, text=theirs.format(page.text)))


def test_made_up_names_of_firms_are_facts():
    a, b = (edited(ZH, ("施工单位", f"{name}建设有限公司")) for name in ("兴达", "瑞通"))
    assert not is_copy(a, b)


def test_slips_in_names_and_numbers_pass_among_other_slips():
    assert grouped(EN, edited(EN, ("Turner", "Tuner"), ("4,500", "4,50"), ("cables", "cabels")))


def test_moved_sentences_make_a_copy():
    sentences = ZH.text.split("。")
    assert grouped(ZH, edited(ZH, text="。".join(sentences[3:] + sentences[:3])))


def test_a_page_that_quotes_another_is_not_its_copy():
    assert not is_copy(EN, edited(EN, text=EN.text + ZH.text))


@pytest.mark.parametrize(
    ("page", "ours", "theirs", "on_one_site", "on_two"),
    [
        (EN, "{}", "{} - Courier", True, True),
        (EN, "{} | Post", "{} - Courier", True, True),
        (EN, "{}", "Courier: {}", True, True),
        (EN, "{}", "", True, True),
        (EN, "{}", "Engineers replaced the cables", False, True),
        (EN, "{} (1)", "{} (2)", False, True),
        (EN, "Kettles", "Toasters", False, False),
        (EN, "Kettles - Shop", "Toasters - Shop", False, False),
        (EN, "Item 1 - Harbour bridge shops", "Item 2 - Harbour bridge shops", False, False),
        (EN, "operator+=", "operator-=", False, False),
        (ZH, "{}_晚报", "【转载】{}-新闻网", True, True),
        (ZH, "{}", "港口大橋恢復通車（轉載）", True, True),
        (ZH, "港口大桥照片1", "港口大桥照片2", False, False),
    ],
)
def test_titles_over_one_text(page, ours, theirs, on_one_site, on_two):
    a = replace(page, title=ours.format(page.title))
    b = replace(page, title=theirs.format(page.title))
    assert is_copy(a, replace(b, url="http://a.test/other")) == on_one_site
    assert is_copy(a, replace(b, url="http://b.test/other")) == on_two


def test_sibling_api_pages_are_distinct():
    text = "This gives the {} of an angle. " + EN.text
    sine = Page("http://a.test/1", "Reference - sine", text.format("sine"))
    assert not is_copy(sine, Page("http://b.test/2", "Reference - cosine", text.format("cosine")))
    getter = Page("http://a.test/1", "Reference", EN.text + " Call get_width() to read it.")
    assert not is_copy(getter, edited(getter, ("get_width", "get_height")))


def test_a_short_text_has_only_exact_copies():
    short = Page("http://a.test/", "通知", "明天上午停水，请提前储水。")
    assert grouped(short, edited(short))
    assert not is_copy(short, edited(short, ("上午", "下午")))
    assert not is_copy(short, edited(short, title="提醒"))


def test_a_canonical_url_vouches_for_the_title_but_not_for_the_text():
    printable = edited(EN, title="Print view", canonical=EN.url)
    assert is_copy(EN, printable)
    assert not is_copy(EN, edited(printable, ("12 March", "19 March")))
    assert not is_copy(EN, replace(ZH, canonical=EN.url))


@pytest.mark.parametrize("path", ["/", "/index.html", "/en/"])
def test_a_canonical_home_page_vouches_for_nothing(path):
    home = replace(EN, url=f"http://a.test{path}")
    assert not is_copy(home, replace(EN, title="Kettles", canonical=home.url))


def test_long_texts_are_compared_past_their_aligned_part():
    rng = random.Random(1)
    start, end, other = (rng.randbytes(COMPARED_LENGTH // 2).hex(" ", 8) for _ in range(3))
    page = replace(EN, text=start + end)
    assert is_copy(page, edited(page, text=f"{start}{end} The end."))
    assert not is_copy(page, edited(page, text=start + other))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_generated_notices_stay_apart_and_their_reprints_do_not(language):
    rng = random.Random(1)
    pages = notices(language, 100, rng)
    assert not any(is_copy(a, b) for a, b in combinations(pages[:30], 2))
    assert sum(grouped(page, reprint(page, rng)) for page in pages) >= 95


WORDS = st.lists(
    st.sampled_from(["a", "b", "Carl", "7", "12", "王", "明", "。", "\n"]), max_size=80
)


@given(WORDS, WORDS)
def test_the_edits_turn_one_text_into_the_other(a, b):
    ours, theirs = ComparedText.of(" ".join(a)), ComparedText.of(" ".join(b))
    tokens = list(ours.tokens)
    for old, new in reversed(list(Comparison(ours, theirs).edits())):
        tokens[old.places.start : old.places.stop] = new.tokens
    assert tokens == theirs.tokens


@given(st.text(st.characters(), max_size=30), st.text(st.characters(), max_size=30), WORDS)
def test_the_order_of_a_pair_does_not_matter(title, noise, words):
    other = edited(ZH, ("王建国", noise), ("货车", " ".join(words)), title=f"{ZH.title}_{title}")
    assert is_copy(ZH, other) == is_copy(other, ZH)


EARLY, LATE = date(2020, 1, 1), date(2021, 1, 1)


@pytest.mark.parametrize(
    "members",
    [
        [Member(9, published=LATE), Member(1, canonical_id=9, published=EARLY)],
        [
            Member(9),
            Member(1, canonical_id=9),
            Member(2, canonical_id=1),
            Member(3, canonical_id=1),
        ],
        [Member(9, canonical_id=1, published=EARLY), Member(1, canonical_id=9), Member(2)],
        [Member(9, canonical_id=77, published=EARLY), Member(1, canonical_id=1, published=LATE)],
        [Member(9, published=LATE), Member(1, importance=1)],
        [Member(9, importance=0.5, stored=2), Member(1, importance=0.2, stored=1)],
        [Member(9, stored=1), Member(1, stored=2)],
    ],
    ids=["canonical", "chain", "loop", "date", "any date", "importance", "first stored"],
)
def test_the_original_is_chosen_in_any_order(members):
    assert {choose_original(order).id for order in permutations(members)} == {9}
