import sqlite3

from sqlalchemy import Engine, event

from jujiao import Collection
from tests.support.sites import tree


def test_sqlite_3_34_is_sent_nothing_that_it_lacks(tmp_path, serve, monkeypatch):
    statements = []

    def note(connection, cursor, statement, *_):
        statements.append(statement)

    monkeypatch.setattr(sqlite3.dbapi2, "sqlite_version_info", (3, 34, 1))
    event.listen(Engine, "before_cursor_execute", note)
    try:
        with Collection(tmp_path) as collection:
            assert collection.crawl(serve(tree(3)).url(), delay=0).pages == 3
    finally:
        event.remove(Engine, "before_cursor_execute", note)
    assert statements
    assert [statement for statement in statements if "RETURNING" in statement] == []
