"""Writing to OpenSearch, where a worker that froze and woke may write beside its successor."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from uuid import uuid4

from jujiao.core import limits
from jujiao.core.pages import StoredPage
from jujiao.index.entries import entry_of
from jujiao.index.opensearch.client import (
    BUSY,
    REFUSED,
    Json,
    OpenSearchClient,
    attempts,
    encoded,
    reason_in,
)
from jujiao.index.opensearch.schema import document_of
from jujiao.text.analyser import Analyser

COMMIT_ID = "commit"
_BULK_BYTES = 4 * 2**20
_SUPERSEDED = 409


@dataclass(frozen=True, slots=True)
class Commit:
    """The note that each commit leaves in the index."""

    format: str
    stamp: str = ""
    token: str = ""


def door_of(build: str) -> str:
    """An alias to write through: a write by name would make a deleted index anew."""
    return f"{build}-writes"


class OpenSearchWriter:
    def __init__(
        self, client: OpenSearchClient, build: str, note: Commit, analyser: Analyser
    ) -> None:
        self._client = client
        self._door = door_of(build)
        self._note = note
        self._analyser = analyser
        self._waiting: list[bytes] = []
        self._waiting_bytes = 0
        self._changed = False

    def put(self, docs: Iterable[StoredPage]) -> None:
        for doc in docs:
            self._add(doc.id, doc.version, self._source_of(doc))

    def delete(self, versions: Mapping[int, int]) -> None:
        # OpenSearch forgets a deletion's version in a minute, so an empty document keeps it.
        for page, version in versions.items():
            self._add(page, version, b"{}")

    def commit(self, stamp: str = "") -> None:
        self._note = replace(self._note, stamp=stamp or self._note.stamp)
        if self._changed or stamp:
            self.publish()

    def publish(self) -> None:
        """Commit, even if nothing has changed."""
        self._flush()
        if self._client.ask("POST", f"/{self._door}/_refresh")["_shards"]["failed"]:
            raise self._client.failure("could not show the changes on every shard")
        note = {"commit": asdict(replace(self._note, token=uuid4().hex))}
        self._client.ask("PUT", f"/{self._door}/_doc/{COMMIT_ID}?require_alias=true", note)
        self._changed = False

    def _source_of(self, doc: StoredPage) -> bytes:
        """A page that no request could carry loses its end, or it would hold up all others."""
        source = encoded(document_of(entry_of(doc, self._analyser)))
        if len(source) <= limits.OPENSEARCH_PAGE_BYTES:
            return source
        share, page = 0.9 * limits.OPENSEARCH_PAGE_BYTES / len(source), doc.page
        text, aside = (part[: int(len(part) * share)] for part in (page.text, page.aside))
        doc = replace(doc, page=replace(page, text=text, aside=aside))
        return encoded(document_of(entry_of(doc, self._analyser)))

    def _add(self, page: int, version: int, source: bytes) -> None:
        # An equal version is taken, since it is sent again after a crash.
        action = {"index": {"_id": str(page), "version": version, "version_type": "external_gte"}}
        if self._waiting_bytes + len(source) > _BULK_BYTES:
            self._flush()
        self._waiting.append(b"%b\n%b\n" % (encoded(action), source))
        self._waiting_bytes += len(self._waiting[-1])
        self._changed = True

    def _flush(self) -> None:
        if not self._waiting:
            return
        path = f"/{self._door}/_bulk?require_alias=true&timeout=30s"
        for _ in attempts():
            items = self._client.ask("POST", path, b"".join(self._waiting))["items"]
            failed = [
                (lines, item["index"])
                for lines, item in zip(self._waiting, items, strict=True)
                if _has_failed(item["index"])
            ]
            if any(outcome["status"] != BUSY for _, outcome in failed):
                break
            self._waiting = [lines for lines, _ in failed]
            if not self._waiting:
                self._waiting_bytes = 0
                return
        worst = min((outcome for _, outcome in failed), key=lambda one: one["status"] == BUSY)
        raise self._client.failure(
            f"did not take a page: {reason_in(worst)}", worst["status"] == REFUSED
        )


def _has_failed(outcome: Json) -> bool:
    return "error" in outcome and outcome["status"] != _SUPERSEDED
