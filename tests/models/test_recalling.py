"""A serving embedder gives the same vectors, and reads each text once."""

import numpy as np

from cctk.models import recalling
from cctk.models.base import Runtime
from cctk.models.embeddings import Embedder
from cctk.models.recalling import RecallingEmbedder
from tests.toy_comments import TINY_BERT


def test_recent_texts_are_not_read_again(monkeypatch):
    texts, read, embed = ["a fool", "a friend", "a fool", "the river"], [], Embedder.embed
    expected = embed(Embedder(TINY_BERT, 32), texts, Runtime())
    monkeypatch.setattr(recalling, "_recent", {})
    monkeypatch.setattr(recalling, "KEPT_TEXTS", 3)
    monkeypatch.setattr(Embedder, "embed", lambda *args: read.append(args[1]) or embed(*args))

    def vectors(texts, **options):
        return RecallingEmbedder(TINY_BERT, 32, **options).embed(texts, Runtime())

    vectors(["a friend"])
    np.testing.assert_allclose(vectors(texts), expected, atol=1e-5)
    assert not np.allclose(vectors(["a friend"], prefix="query: "), expected[1], atol=1e-3)
    vectors(["the river", "a fool"])
    assert read == [["a friend"], ["a fool", "the river"], ["a friend"], ["a fool"]]
