from hypothesis import given, settings
from hypothesis import strategies as st

from jujiao.core.pages import Page
from jujiao.focus.classifier.page_features import features_of
from jujiao.focus.filing import CategoryGiven, FiledText, Filer
from tests.support.topics import ANALYSER, features, names


def text(words):
    return FiledText(features_of(Page("", text=words), ANALYSER))


def pages(*subjects):
    return [FiledText(features(name, about)) for about in subjects for name in names(about, 15)]


def filer(*subjects, corrections=()):
    categories = {
        "nature": CategoryGiven(text(""), []),
        "nature/birds": CategoryGiven(text("birds plumage"), corrections),
        "machines/cars": CategoryGiven(text(""), [FiledText(features("example", "cars"))]),
    }
    return Filer(categories, pages(*subjects))


def test_pages_are_filed_by_words_or_examples_and_the_rest_are_not():
    filed = filer("birds", "cars", "money").file(pages("birds", "cars", "money"))
    assert filed == ["nature/birds"] * 15 + ["machines/cars"] * 15 + [""] * 15


def test_the_collection_teaches_words_that_the_category_was_not_given():
    relative = text("Heron. Its beak, wing, feather, egg, song and flock.")
    assert filer().file([relative]) == [""]
    assert filer("birds", "cars", "money").file([relative]) == ["nature/birds"]


def test_a_category_without_members_stays_empty():
    assert set(filer("money", "clubs", "birds").file(pages("money", "clubs"))) == {""}


@settings(max_examples=10)
@given(st.sampled_from(["birds", "seabirds", "poultry"]), st.integers(1, 60))
def test_one_correction_however_odd_does_not_empty_a_category(about, words):
    corrected = filer("birds", "cars", corrections=[FiledText(features("odd", about, words))])
    assert set(corrected.file(pages("birds"))) == {"nature/birds"}


def test_no_categories():
    assert Filer({}, pages("birds")).file(pages("cars")) == [""] * 15
