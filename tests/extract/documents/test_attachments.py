"""The formats in which portals publish attachments, beside PDF and Office."""

import struct
from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jujiao.core import limits
from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from tests.support.documents import (
    assert_sections_cover,
    make_docx,
    make_pdf,
    make_zip,
    read_page,
)

REFUSALS = (Cause.TOO_LARGE, Cause.ENCRYPTED, Cause.NO_TEXT)
TITLE, SENTENCE = "储能补贴办法", "各单位应于五日前报送示范项目名单。"


def read_file(body, name="file"):
    return read_page(body, f"http://site.test/files/{name}", "application/octet-stream")


def cause_of(body, name="file"):
    with pytest.raises(PageError) as error:
        read_file(body, name)
    return error.value.cause


def make_ofd(*runs):
    """Each run is a text, its left edge, its top and its type size, in millimetres."""
    objects = "".join(
        f'<o:TextObject Boundary="{x} {y} 99 9" Size="{size}"><o:TextCode X="0" Y="{size}" '
        f'DeltaX="g {len(text) - 1} {size / (1 + text.isascii())}">{text}</o:TextCode>'
        "</o:TextObject>"
        for text, x, y, size in runs
    )
    parts = {
        "OFD.xml": "<o:DocBody><o:DocRoot>/Doc_0/Document.xml</o:DocRoot></o:DocBody>",
        "Doc_0/Document.xml": '<o:Pages><o:Page BaseLoc="Pages/0/Content.xml"/></o:Pages>',
        "Doc_0/Pages/0/Content.xml": f"<o:Content><o:Layer>{objects}</o:Layer></o:Content>",
    }
    root = '<o:Root xmlns:o="http://www.ofdspec.org/2016">{}</o:Root>'
    return make_zip({name: root.format(xml) for name, xml in parts.items()})


def make_opendocument(kind, xml, extra=()):
    spaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in "office text table draw".split())
    body = f"<office:body><office:{kind}>{xml}</office:{kind}></office:body>"
    return make_zip({"content.xml": f"<office:all {spaces}>{body}</office:all>"} | dict(extra))


def make_epub(*chapters, extra=()):
    items = "".join(f'<item id="c{n}" href="第%20{n}.xhtml"/>' for n in range(len(chapters)))
    order = "".join(f'<itemref idref="c{n}"/>' for n in range(len(chapters)))
    members = {f"book/第 {n}.xhtml": html for n, html in reversed(list(enumerate(chapters)))}
    members["META-INF/container.xml"] = '<c><rootfile full-path="book/all.opf"/></c>'
    members["book/all.opf"] = (
        f"<package><metadata><title>{TITLE}</title></metadata>"
        f"<manifest>{items}</manifest><spine>{order}</spine></package>"
    )
    return make_zip(members | dict(extra))


def make_mht(html, location):
    message = EmailMessage()
    message.set_content(html, "html", "gbk", "quoted-printable")
    message["Content-Location"] = location
    message.add_related(b"GIF89a", "image", "gif")
    return message.as_bytes()


def make_rtf(text):
    escaped = "".join(f"\\'{byte:02x}" for byte in text.encode("gbk")).replace("\\'0a", "\\par ")
    fonts = r"{\fonttbl{\f0\fnil\fcharset134 SimSun;}}"
    return rf"{{\rtf1\ansi\ansicpg936{fonts}\f0 {escaped}}}".encode()


PARAGRAPHS = f"<text:p>{TITLE}</text:p><text:p>{SENTENCE}</text:p>"
FILES = {
    "ofd": make_ofd((TITLE, 60, 20, 8), (SENTENCE, 20, 40, 5)),
    "rtf": make_rtf(f"{TITLE}\n{SENTENCE}"),
    "odt": make_opendocument("text", PARAGRAPHS),
    "odp": make_opendocument("presentation", f"<draw:page>{PARAGRAPHS}</draw:page>"),
    "epub": make_epub(f"<p>{SENTENCE}</p>"),
    "mht": make_mht(f"<title>{TITLE}</title><p>{SENTENCE}</p>", "http://a.test/"),
    "zip": make_zip({"办法.docx": make_docx(TITLE, SENTENCE)}, "gbk"),
}


