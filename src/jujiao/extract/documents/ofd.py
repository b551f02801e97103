"""OFD files (GB/T 33190), the fixed-layout format of Chinese official documents."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from xml.etree.ElementTree import Element

from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.pages import Page, PrintedLine
from jujiao.extract.documents.package import Package, member_at
from jujiao.extract.documents.printed import headline_of, page_from_print, text_lines
from jujiao.extract.wrapping import columns_of

_DEFAULT_SIZE = 4.0
"""In millimetres, about 11 points."""


class _Run(NamedTuple):
    """Characters that are drawn together. Lengths are in millimetres."""

    text: str
    left: float
    right: float
    baseline: float
    size: float


def read_ofd(url: str, package: Package) -> Page:
    """Read the text of the pages, in the order in which it is drawn."""
    root = package.xml("OFD.xml")
    if not (documents := [member_at(e.text or "", "") for e in root.iterfind(".//{*}DocRoot")]):
        raise PageError(Cause.CORRUPT, "it names no document")
    pages = [lines for name in dict.fromkeys(documents) for lines in _pages(package, name)]
    return page_from_print(
        url,
        "ofd",
        [text_lines(line.text for line in lines) for lines in pages],
        title=root.findtext(".//{*}DocInfo/{*}Title", ""),
        headline=headline_of(pages[0]) if pages else "",
        author=root.findtext(".//{*}DocInfo/{*}Author", ""),
    )


def _pages(package: Package, name: str) -> Iterator[list[PrintedLine]]:
    """Yield each page's lines. Those of a template, such as a letterhead, come at its first use."""
    document = package.xml(name)
    templates = {
        template.get("ID"): member_at(template.get("BaseLoc", ""), name)
        for template in document.iterfind(".//{*}TemplatePage")
    }
    listed = document.iterfind("{*}Pages/{*}Page")
    for location in dict.fromkeys(member_at(page.get("BaseLoc", ""), name) for page in listed):
        page = package.xml(location)
        used = [templates.pop(use.get("TemplateID"), "") for use in page.iterfind("{*}Template")]
        layers = [*map(package.xml, filter(None, used)), page]
        yield [line for layer in layers for line in _lines(layer)]


def _lines(page: Element) -> Iterator[PrintedLine]:
    line: list[_Run] = []
    for run in (run for text in page.iterfind(".//{*}TextObject") for run in _runs(text)):
        if line and abs(run.baseline - line[-1].baseline) > max(run.size, line[-1].size) / 2:
            yield PrintedLine("".join(part.text for part in line), line[0].size)
            line = []
        # Latin words are a quarter of the type's size apart; Han characters may be spread wider.
        if line and run.left - line[-1].right > run.size * (0.2 if run.text.isascii() else 0.9):
            run = run._replace(text=" " + run.text)
        line.append(run)
    if line:
        yield PrintedLine("".join(part.text for part in line), line[0].size)


def _runs(text_object: Element) -> Iterator[_Run]:
    left, top = _numbers(text_object.get("Boundary"), [0, 0])
    scale_x, _, _, scale_y, shift_x, shift_y = _numbers(text_object.get("CTM"), [1, 0, 0, 1, 0, 0])
    [size] = _numbers(text_object.get("Size"), [_DEFAULT_SIZE])
    x = y = 0.0
    for code in text_object.iterfind("{*}TextCode"):
        if text := code.text:
            [x], [y] = _numbers(code.get("X"), [x]), _numbers(code.get("Y"), [y])
            steps = _total_advance(code.get("DeltaX", ""))
            width = steps + size * columns_of(text[-1] if steps else text) / 2
            start, baseline = left + shift_x + x * scale_x, top + shift_y + y * scale_y
            yield _Run(text, start, start + width * scale_x, baseline, abs(size * scale_y))


def _total_advance(steps: str) -> float:
    """Add up a list of steps, in which `g 3 5.6` stands for three steps of 5.6."""
    total, words = 0.0, iter(steps.split())
    for word in words:
        group = f"{next(words, '')} {next(words, '')}" if word == "g" else f"1 {word}"
        total += math.prod(_numbers(group, [0, 0]))
    return total


def _numbers(value: str | None, default: list[float]) -> list[float]:
    """Return as many numbers as `default` has, or `default` itself if the value lacks them."""
    with suppress(ValueError):
        numbers = [float(word) for word in (value or "").split()[: len(default)]]
        if len(numbers) == len(default) and all(map(math.isfinite, numbers)):
            return numbers
    return default
