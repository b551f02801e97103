"""Fetching the model and storing vectors, with a tiny model and a hub of our own."""

import hashlib
import os
import socket
import subprocess
import sys
import threading
import time

import pytest
from sqlalchemy import select

from jujiao import Collection
from jujiao.core.errors import InputError, ModelError
from jujiao.core.names import DEFAULT_MODEL
from jujiao.core.urls import id_of
from jujiao.store.db.schema import vectors
from tests.support.models import write_model
from tests.support.running import write_rows
from tests.support.sites import Response, html


@pytest.fixture
def filled(collection, tmp_path, monkeypatch):
    monkeypatch.delenv("JUJIAO_MODEL")
    collection.add(model=str(write_model(tmp_path / "model", "heron", "engine")))
    put(collection, {f"{n}.test": "heron" for n in range(20)})
    return collection


def put(collection, texts):
    rows = [{"url": url, "text": text} for url, text in texts.items()]
    collection.import_paths(write_rows(collection.folder.parent / "rows.jsonl", rows))


def stored(collection):
    return {row.id: row for row in collection._store.database.rows(select(vectors))}


def test_vectors_follow_the_pages_and_the_model(filled, tmp_path):
    assert not stored(filled), "an import does not wait for them"
    stop = threading.Event()
    stop.set()
    filled.embed(stop)
    assert not stored(filled)
    filled.embed()
    first = stored(filled)
    assert len(first) == 20

    put(filled, {"0.test": "engine"})
    filled.steering.remove("http://1.test/")
    changed, removed, same = (id_of(f"http://{n}.test/") for n in range(3))
    openings = filled._store.vectors.openings(first[same].model, [changed, removed, same])
    assert openings == {same: first[same].vector}
    assert removed not in stored(filled)
    filled.embed()
    second = stored(filled)
    assert second[changed].vector != first[changed].vector
    assert second[same] == first[same]

    filled.add(model=str(write_model(tmp_path / "other", "heron", seed=1)))
    filled.embed()
    assert len(stored(filled)) == 19
    assert all(row.model.startswith(str(tmp_path / "other")) for row in stored(filled).values())


def test_a_server_makes_vectors_in_the_background(filled):
    deadline = time.monotonic() + 60
    with filled.kept_up():
        while len(stored(filled)) < 20 and time.monotonic() < deadline:
            time.sleep(0.1)
    assert len(stored(filled)) == 20


def test_embed_tells_why_it_has_no_model(filled, tmp_path):
    for model, reason in (tmp_path, "lacks config.json"), (tmp_path / "absent", "is no folder"):
        filled.add(model=str(model))
        with pytest.raises(ModelError, match=reason):
            filled.embed()
    filled.add(model=" None")
    with pytest.raises(InputError, match="none"):
        filled.embed()


def run(tmp_path, hub, *arguments):
    """The client reads its settings as it is imported, so each case needs a process."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "JUJIAO_MODEL"))}
    environment |= {"HF_ENDPOINT": hub, "HF_HOME": str(tmp_path / "cache")}
    command = [sys.executable, "-m", "jujiao", *arguments, "--dir", tmp_path / "collection"]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.mark.slow
def test_the_model_is_fetched_once_even_from_a_mirror_without_the_pinned_revision(tmp_path, serve):
    folder, pages = write_model(tmp_path / "model", "heron"), {}
    (folder / "modeling.py").write_text("raise SystemExit")
    for file in filter(os.path.isfile, folder.rglob("*")):
        body = file.read_bytes()
        headers = {"ETag": hashlib.sha256(body).hexdigest(), "X-Repo-Commit": "a" * 40}
        path = f"/{DEFAULT_MODEL}/resolve/main/{file.relative_to(folder)}"
        pages[path] = Response(body, headers=headers)
    hub = serve(pages)
    Collection(tmp_path / "collection").close()
    first = run(tmp_path, hub.origin, "embed")
    assert (first.returncode, "Fetching the model" in first.stderr) == (0, True), first.stderr
    assert not any(path.endswith(".py") for path in hub.asked)
    hub.requests.clear()
    assert run(tmp_path, hub.origin, "embed").returncode == 0
    assert not hub.requests


@pytest.mark.slow
@pytest.mark.parametrize("listens", [False, True])
def test_a_topic_crawl_goes_on_by_words_if_the_hub_is_closed_or_silent(tmp_path, serve, listens):
    site = serve({"/": html("Herons", "Herons nest in trees.")})
    with socket.socket() as hub:
        hub.bind(("127.0.0.1", 0))
        if listens:
            hub.listen()
        address = f"http://127.0.0.1:{hub.getsockname()[1]}"
        done = run(tmp_path, address, "crawl", site.url(), "--topic", "herons")
    assert done.returncode == 0
    assert "HF_ENDPOINT" in done.stderr
    assert "Traceback" not in done.stderr
    assert "/" in site.asked
