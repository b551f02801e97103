from contextlib import closing

from jujiao.collection.opening import open_store
from jujiao.config.files import DICTIONARY, STOP_WORDS
from jujiao.config.shared import SharedFiles
from jujiao.store.backends import Backends


def test_each_file_is_adopted_once_even_if_another_has_the_same_text(tmp_path):
    store, files = open_store(tmp_path, True, Backends())
    with closing(store):
        shared = SharedFiles(store.database)
        for name in (DICTIONARY, STOP_WORDS):
            (tmp_path / name).write_text("有限公司\n", "utf-8")
            shared.adopt(files)
            assert shared.read(name).decode() == "有限公司\n"
        shared.edit(DICTIONARY, lambda _: "edited\n")
        shared.adopt(files)
        assert shared.read(DICTIONARY) == b"edited\n"
