"""The title, authors, abstract and references of a research paper, from the lines of its pages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, takewhile

from jujiao.core.pages import Field
from jujiao.extract.cleaning import clean_line, letters_of
from jujiao.extract.records import as_fields
from jujiao.text.folding import HAN

_NUMBER = r"(?:(?:\d{1,2}|[IVX]{1,4})\.? ?)?"
_ABSTRACT = re.compile(
    r"[\[【［]?(?:A ?(?:bstract|BSTRACT)(?![a-z]| [a-z])|(?:内容)?摘 ?要)[\]】］]? ?[:：.—–-]? ?"
)
_KEYWORDS = re.compile(
    r"(?i)[\[【［]?(?:key ?words|index terms|关 ?键 ?[词字]|關鍵[詞字])[\]】］]? ?[:：.—–-]? ?"
)
_AFTER_ABSTRACT = re.compile(
    rf"(?i){_NUMBER}(?:introduction|background|引 ?言|前 ?言|绪 ?论)$"
    r"|(?:1\.?|I\.) [^\W\d][^.,，。]{1,50}$"
    r"|CCS Concepts|中图分类号"
)
_REFERENCES = re.compile(
    rf"(?i){_NUMBER}[\[【［]?(?:r ?eferences|bibliography|works cited|[参參] ?考 ?文 ?[献獻])"
    r"[\]】］]? ?[:：]?"
)
_AFTER_REFERENCES = re.compile(
    r"(?i)(?:[A-Z]\.? )?(?:appendi(?:x|ces)\b|acknowledge?ments?$|附 ?录|致 ?谢|作者简介)"
)
_NUMBERED = re.compile(r"[\[［][\w+]{1,10}[\]］] ?|\d{1,3}\. ")
_SURNAME_FIRST = re.compile(r"[A-Z][\w'’-]+,? (?:[A-Z]\.|[A-Z][\w'’-]+[,. ])")
_AFFILIATION = re.compile(
    r"(?i)@|universit|institut|department|college|school|laborator|\blabs?\b|research|\binc\b"
    r"|\bcent(?:er|re)\b|corporation|academy|大学|大學|学院|研究[所院室]|实验室|公司|中心"
)
_AUTHOR_SEPARATOR = re.compile(r"[,;，；、·&*∗†‡§\d]+|\band\b")
_LATIN_NAME = re.compile(r"[^\W\da-z][\w.'’-]*(?: (?:[^\W\da-z][\w.'’-]*|van|von|de|der)){1,3}")
_HAN_NAME = re.compile(rf"(?<![{HAN}])(?:[{HAN}] [{HAN}]|[{HAN}]{{2,4}})(?![{HAN}])")
# By judgement: about a page for the title and authors, and a column for the abstract.
_FRONT_LINES = 60
_ABSTRACT_LINES = 40


@dataclass(frozen=True, slots=True)
class Paper:
    title: str
    authors: list[str]
    abstract: str
    keywords: list[str]
    references: list[str]

    def fields(self) -> tuple[Field, ...]:
        return as_fields(
            [
                ("title", [self.title]),
                ("author", self.authors),
                ("abstract", [self.abstract]),
                ("keywords", self.keywords),
                ("reference", self.references),
            ]
        )


def read_paper(pages: Sequence[Sequence[str]], title: str) -> Paper | None:
    """Return the parts of a research paper, or None if there is no abstract near the start."""
    lines = list(chain.from_iterable(pages))
    start = next((n for n, line in enumerate(lines[:_FRONT_LINES]) if _ABSTRACT.match(line)), None)
    if start is None:
        return None
    rest = lines[start : start + _ABSTRACT_LINES]
    rest[0] = _ABSTRACT.sub("", rest[0], count=1)
    abstract = takewhile(
        lambda line: not (_KEYWORDS.match(line) or _AFTER_ABSTRACT.match(line)), rest
    )
    keywords = next((line[m.end() :] for line in rest if (m := _KEYWORDS.match(line))), "")
    return Paper(
        title=title,
        authors=[name for line in _after_title(lines[:start], title) for name in _names(line)],
        abstract=clean_line("\n".join(abstract)),
        keywords=[word.strip(" .。") for word in re.split("[,;，；、·]", keywords)],
        references=_references(lines[start:]),
    )


def _after_title(front: list[str], title: str) -> list[str]:
    key = letters_of(title)
    ends = (
        n for n, line in enumerate(front) if letters_of(line) and key.endswith(letters_of(line))
    )
    return front[next(ends, 0) + 1 :]


def _names(line: str) -> Iterator[str]:
    if _AFFILIATION.search(line):
        return
    for part in map(str.strip, _AUTHOR_SEPARATOR.split(line)):
        if _HAN_NAME.match(part):
            yield from (name.replace(" ", "") for name in _HAN_NAME.findall(part))
        elif _LATIN_NAME.fullmatch(part):
            yield part


def _references(lines: list[str]) -> list[str]:
    headings = [number for number, line in enumerate(lines) if _REFERENCES.fullmatch(line)]
    if not headings:
        return []
    section = list(
        takewhile(lambda line: not _AFTER_REFERENCES.match(line), lines[headings[-1] + 1 :])
    )
    is_numbered = bool(section and _NUMBERED.match(section[0]))
    entries: list[list[str]] = []
    for line in section:
        if is_numbered and (mark := _NUMBERED.match(line)):
            entries.append([line[mark.end() :]])
        elif not entries or (not is_numbered and _starts_entry(entries[-1], line)):
            entries.append([line])
        else:
            entries[-1].append(line)
    return [clean_line("\n".join(entry)) for entry in entries]


def _starts_entry(entry: list[str], line: str) -> bool:
    """In a list by author and year, a name follows the full stop that ends an entry."""
    return entry[-1].endswith((".", "。")) and bool(
        _SURNAME_FIRST.match(line) or _HAN_NAME.match(line)
    )
