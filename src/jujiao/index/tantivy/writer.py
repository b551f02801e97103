"""Adding pages to the embedded index, and deleting them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

import tantivy

from jujiao.core.errors import JujiaoError
from jujiao.core.pages import StoredPage
from jujiao.index.entries import entry_of
from jujiao.index.tantivy.schema import document_of
from jujiao.text.analyser import Analyser


class TantivyWriter:
    def __init__(
        self, writer: tantivy.IndexWriter, analyser: Analyser, restamp: Callable[[str], None]
    ) -> None:
        self._restamp = restamp
        self._writer = writer
        self._analyser = analyser
        self._changed = False

    def put(self, docs: Iterable[StoredPage]) -> None:
        for doc in docs:
            document = document_of(entry_of(doc, self._analyser))
            self.delete({doc.id: doc.version})
            with explained("written"):
                self._writer.add_document(document)

    def delete(self, versions: Mapping[int, int]) -> None:
        for page_id in versions:
            self._writer.delete_documents_by_term("id", page_id)
            self._changed = True

    def commit(self, stamp: str = "") -> None:
        if self._changed:
            with explained("written"):
                self._writer.commit()
            self._changed = False
        if stamp:
            with explained("written"):
                self._restamp(stamp)


@contextmanager
def explained(action: str) -> Iterator[None]:
    """Turn Tantivy's failures into a message. A damaged file can even make it panic."""
    try:
        yield
    except BaseException as error:
        if isinstance(error, OSError | ValueError) or type(error).__name__ == "PanicException":
            raise JujiaoError(
                f"the search index could not be {action} ({error}); "
                "if it is damaged, `jujiao reindex` makes it anew"
            ) from error
        raise
