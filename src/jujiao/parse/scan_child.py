"""The process that reads scans: a PDF and a page's number come in, and its lines go back."""

import os

from jujiao.core.errors import JujiaoError
from jujiao.core.pages import PrintedLine
from jujiao.extract.documents.ocr import Recogniser
from jujiao.parse.child import end_after, limit_memory
from jujiao.process.children import serve


class _ScanReader:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        try:
            self._recogniser = Recogniser()
        except Exception as error:
            raise JujiaoError(f"the extra `ocr` could not be loaded: {error}") from error

    def __call__(self, body: bytes, number: int) -> list[PrintedLine]:
        end_after(self._seconds)
        try:
            return self._recogniser.lines(body, number)
        finally:
            end_after(0)


if __name__ == "__main__":
    # A page takes seconds, and must not slow the crawl, the index or a search.
    os.nice(10)
    limit_memory()
    serve(_ScanReader)
