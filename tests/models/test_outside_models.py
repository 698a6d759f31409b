"""What published models expect: their prefix, positions, kind of head and precision."""

import json

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from scipy.special import expit

from cctk.errors import InputError
from cctk.models import frozen, proof, registry
from cctk.models.base import Runtime
from cctk.models.config import RunConfig
from cctk.models.saved import load_model, save_model

COMMENTS = pd.DataFrame(
    {"text": ["rude a", "kind b c", "d rude", "kind"] * 3, "parent": "e", "label": [1, 0] * 6}
).assign(truth=lambda comments: comments["label"] * 1.0)


def fitted(name, cache=None, **options):
    model = registry.build(RunConfig(name, epochs=1, **options), Runtime(cache=cache))
    model.fit(COMMENTS, COMMENTS)
    return model


def classifier(folder, family="bert", bias=0.0, **settings):
    proof.save_small_encoder(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "vocab_size": 20}
    config = transformers.AutoConfig.for_model(family, num_labels=1, **sizes, **settings)
    model = transformers.AutoModelForSequenceClassification.from_config(config)
    list(model.parameters())[-1].data += bias
    model.save_pretrained(folder)
    return f"hf:{folder}"


def test_a_regression_head_gets_no_sigmoid_and_must_be_on_our_scale(tmp_path):
    name = classifier(tmp_path, bias=0.2, problem_type="regression")
    answers = transformers.pipeline("text-classification", str(tmp_path))([*COMMENTS["text"]])
    assert fitted(name).predict(COMMENTS) == pytest.approx([a["score"] for a in answers], abs=1e-5)
    save_model(fitted(name), saved := tmp_path.with_name("regression model"))
    raw = load_model(saved).predict(COMMENTS)
    assert raw == pytest.approx([a["score"] for a in answers], abs=1e-5)
    source = saved / "source.json"
    older = {key: json.loads(source.read_text())[key] for key in ("name", "revision", "digest")}
    source.write_text(json.dumps(older))
    assert load_model(saved).predict(COMMENTS) == pytest.approx(expit(raw))
    with pytest.raises(InputError, match="not from 0 to 1"):
        fitted(classifier(tmp_path / "stars", bias=3.0, problem_type="regression"))


def test_a_long_text_stops_at_robertas_last_position(tmp_path):
    model = fitted(classifier(tmp_path, "roberta", max_position_embeddings=18, pad_token_id=1))
    long, cut = model.predict(pd.DataFrame({"text": ["a " * 99, "a " * 14]}))
    assert long == cut


@pytest.mark.parametrize(("name", "file"), [("embed", "sources.json"), ("bert", "network.json")])
def test_e5_reads_its_prefix_unless_the_model_was_saved_without(name, file, tmp_path):
    encoder, cache = proof.save_small_encoder(tmp_path / "e5-small-v2"), tmp_path / "cache"
    model = fitted(name, cache, encoder=encoder)
    save_model(model, tmp_path / "model")
    with_prefix = load_model(tmp_path / "model", "cpu", cache).predict(COMMENTS)
    assert with_prefix == pytest.approx(model.predict(COMMENTS))

    source = tmp_path / "model" / file
    source.write_text(
        source.read_text().replace(', "prefix": "query: "', "").replace("query: ", "")
    )
    older = load_model(tmp_path / "model", "cpu", cache)
    assert np.abs(older.predict(COMMENTS) - with_prefix).max() > 1e-4
    typed = COMMENTS.assign(text="query: " + COMMENTS["text"])
    assert older.predict(typed) == pytest.approx(with_prefix, abs=1e-5)


def test_only_a_model_fitted_in_half_precision_scores_in_it(tmp_path, monkeypatch):
    name, cache = classifier(tmp_path / "hf", initializer_range=0.3), tmp_path / "cache"
    full = fitted(name, cache)
    expected = full.predict(COMMENTS)
    save_model(full, tmp_path / "model")
    source = json.loads((tmp_path / "model" / "source.json").read_text())
    del source["half"]
    (tmp_path / "model" / "source.json").write_text(json.dumps(source))

    monkeypatch.setattr(frozen, "reads_in_half", lambda device: True)
    assert 0 < np.abs(fitted(name, cache).predict(COMMENTS) - expected).max() < 0.005
    np.testing.assert_array_equal(load_model(tmp_path / "model").predict(COMMENTS), expected)
    large = torch.full((1, 1), 1e3)
    assert frozen._computed(lambda batch: batch @ batch, large, "cpu", half=True) == 1e6
