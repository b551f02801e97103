import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jujiao.core.errors import ModelError
from jujiao.embedding.encoder import Encoder
from jujiao.embedding.files import find
from tests.support.models import write_model

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_bytes())


@pytest.mark.slow
@pytest.mark.parametrize("model", REFERENCE["thousandths"])
def test_vectors_are_those_of_sentence_transformers(model, embedding_model):
    """The last text is longer than the window of local attention, and is cut."""
    theirs = np.array([row.split() for row in REFERENCE["thousandths"][model]], float)
    ours = Encoder(find(model, embedding_model)).encode(REFERENCE["texts"], REFERENCE["tokens"])
    assert ((ours * theirs).sum(1) / np.linalg.norm(theirs, axis=1)).min() > 0.999


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return Encoder(write_model(tmp_path_factory.mktemp("model"), "heron 鹭", "engine 车"))


@settings(max_examples=30)
@given(st.lists(st.text(st.characters()) | st.just("heron 鹭 \ud800 [CLS] " * 50), max_size=6))
def test_any_text_has_one_vector_whatever_goes_with_it(tiny, texts):
    together = tiny.encode(texts, 64)
    assert np.allclose(np.linalg.norm(together, axis=1), [1] * len(texts))
    for text, vector in zip(texts, together, strict=True):
        assert np.allclose(tiny.encode([text], 64)[0], vector, atol=1e-5)


@pytest.mark.parametrize(
    ("file", "content", "reason"),
    [
        ("config.json", '{"model_type": "t5", "hidden_size": 8}', "it is a t5"),
        ("config.json", "{}", "it lacks 'hidden_size'"),
        ("model.safetensors", "version https://git-lfs", "cannot be used"),
        ("tokenizer.json", "", "cannot be used"),
    ],
)
def test_a_model_that_cannot_be_run_is_refused_with_the_reason(tmp_path, file, content, reason):
    (write_model(tmp_path) / file).write_text(content)
    with pytest.raises(ModelError, match=reason):
        Encoder(tmp_path)
