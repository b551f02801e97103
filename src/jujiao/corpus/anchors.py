"""Anchor text: what other pages call a page, gathered from their links for the index."""

import re
from functools import lru_cache
from itertools import islice

from jujiao.text.folding import fold

TEXTS_PER_TARGET = 8
TEXT_LENGTH = 100
_COUNTED_PER_TARGET = 3 * TEXTS_PER_TARGET

_SIGNS_AROUND = " .,:;!?…·•|/-–—_*<>«»‹›←→↑↓↩¶§^()[]{}【】《》〈〉「」“”\"'。、"
_NAVIGATION = re.compile(
    r"""
    (?: (?: go\ | back\ )? (?: to\ )? (?: the\ )?
        (?: next | prev(?:ious)? | first | last | older | newer | home | main | top | up | back
          | index | contents | table\ of\ contents | this )
        (?: \ ? (?: page | posts? | article | chapter | section | topic | entries | link ) )?
      | (?: (?: click | read | see | learn | view | show | find\ out | continue ) \ ? )?
        (?: here | more | all | details | reading | full\ (?: story | article | text ) )?
      | (?: perma )? link | source | edit | reply | print | share | download | skip\ to\ .*
      | (?: page\ )? \d{1,3} | https?://\S+
      | [上下前后] 一? [页篇章节条级] | [首尾末主] 页 | 第? \d+ 页 | 后退 | 前进 | 起始页
      | (?: 返回 | 回到? ) (?: 首页 | 主页 | 顶部 | 列表 | 目录 | 上一?[页级] )? | 目录 | 索引
      | 请? (?: 点击 | 单击 | 点 )? (?: 这里 | 此处 | 此 )?
        (?: 查看 | 阅读 | 了解 | 进入 | 下载 )? (?: 更多 | 详情 | 详细 | 全文 | 原文 | 全部 )?
      | 链接 | 编辑 | 回复 | 打印 | 分享
    )
    """,
    re.VERBOSE,
)


class AnchorTexts:
    """Collects each target's most used anchor texts, in bounded memory."""

    def __init__(self) -> None:
        self._uses: dict[int, dict[str, int]] = {}

    def add(self, target_id: int, anchor: str, in_content: bool = True) -> None:
        """Count a link. A menu repeats on every page, so its text counts only once."""
        text = descriptive_text(anchor)
        if not text:
            return
        uses = self._uses.setdefault(target_id, {})
        if text in uses:
            uses[text] += in_content
        elif len(uses) < _COUNTED_PER_TARGET:
            uses[text] = 1
        elif in_content:
            # The first texts stay for good, so that a stream of rare ones changes nothing.
            del uses[min(islice(uses, TEXTS_PER_TARGET, None), key=uses.__getitem__)]
            uses[text] = 1

    def text_of(self, target_id: int) -> str:
        """Return the target's distinct folded anchors, one a line and the most used first.

        A change costs a reindexing, so uses are compared by their order of magnitude alone.
        """
        uses = self._uses.get(target_id, {})
        ranked = sorted(uses, key=lambda text: -(uses[text].bit_length() // 2))
        return "\n".join(ranked[:TEXTS_PER_TARGET])


@lru_cache(maxsize=2**14)
def descriptive_text(anchor: str) -> str:
    """Return the tidied anchor, or "" if it only says where to click, as "next" does."""
    text = " ".join(fold(anchor[:TEXT_LENGTH]).split())
    return "" if _NAVIGATION.fullmatch(text.strip(_SIGNS_AROUND)) else text
