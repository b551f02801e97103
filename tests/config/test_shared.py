from contextlib import closing

from jujiao.store.config import DICTIONARY, STOP_WORDS
from jujiao.store.shared_config import SharedConfig
from jujiao.store.store import Store


def test_each_file_is_adopted_once_even_if_another_has_the_same_text(tmp_path):
    with closing(Store.open(tmp_path, True)) as store:
        shared = SharedConfig(store.database)
        for name in (DICTIONARY, STOP_WORDS):
            (tmp_path / name).write_text("有限公司\n", "utf-8")
            shared.adopt(store.config)
            assert shared.read(name).decode() == "有限公司\n"
        shared.edit(DICTIONARY, lambda _: "edited\n")
        shared.adopt(store.config)
        assert shared.read(DICTIONARY) == b"edited\n"
