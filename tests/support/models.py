"""A tiny embedding model in real files, whose vectors tell which of its words a text has."""

import json
import struct
from pathlib import Path

import numpy as np

SIZE = 32


def write_model(folder: Path, *groups: str, seed: int = 0, crowded: bool = False) -> Path:
    """The words of one group, in any language, mean the same. Each Han character is a word.

    If `crowded`, all vectors lie near one another, as a real model's do, and groups are unrelated.
    """
    chance = np.random.default_rng(seed)
    vocabulary, rows = {"[UNK]": 0, "[CLS]": 1}, [np.zeros(SIZE), chance.normal(size=SIZE)]
    for number, group in enumerate(groups):
        meaning = np.eye(SIZE)[number] * SIZE if crowded else chance.normal(size=SIZE)
        for word in group.split():
            for token in {word} if word.isascii() else set(word):
                if vocabulary.setdefault(token, len(rows)) == len(rows):
                    rows.append(meaning + 0.5 * chance.normal(size=SIZE))
    config = {
        "model_type": "bert",
        "hidden_size": SIZE,
        "num_hidden_layers": 0,
        "layer_norm_eps": 1e-5,
    }
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": True,
            "lowercase": True,
            "strip_accents": None,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "sep": ["[UNK]", 0], "cls": ["[CLS]", 1]},
        "model": {
            "type": "WordPiece",
            "vocab": vocabulary,
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    }
    tensors = {
        "word_embeddings": np.array(rows),
        "position_embeddings": np.zeros((512, SIZE)),
        "token_type_embeddings": np.zeros((1, SIZE)),
        "LayerNorm": np.ones(SIZE),
    }
    if crowded:
        tensors["word_embeddings"][1] = 0
    named = {f"embeddings.{name}.weight": values for name, values in tensors.items()}
    named["embeddings.LayerNorm.bias"] = np.full(SIZE, 10.0 * crowded)
    (folder / "1_Pooling").mkdir(parents=True, exist_ok=True)
    (folder / "1_Pooling" / "config.json").write_text('{"pooling_mode_cls_token": false}')
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "model.safetensors").write_bytes(_safetensors(named))
    return folder


def _safetensors(tensors):
    header, data = {}, b""
    for name, values in reversed(tensors.items()):
        offsets = [len(data), len(data := data + values.astype("<f4").tobytes())]
        entry = {"dtype": "F32", "shape": values.shape, "data_offsets": offsets}
        header[name] = entry
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data
