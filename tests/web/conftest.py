import shutil

import pytest
from fastapi.testclient import TestClient

from jujiao import Collection
from jujiao.web.app import create_app
from tests.support.browser import chromium
from tests.support.running import write_rows
from tests.support.sites import prose

MARKUP = "</title><script>alert(1)</script><img src=x onerror=alert(2)> & {{7*7}} ![a](http://127.0.0.1:9/a)"
REPRINT = f"Lighthouse keepers trimmed their wicks at dusk. {prose('reprint', 200)}"
SUBJECTS = [prose(f"subject {n}", 8) for n in range(6)]
ROWS = [
    {
        "url": "http://zh.test/bridge",
        "title": "长江大桥",
        "text": "南京市长江大桥于一九六八年建成通车。",
    },
    {"url": "http://zh.test/crawler", "title": "网络爬虫", "text": "网络爬虫沿着链接抓取网页。"},
    {"url": "http://en.test/markup", "title": f"Payload {MARKUP}", "text": f"Payload {MARKUP} end"},
    {"url": "file:///home/someone/notes.txt", "title": "Notes", "text": "Quince jam needs sugar."},
    {"url": "http://en.test/lighthouse", "title": "Lighthouses", "text": REPRINT},
    {"url": "http://mirror.test/lighthouse", "title": "Lighthouses", "text": REPRINT},
    *(
        {
            "url": f"http://{'en' if n % 5 else 'other'}.test/{n}",
            "title": f"Telescope {n}",
            "text": f"A telescope gathers the light of the stars. {prose(n)} {SUBJECTS[n % 6] * 2}",
        }
        for n in range(25)
    ),
]


def client_of(collection, **options):
    app = create_app(collection, **options)
    return TestClient(app, base_url="http://127.0.0.1", follow_redirects=False)


@pytest.fixture(scope="session")
def stock(tmp_path_factory):
    """The folder of a small collection in both languages."""
    folder = tmp_path_factory.mktemp("stock")
    with Collection(folder / "collection") as collection:
        collection.import_paths(write_rows(folder / "rows.jsonl", ROWS))
    return folder / "collection"


@pytest.fixture(scope="session")
def reader(stock, tmp_path_factory):
    """A visitor's client that tests share, so they change nothing through it."""
    with Collection(shutil.copytree(stock, tmp_path_factory.mktemp("read") / "copy")) as collection:
        yield client_of(collection)


@pytest.fixture
def library(stock, tmp_path):
    with Collection(shutil.copytree(stock, tmp_path / "library")) as collection:
        yield collection


@pytest.fixture
def connect():
    """Makes a visitor's client of a collection, with the options of `create_app`."""
    return client_of


@pytest.fixture
def visitor(library):
    return client_of(library)


@pytest.fixture
def operator(library, visitor):
    headers = {"Authorization": f"Bearer {library.steering.token()}"}
    return TestClient(visitor.app, "http://127.0.0.1", headers=headers, follow_redirects=False)


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened
