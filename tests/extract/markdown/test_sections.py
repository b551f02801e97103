import json

import pytest

from jujiao.extract.filetypes import ROW_TYPE
from tests.support.documents import assert_sections_cover, make_docx, make_pdf, read_page

WORDS = "<p>A sentence that is long enough to count as prose stands here.</p>"


def outline(page):
    assert_sections_cover(page)
    return [(" > ".join(section.path), section.fragment) for section in page.sections]


def read_body(html):
    return read_page(f"<title>Guide</title><section><h1>Guide</h1>{WORDS}{html}</section>")


def test_each_heading_starts_a_section_below_those_above_it():
    page = read_body(f"<h2 id=a>Use</h2>{WORDS}<h3>On <b>Linux</b></h3>{WORDS}<h2>End</h2>{WORDS}")
    assert outline(page) == [("", ""), ("Use", "a"), ("Use > On Linux", ""), ("End", "")]
    linux = page.sections[2]
    assert page.text[linux.start : linux.end] == f"On Linux\n{WORDS[3:-4]}\n"
    assert page.markdown[linux.markdown_start : linux.markdown_end].startswith("### On Linux\n")


def test_a_page_without_headings_has_no_sections():
    assert read_body(f"<ul><li>{WORDS}</li></ul>").sections == ()


@pytest.mark.parametrize(
    "html",
    [
        '<h2 id="用 法">Use</h2>{}',
        '<h2><a name="用 法"></a>Use</h2>{}',
        '<h2><span id="用 法">Use</span></h2>{}',
        '<a name="用 法"></a>\n<h2>Use</h2>{}',
        '<div><h2>Use</h2><a id="用 法" href="#x"></a></div>{}',
        '<section id="用 法"><span id="old"></span><h2>Use</h2>{}</section>',
        '<div id="用 法"><div><h2>Use</h2></div>{}</div>',
    ],
)
def test_a_section_has_the_fragment_that_the_page_offers(html):
    assert outline(read_body(html.format(WORDS)))[1] == ("Use", "用%20法")


def test_each_definition_with_an_id_starts_a_section():
    method = f'<dl><dt id="Pot.fill">fill(level)</dt><dd>{WORDS}</dd></dl>'
    page = read_body(
        f'<h2 id="api">API</h2><dl><dt id="Pot">class Pot</dt><dd>{WORDS}{method}{WORDS}</dd>'
        f'<dt><a id="brew"></a>brew()</dt><dt>brew(tea)</dt><dd>{WORDS}</dd></dl>{WORDS}'
        f'<dl id="pour"><dt>pour()</dt><dd>{WORDS}</dd></dl><dl><dt>cup</dt><dd>{WORDS}</dd></dl>'
    )
    assert outline(page)[1:] == [
        ("API", "api"),
        ("API > class Pot", "Pot"),
        ("API > class Pot > fill(level)", "Pot.fill"),
        ("API > class Pot", "Pot"),
        ("API > brew()", "brew"),
        ("API", "api"),
        ("API > pour()", "pour"),
        ("API", "api"),
    ]
    assert "\n### class Pot\n" in page.markdown
    assert "\n#### fill(level)\n" in page.markdown


def test_numbered_headings_divide_a_document_that_marks_none():
    lines = ["通知", "一、总体要求", "（一）指导思想", "各单位应认真落实。", "二、请于五日前报送。"]
    page = read_page(make_docx(*lines))
    assert outline(page) == [("", ""), ("一、总体要求", ""), ("一、总体要求 > （一）指导思想", "")]


def test_a_section_of_a_pdf_leads_to_its_page():
    contents = ["Contents", "1 Aims 2", "1.1 First Steps . . . 2"]
    page = read_page(make_pdf(contents, ["1 Aims", "We aim high."], ["1.1 First Steps", "Walk."]))
    assert outline(page) == [("", ""), ("1 Aims", "page=2"), ("1 Aims > 1.1 First Steps", "page=3")]


def test_a_markdown_file_and_an_imported_row_have_sections():
    source = "# Bread\n\nIntro\n\n## Mix `flour`\n\n```\n# Bake\nBake\n```\n\nBake\n----\n\nWait."
    page = read_page(source, content_type="text/markdown")
    assert outline(page) == [("", ""), ("Mix flour", ""), ("Bake", "")]
    row = json.dumps({"text": page.text, "markdown": page.markdown})
    assert read_page(row, content_type=ROW_TYPE).sections == page.sections
