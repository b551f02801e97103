from jujiao.core.pages import Page
from jujiao.core.settings import Category
from jujiao.focus.classifier.page_features import features_of
from jujiao.focus.filing import Filer
from tests.support.topics import ANALYSER, names, reading

CATEGORIES = [
    Category(name="nature"),
    Category(name="nature/birds", words="birds plumage"),
    Category(name="machines/cars"),
]
EXAMPLES = {"machines/cars": [reading("example", "cars")]}


def filer(*subjects):
    made = Filer(CATEGORIES, ANALYSER, EXAMPLES)
    for about in subjects:
        for name in names(about, 15):
            made.observe(reading(name, about))
    return made


def test_pages_are_filed_by_words_or_examples_and_the_rest_are_not():
    made = filer("birds", "cars", "money")
    assert made.file(reading("new", "birds")) == ("nature/birds",)
    assert made.file(reading("new", "cars")) == ("machines/cars",)
    assert made.file(reading("new", "money")) == ()


def relative():
    """It has none of the words that name its category."""
    return features_of(Page("", "Heron", "Its beak, wing, feather, egg, song and flock."), ANALYSER)


def test_the_collection_teaches_words_that_the_category_was_not_given():
    assert filer().file(relative()) == ()
    assert filer("birds", "cars", "money").file(relative()) == ("nature/birds",)


def test_a_category_without_members_stays_empty():
    made = filer("money", "clubs", "birds")
    assert {made.file(reading(name, "money")) for name in names("money", 15)} == {()}


def test_what_was_learned_survives_a_restart():
    again = Filer(CATEGORIES, ANALYSER, EXAMPLES, filer("birds", "cars", "money").dump())
    assert again.restored
    assert again.file(relative()) == ("nature/birds",)


def test_no_categories():
    assert Filer([], ANALYSER, {}).file(reading("new", "birds")) == ()
