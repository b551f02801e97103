"""Text as a reader sees it: no stray spaces, invisible marks or injected readings."""

import re

from jujiao.text.folding import HAN

_WIDE = f"{HAN}\u3001-\u303f\u3040-\u30ff\uff01-\uff60“”‘’"
# Chinese has no spaces between words, so a line break in the source stands for nothing.
_BREAK_IN_HAN = re.compile(rf"(?<=[{_WIDE}])[ \t]*+[\r\n][ \t\r\n]*+(?=[{_WIDE}])")
_HAS_HAN = re.compile(f"[{HAN}]")
_TONED = "āáǎàēéěèīíǐìōóǒòūúǔùǖǘǚǜńňǹ"
_PINYIN = re.compile(rf"[(（](?<=[{HAN}].)[a-zü]{{0,4}}[{_TONED}][a-z]{{0,3}}[)）]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff\ufffe\uffff\ud800-\udfff]")


def clean_line(text: str) -> str:
    """Running text on one line."""
    if not text.isascii() and _HAS_HAN.search(text):
        if "\n" in text or "\r" in text:
            text = _BREAK_IN_HAN.sub("", text)
        text = _PINYIN.sub("", text)
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(_INVISIBLE.sub("", line).split())


def clean_code(text: str) -> str:
    """Preformatted text, which keeps its lines and their indents."""
    lines = [line.rstrip() for line in text.splitlines()]
    return _INVISIBLE.sub("", "\n".join(lines)).strip("\n")
