"""An agent asks in Chinese, and the English Python manual answers."""

import os
from pathlib import Path

import pytest
from mcp import StdioServerParameters

from tests.support.browser import require
from tests.support.running import JUJIAO

TUTORIAL = min(Path("/usr/share/doc").glob("python3.*-doc/html/tutorial"), default=None)
BASE = "https://docs.example.org/tutorial/"


@pytest.mark.slow
def test_a_chinese_question_is_answered_with_a_section(embedding_model, collection, call):
    collection.import_paths(require(TUTORIAL, "python3-doc"), base_url=BASE)
    collection.embed()
    arguments = ["mcp", "--dir", str(collection.folder)]
    command = StdioServerParameters(command=JUJIAO, args=arguments, env=dict(os.environ))
    best = call(command, "search", query="怎样创建虚拟环境？")["results"][0]
    assert best["url"] == f"{BASE}venv.html#creating-virtual-environments"
    assert "-m venv tutorial-env" in call(command, "fetch", id=best["id"])["text"]
