import pytest

from jujiao.text.file_titles import file_title


@pytest.mark.parametrize(
    ("label", "title"),
    [
        ("附件1：2026年示范项目名单.xlsx", "2026年示范项目名单"),
        ("附件2026年示范项目名单", "附件2026年示范项目名单"),
        ("附件 二、申报表（word，20KB）", "申报表"),
        ("附件：1.申报指南.pdf；", "申报指南"),
        ("2.5万吨产能名单", "2.5万吨产能名单"),
        ("附件管理办法", "附件管理办法"),
        ("Annex B: Tariff schedule (PDF, 1.2 MB)", "Tariff schedule"),
        ("Download the application form [DOCX]", "application form"),
        ("Attachment theory in schools", "Attachment theory in schools"),
        ("ISO 15118 guide", "ISO 15118 guide"),
    ],
)
def test_the_packaging_is_taken_off(label, title):
    assert file_title(label) == title


@pytest.mark.parametrize(
    "label",
    [
        *"附件 附件1 附件１ 【附件一】 附件1-2： 附表3 点击下载 查看原文 Sheet1 工作表1".split(),
        *"P020261229005.xlsx W020261229.pdf 1.pdf scan_0001.pdf download.php".split(),
        *("", "Annex A", "Attachment 2", "PDF", "Download PDF", "click here"),
        "3fa85f64-5717-4562-b3fc-2c963f66afa6.docx",
    ],
)
def test_what_names_nothing(label):
    assert file_title(label) == ""
