"""Recognises the Chinese and English text on a PDF's scanned page. It takes the extra `ocr`."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import pypdfium2

from jujiao.core import limits
from jujiao.core.pages import PrintedLine
from jujiao.extract.wrapping import columns_of

# Given the paths of the models in its own wheel, the library never looks for them online.
_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}
_SHORTEST_SIDE = 32


class _Piece(NamedTuple):
    """Text that was found in one box. Lengths are in pixels."""

    text: str
    left: float
    middle: float
    height: float
    size: float


class Recogniser:
    """Holds the models, which take a second to load."""

    def __init__(self) -> None:
        # onnxruntime would report each use to its makers. It reads this as it is imported.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        from rapidocr import RapidOCR

        folder = files("rapidocr") / "models"
        settings = {f"{part}.model_path": str(folder / name) for part, name in _MODELS.items()}
        threads = {"EngineConfig.onnxruntime.intra_op_num_threads": 1}
        self._engine = RapidOCR(params={"Global.log_level": "error", **threads, **settings})
        # They load when first used. A failure must show now, and not pass for a page's.
        self._engine(np.zeros((_SHORTEST_SIDE, _SHORTEST_SIDE, 3), np.uint8), use_det=False)

    def lines(self, body: bytes, number: int) -> list[PrintedLine]:
        """Return the lines on the page with this number, counted from 0."""
        with closing(pypdfium2.PdfDocument(body)) as pdf, closing(pdf[number]) as sheet:
            scale = limits.SCAN_PIXELS / max(sheet.get_size())
            if scale * min(sheet.get_size()) < _SHORTEST_SIDE:
                return []
            found = self._engine(sheet.render(scale).to_numpy(), use_det=True)
        # The result has no texts at all if none were found.
        texts, boxes = getattr(found, "txts", None) or (), getattr(found, "boxes", ())
        return list(_joined(_piece(text, boxes[n]) for n, text in enumerate(texts) if text.strip()))


def _piece(text: str, corners: np.ndarray) -> _Piece:
    """The corners go clockwise from the top left."""
    width, height = (float(np.linalg.norm(corners[n] - corners[0])) for n in (1, 3))
    # Boxes are padded unevenly, so the width of the characters also tells of their size.
    size = min(height, 2 * width / columns_of(text))
    return _Piece(text, float(corners[0][0]), float(corners[:, 1].mean()), height, size)


def _joined(pieces: Iterable[_Piece]) -> Iterator[PrintedLine]:
    """Yield a line for each run of pieces that stand side by side, as a table's cells do."""
    rows: list[list[_Piece]] = []
    for piece in pieces:
        if not rows or abs(piece.middle - rows[-1][-1].middle) > piece.height / 2:
            rows.append([])
        rows[-1].append(piece)
    for row in rows:
        row.sort(key=lambda piece: piece.left)
        yield PrintedLine(" ".join(piece.text for piece in row), round(row[0].size, 1))
