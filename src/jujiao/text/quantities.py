"""Numbers that mean something only with what they count: 2024年, 3.5万 and 国发〔2024〕5号."""

import re

from jujiao.text.folding import HAN

_MEASURES = "年月日号时点分秒周天岁万亿千百元个条款项章节届期次名人家件级米吨度"
_QUANTITY = rf"(?<![a-z\d.])(?:\d{{1,12}}(?:[.,]\d{{1,12}}){{0,4}}[{_MEASURES}])+"
# Round brackets have become spaces by now. Of a long run, only the end is the issuer's name.
_ISSUER = rf"(?<![{HAN}])[{HAN}]{{1,4}}|[{HAN}]{{2}}"
_DOCUMENT_NUMBER = rf"(?:{_ISSUER})?[ 〔\[【]*(?:19|20)\d\d[ 〕\]】]+第?\d+号"
_PATTERN = re.compile(f"{_DOCUMENT_NUMBER}|{_QUANTITY}")


def quantities(folded: str) -> list[str]:
    """Return the stretches of a query that a full hit must have in one piece."""
    return [] if folded.isascii() else _PATTERN.findall(folded)
