"""Bylines, date lines and reprint notes: what each site puts around a text in its own way."""

import re

from jujiao.text.folding import fold

EDGE_LENGTH = 400
"""Credits are looked for in this many characters at each end of a text."""
EDGE_SENTENCES = 5

_SENTENCE_END = re.compile(r"(?<=[\n。！？])|(?<=[a-z\d]{2}[.!?] )")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_CREDIT = re.compile(
    rf"""
      (?: 来源 | 出处 | 作者 | 编辑 | 责编 | 撰稿 | 供稿 | 校对 | 审核 | 发布者 | 发布人
        | (?: 发布 | 发表 | 更新 ) (?: 时间 | 日期 ) | (?: 阅读 | 浏览 | 点击 | 访问 ) \w{{0,2}}
        | \b (?: source | author | editor | views | via ) ) \ ? [:|]
    | 转载 | 转自 | 原标题 | 原文(?: 链接 | 地址 ) | 版权 | 免责声明 | 发[布表]于 | 文/ | 本文来
    | ^\W* (?: 本报 )? 记者 [\ :]
    | ^\W* by\ (?! {_MONTH}\ \d | the\  ) [a-z] .{{0,70}} $
    | ^\W* (?: last\ )? (?: posted | published | updated | modified | written | edited ) \b
    | \b (?: reprinted | reposted | republished | syndicated | copyright | all\ rights\ reserved
           | (?: originally | first )\ (?: published | posted | appeared ) ) \b | ©
    # A date among a few names, with no label or sentence around it, or a date alone.
    | ^ [^:。]{{0,40}} \  (?: \d{{4}} [-/.年] \d\d? [-/.月] \d\d? 日? | {_MONTH}\ \d\d?,\ \d{{4}} )
      [\d:\ ]* $
    | ^ (?: [\W\d年月日时分秒] | \b{_MONTH}\b | \b[ap]m\b )* $
    """,
    re.VERBOSE,
)


def without_credits(text: str) -> str:
    """Return the text without the credits among its first and last few sentences."""
    edge = min(EDGE_LENGTH, len(text) // 2)
    *opening, cut_off = _SENTENCE_END.split(text[:edge])
    cut_on, *closing = _SENTENCE_END.split(text[len(text) - edge :])
    return "".join(
        [
            *(line for line in opening[:EDGE_SENTENCES] if not _is_credit(line)),
            *opening[EDGE_SENTENCES:],
            cut_off + text[edge : len(text) - edge] + cut_on,
            *closing[:-EDGE_SENTENCES],
            *(line for line in closing[-EDGE_SENTENCES:] if not _is_credit(line)),
        ]
    )


def _is_credit(sentence: str) -> bool:
    return _CREDIT.search(fold(sentence).strip()) is not None