@pytest.mark.parametrize("filetype", FILES)
def test_a_file_is_read_whatever_its_name(filetype):
    page = read_file(FILES[filetype], "download.doc")
    assert (page.filetype, page.title, page.language) == (filetype, TITLE, "zh")
    assert page.text.endswith(SENTENCE)
    assert page.url.endswith("/download.doc")


@pytest.mark.parametrize("filetype", FILES)
@settings(max_examples=30)
@given(st.integers(0, 900), st.binary(min_size=1, max_size=4))
def test_a_damaged_file_is_read_or_refused_with_a_cause(filetype, position, junk):
    body = FILES[filetype]
    try:
        assert read_file(body[:position] + junk + body[position + len(junk) :]).url
    except PageError as error:
        assert error.cause in (Cause.CORRUPT, Cause.UNSUPPORTED, *REFUSALS)


def test_ofd_joins_what_is_drawn_in_pieces():
    spread = [(character, 20 + 7 * n, 20, 5) for n, character in enumerate("储能补贴")]
    words = [("So", 20, 40, 4), ("lar", 24, 40, 4), ("power", 32, 40.2, 4)]
    assert read_file(make_ofd(*spread, *words)).text == "储能补贴\nSolar power"


def test_rtf_with_raw_bytes_a_picture_a_link_and_an_emoji():
    picture = r"{\pict\pngblip " + "ab" * 2000 + r"}{\pict\bin3 }}}}"
    link = r'{\field{\*\fldinst{HYPERLINK "http://a.test/x"}}{\fldrslt{here}}}'
    source = rf"{{\rtf1\ansi\ansicpg936 {TITLE}{picture}\par See {link} \u-10179?\u-8704?}}"
    page = read_file(source.encode("gbk"))
    assert page.text == f"{TITLE}\nSee here 😀"
    assert [link.url for link in page.links] == ["http://a.test/x"]


def test_an_opendocument_text_keeps_headings_lists_and_notes_but_no_comments():
    note = "<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>Green"
    xml = (
        '<text:h text:outline-level="2">Tea</text:h><text:list><text:list-item><text:p>Add<text:s/>'
        f"tea{note}</text:p></text:note-body></text:note> now<office:annotation><text:p>Why?"
        "</text:p></office:annotation></text:p></text:list-item></text:list>"
    )
    page = read_file(make_opendocument("text", xml))
    assert page.markdown == "## Tea\n\n- Add tea[1] now\n\n  Green"
    assert [section.path for section in page.sections] == [("Tea",)]


def sheet(*rows):
    table = f'<table:table table:name="名单">{"".join(rows)}</table:table>'
    return make_opendocument("spreadsheet", table)


def row(*cells, times=1):
    inner = "".join(
        f'<table:table-cell table:number-columns-repeated="{repeats}">'
        f"{text and f'<text:p>{text}</text:p>'}</table:table-cell>"
        for text, repeats in cells
    )
    return f'<table:table-row table:number-rows-repeated="{times}">{inner}</table:table-row>'


def test_a_sheet_keeps_its_columns_and_skips_its_empty_rest():
    rest = row(("", 16384), times=10**6)
    page = read_file(sheet(row(("a", 2), ("b", 1), ("", 16000)), row(("", 2), ("c", 1)), rest))
    assert page.filetype == "ods"
    assert page.markdown == "## 名单\n\n| a | a | b |\n| --- | --- | --- |\n|  |  | c |"


def test_a_book_is_read_in_its_own_order_and_its_inner_links_lead_nowhere():
    first = '<?xml version="1.0"?><html><script/><h1 id="a">One</h1><a href="next.xhtml">On</a>'
    page = read_file(make_epub(first, '<h1>Two</h1><a href="http://a.test/">Out</a>'))
    assert page.text == "One\nOn\nTwo\nOut"
    assert [(section.title, section.fragment) for section in page.sections] == [
        ("One", ""),
        ("Two", ""),
    ]
    assert [link.url for link in page.links] == ["http://a.test/"]


def test_a_saved_page_with_padded_lines_reads_the_same():
    assert read_file(FILES["mht"].replace(b"\n", b"  \r\n")) == read_file(FILES["mht"])


def test_a_saved_page_has_the_links_of_the_page_that_was_saved():
    page = read_file(make_mht(f'<p>{SENTENCE}<a href="b">附件</a></p>', "http://a.test/x/a"))
    assert [link.url for link in page.links] == ["http://a.test/x/b"]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", None])
