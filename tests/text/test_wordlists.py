import pytest

from jujiao.core.errors import InputError
from jujiao.text.wordlists import read_synonyms, read_words

WORDS = """# mine
聚焦爬虫 100 n

  云计算\t5
凱特琳 nz
C#  # a language
big data
甲，乙、丙
云计算
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_words_however_saved(encoding, newline):
    words = read_words(WORDS.replace("\n", newline).encode(encoding))
    assert words == ("聚焦爬虫", "云计算", "凱特琳", "C#", "big data", "甲", "乙", "丙")


def test_another_encoding_is_named_not_misread():
    with pytest.raises(InputError, match="line 2 is not UTF-8"):
        read_words("ok\n聚焦爬虫".encode("gbk"))


def test_synonyms():
    data = "电脑　计算机\nML, machine learning，机器学习,\nalone\n# none\n".encode()
    assert read_synonyms(data) == (("电脑", "计算机"), ("ML", "machine learning", "机器学习"))
