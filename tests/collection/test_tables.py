"""A query's hits as a spreadsheet."""

import csv
import io

import pytest
from openpyxl import load_workbook

from tests.support.running import write_rows
from tests.support.sites import prose

REPRINT = f"储能补贴办法 {prose(1, 200)}"
ROWS = [
    {"url": "http://a.test/1", "title": "=1+1", "text": REPRINT, "published": "2024-03-05"}
    | {"fields": {"文号": ["〔2024〕7号"]}},
    {"url": "http://b.test/1", "title": "=1+1", "text": REPRINT, "published": "2024-04-05"},
    {"url": "http://a.test/2", "text": "储能电站", "published": "1850-01-01"},
]


@pytest.fixture
def filled(collection, tmp_path):
    collection.import_paths(write_rows(tmp_path / "rows.jsonl", ROWS))
    return collection


def written(export, format):
    export.write(file := io.BytesIO(), format)
    return io.BytesIO(file.getvalue())


def test_a_query_exports_its_full_hits_with_each_story_once(filled):
    def urls(query, **options):
        return sorted(page.url for page in filled.export(query, **options))

    assert urls("储能 补贴") == ["http://a.test/1"]
    assert urls("储能 site:b.test") == ["http://b.test/1"]
    assert urls("储能 补贴", everything=True) == ["http://a.test/1", "http://b.test/1"]
    assert urls("风电") == []


def test_both_tables_have_the_site_the_dates_and_the_fields(filled):
    sheet = load_workbook(written(filled.export("储能"), "xlsx")).active
    headings, *rows = sheet.values
    rows = {row[1]: dict(zip(headings, row, strict=True)) for row in rows}
    row = rows["http://a.test/1"]
    assert (row["title"], row["site"], row["文号"]) == ("=1+1", "a.test", "〔2024〕7号")
    assert (row["published"].year, row["first_seen"]) == (2024, row["changed"])
    assert rows["http://a.test/2"]["published"] == "1850-01-01"
    assert not any(cell.data_type == "f" for row in sheet.rows for cell in row)
    (row,) = csv.DictReader(io.TextIOWrapper(written(filled.export("补贴"), "csv"), "utf-8-sig"))
    assert (row["title"], row["site"], row["文号"]) == ("'=1+1", "a.test", "〔2024〕7号")
