"""Search by meaning with the model that users get."""

import pytest

from tests.search.meaning.test_search_by_meaning import found, put


@pytest.mark.slow
def test_the_default_model_crosses_languages_and_knows_nonsense(embedding_model, collection):
    put(collection, {
        "a.test/re": ("Regular expressions match patterns in strings of text.", "en"),
        "a.test/fire": ("防火墙根据规则过滤进出网络的数据包。", "zh"),
        "a.test/cake": ("Beat the eggs with sugar, add flour, and bake for an hour.", "en"),
    })  # fmt: skip
    collection.embed()
    assert found(collection, "正则表达式") == ["re?"]
    assert found(collection, "firewall") == ["fire?"]
    for query in "asdfghjkl", "qwxzv plmnk", "龘靐齉", "mortgage interest rates":
        assert found(collection, query) == []
