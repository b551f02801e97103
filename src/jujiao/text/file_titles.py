"""What a link's label or a document's title says about a file, once the packaging is taken off."""

import re

FILE_SUFFIXES = "pdf|docx?|xlsx?|pptx?|wps|et|ofd|rtf|od[tsp]|epub|mht|csv|txt|zip|rar"
"""The endings of the files that notices have attached, as alternatives for a pattern."""
WEB_PAGE_ENDINGS = (".html", ".htm", ".shtml", "/")
"""A URL that ends so is taken for no file's."""

_NUMBER = r"(?:\d{1,2}(?:[-.]\d{1,2})?(?!\d)|[一二三四五六七八九十]{1,3})"
_NUMBERING = re.compile(
    rf"""(?: [\[【(（]? (?: 相关 )? 附[件表录錄] (?: 下载 )? \ ? {_NUMBER}? [\]】)）]?
             (?: (?<= [^件表录錄载] ) | (?= \W | $ ) )
           | (?: attachment | annex | appendix | enclosure | exhibit ) s? \b
             (?: \ (?: no\.\ ? )? (?: {_NUMBER} | [a-z] | [ivx]+ ) \b | (?= \ ?[:：] | $ ) )
           | \d{{1,2}} [.、．] (?! \d{{1,2}} (?! \d ) )
           | (?: 点击 )? 下载 \ ? [:：] | download (?= [\ :] ) (?: \ the \b )?
         ) [\s:：.、．\-–—_]*""",
    re.IGNORECASE | re.VERBOSE,
)
_SIZE = r"\d[\d.,]*\ ?(?:[kmg]i?b?|bytes|pages)"
_FORMAT = rf"(?:{FILE_SUFFIXES}|word|excel|{_SIZE}|下载|预览|download)"
_PACKAGING = re.compile(
    rf"""(?: \.(?:{FILE_SUFFIXES})
           | [\[【(（] \ ? {_FORMAT} (?: [\ ,，;|/-]+ {_FORMAT} )* \ ? [\]】)）]
           | \ (?: 点击 )? (?: 下载 | 预览 ) | \ \d [\d.,]* \ ? [km]b
         ) [\s,，;；。]* $""",
    re.IGNORECASE | re.VERBOSE,
)
_SAYS_NOTHING = re.compile(
    rf"""\W* (?: (?: 请 | 点击 | 单击 | 此处 | 这里 | 在线 | 下载 | 查看 | 预览 | 打开 | 阅读 | 附件
                  | 文件 | 文档 | 全文 | 原文 | 正文 | 详情 | 详见 | 链接 | 地址 | 版本? | 格式
                  | 扫描件? | 工作[表簿] | 新建 | 副本 | 未命名
                  | (?: click | here | download | view | open | read | see | more | the | this | as
                      | in | full | text | file | document | attached | link | version | format
                      | draft | final | confidential | of
                      | print | scan(?:ned)? | image | sheet | table | page | untitled | copy
                      | attachment | annex | microsoft | word | excel | php | jsp | aspx?
                      | {FILE_SUFFIXES} ) (?![a-z])
                  | \d+ ) [\W_]* )*+""",
    re.IGNORECASE | re.VERBOSE,
)
# A name that a program made up, such as P020261229005 or a hash, or a URL.
_MACHINE_NAME = re.compile(r"(?=.*\d{5}|[\da-f-]{16,}$)[\w.%-]+|https?://\S+", re.I | re.ASCII)
_LONGEST = 300


def file_title(label: str) -> str:
    """Returns "名单" for "附件1：名单.xlsx (20 KB)", and an empty string if no name is left."""
    title = label[:_LONGEST].strip()
    while numbering := _NUMBERING.match(title):
        title = title[numbering.end() :]
    while packaging := _PACKAGING.search(title):
        title = title[: packaging.start()]
    title = title.strip(" :：,，;；。")
    return "" if _SAYS_NOTHING.fullmatch(title) or _MACHINE_NAME.fullmatch(title) else title
