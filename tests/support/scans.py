"""Scanned PDFs: lines of text rendered to images."""

import io
import os
import subprocess

import pypdfium2
import pytest

from jujiao.parse.scans import can_read_scans
from tests.support.documents import make_pdf

needs_ocr = pytest.mark.skipif(
    not can_read_scans() and not os.environ.get("CI"), reason="the extra `ocr` is not installed"
)


def make_scan(*pages, degrees=0):
    """Each page is a list of lines, as for `make_pdf`. A tuple of lines is a page of real text."""
    pdf = pypdfium2.PdfDocument.new()
    for lines in pages:
        source = make_pdf(lines) if isinstance(lines, tuple) else _picture(lines, degrees)
        pdf.import_pages(pypdfium2.PdfDocument(source))
    file = io.BytesIO()
    pdf.save(file)
    return file.getvalue()


def _picture(lines, degrees):
    pytest.importorskip("PIL", reason="Pillow comes with the extra `ocr`")
    from PIL import Image, ImageDraw, ImageFont

    image = Image.new("L", (1240, 700), 235)
    for row, line in enumerate(lines):
        text, size = (line, 10) if isinstance(line, str) else line
        font = ImageFont.load_default(3 * size) if text.isascii() else _han_font(3 * size)
        ImageDraw.Draw(image).text((100, 80 + 90 * row), text, 30, font)
    file = io.BytesIO()
    image.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=235).save(file, "PDF", resolution=150)
    return file.getvalue()


def _han_font(size):
    from PIL import ImageFont

    try:
        listed = subprocess.check_output(["fc-list", "-f", "%{file}\n", ":lang=zh-cn"], text=True)
        return ImageFont.truetype(max(listed.splitlines()), size)
    except (OSError, ValueError):
        if os.environ.get("CI"):
            raise
        pytest.skip("there is no Chinese font")
