"""The number and the issuing body of a Chinese official notice, as fields of its record."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

from jujiao.extract.dates import without_date
from jujiao.extract.records import Record
from jujiao.text.folding import HAN

_NUMBER = re.compile(
    rf"(?P<series>[{HAN}]{{1,16}})[〔\[【(](?P<year>\d{{4}})[〕\]】)](?P<serial>第?\d{{1,5}}[号號])"
)
_ORDER_NUMBER = re.compile(rf"[{HAN}]{{0,24}}(?:令|公告|通告)?(?:\d{{4}}年)?第\d{{1,5}}[号號]")
_ISSUER = re.compile(
    rf"[{HAN}]{{1,30}}(?:政府|[局厅廳部委署院办处会]|办公室|中心|大学|学校|公司|银行|集团|支队|大队)"
)
_NUMBER_LABEL = re.compile(r"(?:发文字号|发文文号|文件编号|文件字号|文号|發文字號):?")
_ISSUER_LABEL = re.compile(r"(?:发文|发布|制发|印发|颁布|發文)(?:机关|机构|单位|部门|機關):?")
_NEXT_LABEL = re.compile(
    r"(?:(?:发[布文]|成文|公开)(?:日期|时间|字号|方式|机关|机构|单位)|主题分类|文号|来源):.*"
)
_HINT = re.compile("[号號]|机[关构]|機關|单位|部门")
"""Every number and label has one of these, and they are much quicker to look for."""
_HAN_DATE = re.compile(r"[〇○零一二三四五六七八九]{4}年.{1,2}月.{1,3}日")
_DATE_ENDS = tuple("日0123456789")
_LINE_LENGTH = 120
_COSIGNERS = 6


def notice_record(title: str, opening: Sequence[str], closing: Sequence[str]) -> Record:
    """Returns `document_number` and `issuer`, as far as the page has them.

    `opening` has the lines around the title, and `closing` the last of the text. A number in a
    sentence is that of another document, and is left.
    """
    opening = [line for line in opening if len(line) <= _LINE_LENGTH]
    opening = list(map(_compact, opening)) if _HINT.search("".join(opening)) else []
    numbers = (*_labelled(_NUMBER_LABEL, opening), *opening, _compact(title).partition("(")[2])
    issuers = (
        [name for name in _labelled(_ISSUER_LABEL, opening) if _ISSUER.fullmatch(name)][:1]
        or _signers(closing)
        or _names(title.partition("关于")[0] if "关于" in title else "")
    )
    return {"document_number": list(filter(None, map(_as_number, numbers)))[:1], "issuer": issuers}


def _compact(line: str) -> str:
    """Labels are spaced out to align, as in 文　　号, and digits may be full-width."""
    return "".join(unicodedata.normalize("NFKC", line).split())


def _labelled(label: re.Pattern[str], lines: list[str]) -> Iterator[str]:
    """What follows a label, on its line or in the next cell."""
    for line, following in pairwise([*lines, ""]):
        if match := label.search(line):
            yield _NEXT_LABEL.sub("", line[match.end() :]) or following


def _as_number(text: str) -> str:
    """The number that is all of the text, with the brackets that the national standard sets."""
    text = text.strip("()")
    if match := _NUMBER.fullmatch(text):
        return f"{match['series']}〔{match['year']}〕{match['serial']}"
    return text if _ORDER_NUMBER.fullmatch(text) and not text.startswith("第") else ""


def _signers(closing: Sequence[str]) -> list[str]:
    """The bodies that sign above the closing date, or before it on its line."""
    for number, line in reversed(list(enumerate(closing))):
        if len(line) > _LINE_LENGTH or not line.endswith(_DATE_ENDS):
            continue
        rest = without_date(_HAN_DATE.sub("2000-01-01", line))
        if len(rest) == 1 or rest[1].strip(" 日"):
            continue
        signers = _names(rest[0])
        for above in reversed(closing[max(0, number - _COSIGNERS) : number]):
            if not (names := _names(above)):
                break
            signers = names + signers
        if signers:
            return signers
    return []


def _names(text: str) -> list[str]:
    """The bodies that the text lists, if it does nothing else."""
    names = text.replace("、", " ").split()
    return names if all(map(_ISSUER.fullmatch, names)) else []
