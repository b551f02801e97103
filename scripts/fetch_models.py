"""Puts the embedding models that the slow tests use into the hub client's cache.

python -m scripts.fetch_models
"""

from pathlib import Path

from jujiao.core.names import DEFAULT_MODEL
from jujiao.embedding.files import fetch, find

MODELS = DEFAULT_MODEL, "ibm-granite/granite-embedding-107m-multilingual"

if __name__ == "__main__":
    for model in MODELS:
        if not find(model, Path()):
            fetch(model)
