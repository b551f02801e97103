from jujiao.embedding.passages import MOST_PASSAGES, passages
from tests.support.searching import doc, sectioned


def test_a_text_without_headings_is_cut_between_sentences():
    for sentence in "A heron stands in the reeds. ", "白鹭站在芦苇丛里。":
        page = doc("a", sentence * 200, title="Birds").page
        texts = passages(page)
        assert len(texts) > 3
        assert all(start % len(sentence) == 0 for start in texts)
        assert all(text.startswith(f"Birds\n{sentence}") for text in texts.values())


def test_past_the_limit_each_section_keeps_its_start():
    page = sectioned("a", *((f"Part {n}", "", "Words go on. " * 400) for n in range(40))).page
    texts = passages(page)
    assert len(texts) == MOST_PASSAGES
    assert {section.start for section in page.sections[1:]} <= texts.keys()


def test_a_short_page_and_a_list_have_only_their_opening():
    assert not passages(doc("a", "A heron. " * 50).page)
    assert not passages(doc("a", "A heron. " * 500, kind="list").page)
