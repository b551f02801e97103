"""What a program sees of the package, as it runs and in a type checker."""

import subprocess
import sys

import pytest

import jujiao

PROGRAM = """\
from jujiao import Collection, Hit, Hitt, PageHistory

def best(collection: Collection) -> Hit:
    collection.crawl("https://example.org/", topic="otters", max_disk="1GB", stay=None)
    collection.add(topik="otters")
    collection.add(delay="slow")
    history: PageHistory | None = collection.history("https://example.org/")
    return collection.search("otters").hits[0]
"""


def test_every_setting_is_typed_as_a_keyword():
    assert jujiao.SettingValues.__annotations__.keys() == jujiao.Settings.model_fields.keys()


def test_results_have_the_exported_types(collection):
    assert all(hasattr(jujiao, name) for name in jujiao.__all__)
    assert isinstance(collection.search("otters"), jujiao.Results)


def test_the_command_line_starts_without_the_api_or_a_server():
    code = "import sys, jujiao.__main__; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"jujiao.api", "jujiao.collection", "mcp", "fastapi", "pydantic"} & set(loaded)


@pytest.mark.slow
def test_mypy_catches_a_misspelt_setting(tmp_path):
    (program := tmp_path / "program.py").write_text(PROGRAM)
    done = subprocess.run([sys.executable, "-m", "mypy", program], capture_output=True, text=True)
    errors = [line.split(":")[1] for line in done.stdout.splitlines() if ": error:" in line]
    assert errors == ["1", "5", "6"] and '"topik"' in done.stdout, done.stdout
