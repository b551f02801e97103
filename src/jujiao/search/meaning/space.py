"""What a model's vectors are measured from, so that their cosines say how alike two texts are.

A model's vectors all point much the same way: with the default one, unrelated texts have a cosine
of 0.76 and a title has 0.88 with its own page. Measured from the middle of some everyday texts,
those become 0.1 and 0.6. The collection's own mean would serve no better, and it has none to speak
of while it has few vectors.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from jujiao.embedding.embedder import EmbeddingModel
from jujiao.index.vectors import Vector

QUERY_TOKENS = 64

_EVERYDAY = """
    history|weather forecast|What is the price?|a new law|football match|music|How does it work?
    medical research|school and students|company report|travel guide|software|food
    animals and plants|government notice|family life
    The meeting was held on Monday, and a number of questions were discussed.
    Scientists have found that the method gives better results in most cases.
    She opened the door and walked out into the street.
    Prices rose by three percent last year, according to the report.
    To begin, choose a name and press the button.
    The town lies on a river, and is known for its old buildings.
    历史|天气预报|价格是多少？|一部新法律|足球比赛|音乐|它是怎么工作的？|医学研究|学校和学生
    公司报告|旅游指南|软件|食物|动物和植物|政府通知|家庭生活
    会议于星期一举行，讨论了若干问题。|科学家发现，这种方法在多数情况下效果更好。
    她打开门，走到了街上。|据报告，去年物价上涨了百分之三。
    首先选择一个名称，然后按下按钮。|这座小镇位于河边，以古老的建筑闻名。
"""
_GIBBERISH = """
    jdkslfhw|wrtpq zxkvb|mmnnbbvv|florp snizzle|uiopghjk|xkcqwz|aaaaaa|gjhg 7dh3k|vlumptering
    lkjlkj qweqwe|犇骉麤|嘎嘎呱唧噗
"""
_NO_LENGTH = 0.01


@dataclass(frozen=True)
class Space:
    """The middle of a model's vectors for everyday texts, and of those for gibberish."""

    centre: Vector
    gibberish: Vector

    @classmethod
    def of(cls, model: EmbeddingModel) -> Self:
        lists = (
            texts.strip().replace("\n    ", "|").split("|") for texts in (_EVERYDAY, _GIBBERISH)
        )
        return cls(*(model.encode(texts, QUERY_TOKENS).mean(0) for texts in lists))

    def placed(self, vectors: Vector) -> Vector:
        """Return the vectors as seen from the centre, of length one unless they are at it."""
        centred = vectors - self.centre
        lengths = np.linalg.norm(centred, axis=-1, keepdims=True)
        return np.asarray(centred / np.maximum(lengths, _NO_LENGTH), np.float32)

    def likeness_to_gibberish(self, placed: Vector) -> float:
        return float(placed @ self.placed(self.gibberish))

    def unpacked(self, packed: list[bytes]) -> Vector:
        """Return stored vectors, placed."""
        rows = np.frombuffer(b"".join(packed), "<f2").reshape(-1, len(self.centre))
        return self.placed(rows.astype(np.float32))