def test_each_document_in_a_zip_is_a_section_under_its_name(encoding):
    members = {
        "附件/办法.docx": make_docx("一、总则", SENTENCE),
        "附件/更多.zip": make_zip({"名单.pdf": make_pdf(["示范项目"])}, encoding),
        "说明.txt": "请按_时_报送各项材料，逾期不再受理。".encode("gbk"),
        "损坏.pdf": b"%PDF-",
        "公章.png": b"\x89PNG",
        "__MACOSX/._说明.txt": b"\0",
    }
    page = read_file(make_zip(members, encoding), "材料.zip")
    assert [section.path for section in page.sections] == [
        ("附件/办法.docx",),
        ("附件/办法.docx", "一、总则"),
        ("附件/更多.zip",),
        ("附件/更多.zip", "名单.pdf"),
        ("说明.txt",),
        ("损坏.pdf",),
    ]
    assert page.title == "材料.zip"
    assert all(words in page.text for words in (SENTENCE, "示范项目", "按_时_报送"))
    assert_sections_cover(page)


def understated(body):
    """The same ZIP file, whose directory says that its only member has ten bytes."""
    start = body.rindex(b"PK\x01\x02") + 24
    return body[:start] + struct.pack("<I", 10) + body[start + 4 :]


LOCKED_BOOK = {"META-INF/encryption.xml": '<e><CipherReference URI="book/第%200.xhtml"/></e>'}
LOCKED_TEXT = {"META-INF/manifest.xml": "<m:encryption-data/>"}
HALF = make_zip({"a.txt": "word " * 120_000})
REFUSED = {
    "a site": (make_zip({"index.html": "<p>Home", "a.html": "<p>A"}), Cause.UNSUPPORTED),
    "a program": (make_zip({"README.md": "Run it", "src/main.c": ""}), Cause.UNSUPPORTED),
    "a manual": (make_zip({f"{n}.txt": "Text" for n in range(21)}), Cause.UNSUPPORTED),
    "too many": (make_zip({f"{n}.pdf": "" for n in range(201)}), Cause.TOO_LARGE),
    "too deep": (make_zip({"b.zip": make_zip({"c.zip": FILES["zip"]})}), Cause.TOO_COMPLEX),
    "a bomb": (make_zip({"a.txt": bytes(2**21)}), Cause.TOO_LARGE),
    "a bomb in parts": (make_zip({"a.zip": HALF, "b.zip": HALF}), Cause.TOO_LARGE),
    "a bomb in hiding": (understated(make_zip({"a.txt": bytes(2**21)})), Cause.CORRUPT),
    "repeated cells": (sheet(row(("x", 10**4), times=10**9)), Cause.TOO_LARGE),
    "deep XML": (make_opendocument("text", "<a>" * 9999 + "</a>" * 9999), Cause.TOO_COMPLEX),
    "entities": (make_zip({"OFD.xml": '<!DOCTYPE a [<!ENTITY e "e">]><a>&e;</a>'}), Cause.CORRUPT),
    "a locked book": (make_epub("<p>x", extra=LOCKED_BOOK), Cause.ENCRYPTED),
    "a locked text": (make_opendocument("text", "", LOCKED_TEXT), Cause.ENCRYPTED),
    "a cut ZIP": (FILES["zip"][:-30], Cause.CORRUPT),
    "a cut RTF": (FILES["rtf"][:-30], Cause.CORRUPT),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refused_file_names_its_cause(name, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2**20)
    body, cause = REFUSED[name]
    assert cause_of(body) == cause


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["储 能 补 贴 办 法"], "储能补贴办法"),
        (["2 0 2 6 年 度 储 能 补 贴"], "2026年度储能补贴"),
        (["关于 储 能补 贴 ， 见 PDF 文件"], "关于储能补贴，见 PDF 文件"),
        (list("储能补贴"), "储能补贴"),
        (["张三 李四 王小明"], "张三 李四 王小明"),
    ],
)
def test_han_characters_that_are_set_apart_are_put_together(lines, text):
    assert read_file(make_pdf(lines)).text == text


def test_radicals_are_read_as_the_characters_that_they_look_like():
    page = read_file(make_ofd(("⽤⼾ ⼈⺠ ⻓⻘⻁ ⾭⻑⻲", 20, 20, 5)))
    assert page.text == "用户 人民 长青虎 青長亀"
