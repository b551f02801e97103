"""Reading files and cutting text without storing anything. A collection is optional."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from jujiao.collection.collection import Collection
from jujiao.core.errors import PageError
from jujiao.core.exports import Exported
from jujiao.core.names import DEFAULT_FOLDER, SegmenterName
from jujiao.core.pages import Capture, IndexDoc
from jujiao.ingest.sources import capture_file
from jujiao.parse.pipeline import Pipeline
from jujiao.parse.pool import ParsePool


def extract_files(files: Sequence[Path], folder: Path | None) -> Iterator[Exported]:
    """What is read in each file, in order. One that can't be read has its `error`."""

    def captures() -> Iterator[tuple[str | None, Capture]]:
        for file in files:
            try:
                yield None, capture_file(file)
            except (OSError, PageError) as error:
                reason = getattr(error, "strerror", None) or str(error)
                yield reason, Capture(file.absolute().as_uri(), b"")

    with ParsePool(_pipeline(folder)) as workers:
        for reason, capture, parsed in workers.map(captures()):
            page, detail = parsed.digest.page, parsed.digest.detail
            if reason is None and page.withheld and not (page.title or page.text):
                reason = page.withheld.describe(detail)
            doc = IndexDoc(0, page, fetched=capture.time, keywords=parsed.digest.keywords)
            yield replace(Exported.of(doc), error=reason)


def segment_lines(
    lines: Iterable[str], method: SegmenterName | None, folder: Path | None
) -> Iterator[list[str]]:
    pipeline = _pipeline(folder)
    return map(replace(pipeline, segmenter=method or pipeline.segmenter).analyser.segment, lines)


def _pipeline(folder: Path | None) -> Pipeline:
    if folder is None and not Collection.exists(DEFAULT_FOLDER):
        return Pipeline()
    with Collection(folder or DEFAULT_FOLDER, create=False) as collection:
        return collection.pipeline
