"""Versions and watches go with a collection to PostgreSQL, and work there."""

from jujiao import Collection
from tests.support.watching import Portal, Webhook, taken


def test_moving_keeps_the_versions_and_what_a_channel_is_owed(collection, serve, postgres):
    portal = Portal(serve())
    collection.crawl(portal.site.url())
    with Webhook() as hook:
        collection.watches.add("subsidies", "subsidy", notify=hook.url)
        url = portal.publish("a", age=None)
        collection.refresh(everything=True)
        assert len(taken(hook)) == 1
        hook.answer = lambda _: 503
        portal.publish("a", text=portal.text_of("a", 500), age=None)
        collection.refresh(everything=True)
        hook.answer = lambda _: 200
        Collection.move(collection.folder, postgres.new_database(), None, None)
        with Collection(collection.folder) as moved:
            portal.publish("a", text=portal.text_of("a", 700), age=None)
            other = portal.publish("b", age=None)
            moved.refresh(everything=True)
            (message,) = taken(hook)
            assert (message.count(url), message.count(other), message.count("New:")) == (2, 1, 1)
            portal.withdraw("a")
            moved.refresh(everything=True)
            history = moved.history(url)
            assert len(history.versions) == 3 and history.withdrawn
            assert [item.url for item in moved.news().items] == [other]
            moved.steering.remove(url)
            assert moved.history(url) is None and hook.messages == []
