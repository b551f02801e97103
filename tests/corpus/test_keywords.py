import pytest
from hypothesis import given
from hypothesis import strategies as st

from jujiao.core.pages import Page
from jujiao.corpus.keywords import keywords
from jujiao.text.analyser import Analyser

ANALYSER = Analyser()
EN = (
    "A search engine needs a crawler. However, many crawlers would also fetch pages that nobody "
    "wants, so the search engine gives its crawler a topic. In 2024, 2024 was also the year."
)
ZH = "我们进行了研究，发现爬虫可以进行抓取。爬虫进行抓取以后，我们就进行索引，这是一个重要的问题。"


def terms(text, title="", analyser=ANALYSER, **options):
    return keywords(Page("http://a.test/", title, text), analyser, **options)


def test_english_terms_are_whole_words_and_phrases():
    found = terms(EN)
    assert set(found[:2]) == {"crawler", "search engine"}
    assert not {"crawlers", "search", "engine", "however", "also", "2024"} & set(found)


@pytest.mark.parametrize("text", [ZH, ZH.replace("爬虫", "爬蟲")])
def test_rare_chinese_words_beat_frequent_common_ones(text):
    assert set(terms(text, limit=3)) == {"爬虫", "抓取", "索引"}


def test_the_title_lifts_the_words_that_the_text_bears_out():
    assert terms(ZH, "索引_某某商城", limit=1) == ("索引",)


def test_words_that_only_meet_across_a_stop_word_are_no_phrase():
    assert set(terms("Pepper and mustard. More pepper and mustard.")) == {"pepper", "mustard"}


def test_the_users_stop_words_apply():
    assert "爬虫" not in terms(ZH, analyser=Analyser(stop_words=("爬虫",)))


def test_a_page_without_text_has_its_titles_terms():
    assert terms("", "Volcanoes") == ("volcanoes",)


@given(st.text(), st.text(), st.integers(0, 12))
def test_terms_are_distinct_and_within_the_limit(text, title, limit):
    found = terms(text + EN + ZH, title, limit=limit)
    assert len(set(found)) == len(found) <= limit
