from base64 import b64decode

import pytest

from benchmarks.data import rows
from jujiao.core.errors import PageError
from tests.support.documents import read_page

SIMPLIFIED = "朱镕基在会议上指出，我们要认真研究经济发展中的问题。"
TRADITIONAL = "我們在會議上指出，要認真研究經濟發展中的問題。"
LATE_LABEL = f"<!--{'x' * 2500}--><meta charset=gbk>"


@pytest.mark.parametrize(
    ("head", "text", "encoding", "content_type"),
    [
        ("<meta charset=gb2312>", SIMPLIFIED, "gbk", "text/html"),
        ("", SIMPLIFIED, "gbk", "text/html; charset=GB2312"),
        ("", SIMPLIFIED, "gbk", "text/html"),
        ("", TRADITIONAL, "big5", "text/html"),
        (LATE_LABEL, SIMPLIFIED, "gbk", "text/html"),
        ("", SIMPLIFIED, "utf-8-sig", "text/html; charset=gbk"),
        ("", SIMPLIFIED, "utf-16", None),
    ],
    ids=range(7),
)
def test_the_text_is_what_a_browser_shows(head, text, encoding, content_type):
    body = f"{head}<p>{text}</p>".encode(encoding)
    assert read_page(body, content_type=content_type).text == text


@pytest.mark.parametrize("name", ["encodings", "documents"])
def test_real_files_are_read_by_their_bytes_alone(shared_data, name):
    missed = []
    files = list(rows(shared_data / "formats" / f"{name}.jsonl.xz"))
    for file in files:
        page = read_page(b64decode(file["bytes_b64"]), "file:///file", content_type=None)
        if file["must_contain"] not in f"{page.title}\n{page.text}\n{page.aside}":
            missed.append(file["id"])
    assert files
    assert missed == []


def test_a_real_workbook_that_is_cut_off_is_not_taken_for_whole(shared_data):
    files = rows(shared_data / "formats" / "documents.jsonl.xz")
    body = next(b64decode(file["bytes_b64"]) for file in files if file["id"].endswith(".xls"))
    with pytest.raises(PageError, match="cut off"):
        read_page(body[: len(body) * 3 // 4])
