import json
import re
import shutil
import threading
import time

import pytest

from jujiao import Collection, InputError
from tests.support.running import eventually, jujiao, start
from tests.support.watching import Webhook, taken


def urls_in(messages):
    return sorted(re.findall(r"http://\S+", "\n".join(messages)))


def test_a_failed_send_is_shown_and_tried_again_on_that_channel_alone(
    collection, portal, hook, caplog
):
    portal.publish("before")
    collection.crawl(portal.site.url())
    with Webhook() as flaky:
        collection.watches.add("subsidies", "storage subsidy", notify=[flaky.url, hook.url])
        flaky.answer = lambda number: 503 if number == 1 else 200
        url = portal.publish("a")
        portal.publish("partial", text="Storage alone is named here. " * 9)
        collection.refresh(everything=True)
        assert (urls_in(taken(hook)), flaky.messages) == ([url], [])
        failing = collection.status().failing
        assert failing == {"watch subsidies, channel 1 (json)": "HTTP 503"}
        collection.refresh()
        assert (hook.messages, urls_in(flaky.messages)) == ([], [url])
    assert collection.status().failing == {}
    assert "s3cret" not in caplog.text + repr([collection.settings, collection.watches.reports()])


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"notify": "nosuch://s3cret"}, "channel 1 .nosuch.: Apprise does not know"),
        ({"notify": "s3cret@example.org"}, "a channel is an Apprise URL"),
        ({"notify": []}, "needs a channel"),
        ({"notify": "json://127.0.0.1:9", "schedule": "hourly"}, "schedule"),
        ({"notify": "json://127.0.0.1:9", "query": "(" * 99 + "a" + ")" * 99}, "nested"),
    ],
)
def test_a_bad_watch_is_refused_without_its_secret(collection, options, reason):
    with pytest.raises(InputError, match=reason) as refusal:
        collection.watches.add("a", **options)
    assert "s3cret" not in str(refusal.value) and collection.watches.reports() == []


@pytest.mark.slow
def test_a_watch_in_the_file_starts_with_the_next_command_and_upkeep_adds_nothing(
    collection, portal, hook
):
    collection.crawl(portal.site.url())
    with (collection.folder / "jujiao.toml").open("a") as file:
        file.write(f'[[watches]]\nname = "all"\nnotify = ["{hook.url}"]\n')
    url = portal.publish("a")
    jujiao("refresh", "--all", "--dir", collection.folder)
    assert urls_in(taken(hook)) == [url]
    collection.reindex()
    collection.add(topic="storage subsidy", stay=True)
    shutil.rmtree(collection.folder / "index")
    collection.refresh(everything=True)
    assert hook.messages == []


@pytest.mark.slow
def test_a_daily_watch_gathers_and_a_corrected_channel_gets_what_was_owed(
    collection, portal, hook, monkeypatch
):
    collection.crawl(portal.site.url())
    collection.watches.add("digest", notify=hook.url + "-typo", schedule="daily")
    urls = []
    for name in "ab":
        urls.append(portal.publish(name))
        collection.refresh(everything=True)
    collection.watches.add("digest", notify=hook.url, schedule="daily", replace=True)
    assert hook.messages == []
    clock = time.time
    monkeypatch.setattr(time, "time", lambda: clock() + 24 * 3600)
    collection.refresh()
    assert len(hook.messages) == 1 and urls_in(taken(hook)) == urls
    portal.publish("c")
    collection.refresh(everything=True)
    assert hook.messages == []


@pytest.mark.slow
def test_a_kill_loses_nothing_and_repeats_one_message_at_most(collection, portal, hook):
    collection.crawl(portal.site.url())
    collection.watches.add("all", notify=hook.url)
    urls = [
        portal.publish(f"n{number}-{'x' * 1500}", f"Notice {number} for all")
        for number in range(50)
    ]
    killed = threading.Event()
    with start("refresh", "--all", "--dir", collection.folder) as process:
        hook.answer = lambda number: (number == 2 and killed.wait(60), 200)[1]
        eventually(lambda: hook.requests == 2)
        process.kill()
    killed.set()
    collection.refresh()
    assert len(hook.messages) == 4 and hook.messages[1] == hook.messages[2]
    assert urls_in(set(hook.messages)) == sorted(urls)


@pytest.mark.slow
def test_two_processes_that_keep_up_send_once(collection, portal, hook):
    collection.crawl(portal.site.url())
    collection.watches.add("all", notify=hook.url)
    with Collection(collection.folder) as other, other.kept_up(), collection.kept_up():
        url = portal.publish("a")
        collection.refresh(everything=True)
        eventually(lambda: hook.messages)
    assert urls_in(hook.messages) == [url]


@pytest.mark.slow
def test_the_commands(collection, portal, hook):
    def run(*arguments, **options):
        return jujiao(*arguments, "--dir", collection.folder, **options)

    url = portal.publish("a")
    collection.crawl(portal.site.url())
    run("watch", "储能", "subsidy", "-wind", "--notify", hook.url, "--test")
    assert "测试消息" in taken(hook)[0]
    assert "already" in run("watch", "储能", "--notify", hook.url, status=2).stderr
    assert json.loads(run("watches", "--json").stdout)[0]["query"] == "subsidy -wind"
    portal.publish("a", text=portal.text_of("a", 500))
    collection.refresh(everything=True)
    assert "[-300-]{+500+}" in run("news").stdout
    assert "[-300-]{+500+}" in run("history", url).stdout
    hook.answer = lambda _: 500
    assert "HTTP 500" in run("watch", "储能", "--test", status=1).stderr
    run("watch", "储能", "--remove")
    assert "no watch named" in run("watch", "储能", "--remove", status=2).stderr
