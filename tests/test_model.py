"""Random sequences of good and bad days, against a plain model of what the collection holds.

After every step no good text is lost, search agrees with export, and no public route shows a
word of a private or removed page.
"""

import random
import shutil
import time
from dataclasses import dataclass, field
from itertools import count

import pytest
from fastapi.testclient import TestClient

from jujiao import Collection
from jujiao.web.app import create_app
from tests.support.running import found, start, write_rows
from tests.support.sites import Response, html, prose, redirect

OUTAGES = [
    Response("Down", 503),
    Response("Not found", 404),
    html("For sale", "This domain may be bought."),
    redirect("http://elsewhere.test/", 301),
]


@dataclass
class Model:
    words: dict[str, str] = field(default_factory=dict)
    """For each stored URL, the one word that only this version of its page has."""
    removed: dict[str, str] = field(default_factory=dict)

    def copy(self):
        return Model(dict(self.words), dict(self.removed))


class World:
    """A public site, a private one, a collection of both, and what it should hold."""

    def __init__(self, serve, work, chance):
        self.work, self.chance, self.numbers = work, chance, count()
        self.folder = work / "collection"
        self.public, self.private = self.sites = serve(), serve()
        self.online = {site: {} for site in self.sites}
        self.failing, self.model, self.backups = {}, Model(), []
        for site in self.sites:
            self.online[site] = {path: self.word() for path in ("/", "/a", "/b", "/c")}
        self.publish()
        self.collection = Collection(self.folder, on_problem=lambda _: None)
        seeds = [site.url() for site in self.sites]
        self.collection.add(*seeds, delay=0, concurrency=4, logins=[{"site": self.private.name}])

    def word(self):
        return f"w{next(self.numbers)}x{self.chance.randrange(10**6)}"

    def publish(self):
        for site, words in self.online.items():
            site.pages, site.otherwise = {}, self.failing.get(site)
            for path, word in words.items() if site not in self.failing else ():
                # A page lends its word to a page of the public site, as anchor text.
                links = [*words] * (path == "/") + [(self.public.url("/a"), word)]
                site.pages[path] = html(f"Title {word}", f"page {word} {prose(word)}", links)

    def reopen(self):
        self.collection = Collection(self.folder, on_problem=lambda _: None)

    # Steps

    def crawl(self):
        self.collection.refresh(everything=True)
        self.collection.crawl()
        for site, words in self.online.items():
            if site not in self.failing:
                now = {site.url(path): word for path, word in words.items()}
                kept = {
                    u: w
                    for u, w in self.model.words.items()
                    if not u.startswith(site.url()) or "/row" in u
                }
                self.model.words = kept | {
                    u: w for u, w in now.items() if u not in self.model.removed
                }

    def outage(self):
        site = self.chance.choice(self.sites)
        if not self.failing.pop(site, None):
            self.failing[site] = self.chance.choice(OUTAGES)
        self.publish()

    def change(self):
        words = self.online[self.chance.choice(self.sites)]
        action, path = self.chance.choice("ccnd"), self.chance.choice([*words])
        if action == "d" and path not in ("/", "/a", "/b"):
            del words[path]
        else:
            words[f"/{self.word()}" if action == "n" else path] = self.word()
        self.publish()

    def remove(self):
        fixed = {site.url(path) for site in self.sites for path in ("/", "/b")}
        if removable := sorted(self.model.words.keys() - fixed):
            url = self.chance.choice(removable)
            self.collection.steering.remove(url)
            self.model.removed[url] = self.model.words.pop(url)

    def import_row(self):
        url, word = self.chance.choice(self.sites).url(f"/row{next(self.numbers)}"), self.word()
        rows = [{"url": url, "title": f"Row {word}", "text": f"page {word} {prose(word)}"}]
        self.collection.import_paths(write_rows(self.work / "rows.jsonl", rows))
        self.model.words[url] = word

    def backup(self):
        self.collection.backup(folder := self.work / f"backup{next(self.numbers)}")
        self.backups.append((folder, self.model.copy()))

    def restore(self):
        if self.backups:
            folder, model = self.chance.choice(self.backups)
            self.collection.close()
            shutil.copytree(folder, self.folder, dirs_exist_ok=True)
            self.model = model.copy()
            self.reopen()

    def reclaim(self):
        self.collection.reclaim()

    def kill(self):
        command = self.chance.choice([["refresh", "--all"], ["reclaim"], ["reindex"]])
        with start(*command, "--dir", self.folder) as process:
            time.sleep(self.chance.uniform(0.4, 1.6))
            process.kill()
        self.collection.close()
        self.reopen()
        if command[0] == "refresh":  # The model cannot know how far it came.
            self.crawl()

    # What must always hold

    def check(self):
        collection, model = self.collection, self.model
        exported = {page.url: page.text for page in collection.export()}
        assert exported.keys() == model.words.keys()
        assert sorted(found(collection, "page")) == sorted(exported)
        for url, word in model.words.items():
            assert prose(word) in exported[url]
            assert prose(word) in collection.history(url).versions[-1].text
            assert word.encode() in collection.capture(url).body
            assert url in found(collection, word)

        secrets = {u: w for u, w in model.words.items() if u.startswith(self.private.url())}
        visitor = TestClient(create_app(collection), base_url="http://localhost")
        shown = [
            visitor.get(
                route,
                params={"q": "page", "limit": 100, "count": 100, "facets": True, "clusters": True},
            ).text
            for route in ("/api/search", "/feed", "/api/news", "/new")
        ]
        shown += [visitor.get("/").text, visitor.get("/download?q=page&format=csv").text]
        for url, word in (secrets | model.removed).items():
            assert visitor.get("/api/search", params={"q": word}).json()["total"] == 0
            shown += [
                visitor.get(r, params={"url": url}).text
                for r in ("/api/page", "/saved", "/api/similar", "/api/history")
            ]
            assert visitor.get("/saved", params={"url": url, "version": 1}).status_code == 404
            shown.append(visitor.get("/api/suggest", params={"q": word[:-1]}).text)
            assert not any(word in text for text in shown)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_no_sequence_loses_a_text_or_leaks_one(serve, tmp_path, seed):
    world = World(serve, tmp_path, chance := random.Random(seed))
    steps = "crawl crawl crawl outage change change remove import_row backup restore reclaim kill"
    try:
        for step in [
            "crawl",
            *(step for _ in range(2) for step in chance.sample(steps.split(), 12)),
        ]:
            print(step)
            getattr(world, step)()
            world.check()
    finally:
        world.collection.close()
