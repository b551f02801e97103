import json

import pytest
import xlsxwriter

from jujiao import Collection, InputError
from jujiao.cli.seed_files import read_seed_file
from tests.support.running import jujiao

A, B = "https://a.example/", "https://b.example/x,y"


def read(path):
    problems = []
    seeds = [(seed.url, seed.weight) for seed in read_seed_file(path, problems.append)]
    return seeds, list(map(str, problems))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_table_gives_its_urls_and_only_the_numbers_headed_as_weights(
    tmp_path, encoding, delimiter
):
    rows = (
        f'名称|网址|排名|权重\r\n北京大学|{A}|7|2\r\n|||\r\n清华大学|"{B}"|8|\r\n复旦大学|暂无|9|'
    )
    (tmp_path / "sites.csv").write_bytes(rows.replace("|", delimiter).encode(encoding))
    seeds, (problem,) = read(tmp_path / "sites.csv")
    assert seeds == [(A, 2), (B, 1)]
    assert "line 5" in problem
    assert "复旦大学" in problem


def test_a_weight_that_is_no_number_is_named(tmp_path):
    (tmp_path / "sites.csv").write_text(f"url;weight\n{A};1,5\n")
    seeds, (problem,) = read(tmp_path / "sites.csv")
    assert (seeds, "weight 1,5" in problem) == ([], True)


def test_without_headings_a_number_after_the_url_is_its_weight(tmp_path):
    (tmp_path / "sites.csv").write_text(f"# mine\n{A}news,3\nb.example,a name\n")
    assert read(tmp_path / "sites.csv") == ([(f"{A}news", 3), ("http://b.example/", 1)], [])


def test_a_workbook_gives_the_urls_and_links_of_every_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "sites.xlsx") as workbook:
        first, second = workbook.add_worksheet(), workbook.add_worksheet()
        for number, row in enumerate([["Weight", "Name", "URL"], [2, "北京大学", A], [1, "复旦"]]):
            first.write_row(number, 0, row)
        second.write_url(0, 0, B, string="清华大学")
    done = jujiao("add", "--seeds", "sites.xlsx", "--dir", "data", cwd=tmp_path)
    assert "复旦" in done.stderr
    with Collection(tmp_path / "data") as collection:
        assert [(s.url, s.weight) for s in collection.settings.seeds] == [(A, 2), (B, 1)]


@pytest.mark.parametrize(
    "text",
    [
        f'<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p><DT><H3>Bar</H3><DL><DT><A HREF="{A}?a&amp;b"'
        f' ICON_URI="{A}icon.png">a.org</A><DT><A HREF="{B}">B</A>'
        '<DT><A HREF="javascript:location.href=1">Tool</A>',
        json.dumps({"children": [{"url": f"{A}?a&b"}, {"uri": B}, {"uri": "place:sort=8"}]}),
    ],
)
def test_bookmarks(tmp_path, text):
    (tmp_path / "bookmarks").write_text(text)
    seeds, problems = read(tmp_path / "bookmarks")
    assert (seeds, len(problems)) == ([(f"{A}?a&b", 1), (B, 1)], 1)


@pytest.mark.parametrize("data", [b"PK\x03\x04 and no more", b"\x89PNG\0\0\0"])
def test_another_kind_of_file_is_refused(tmp_path, data):
    (tmp_path / "sites").write_bytes(data)
    with pytest.raises(InputError, match="sites"):
        read(tmp_path / "sites")
