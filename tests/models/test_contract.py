"""What every entry of the registry must do."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import transformers
from scipy.special import logit
from sklearn.metrics import roc_auc_score

from cctk.errors import ConflictError, InputError, NotFoundError
from cctk.models import both_arms, embed, registry
from cctk.models.base import Runtime
from cctk.models.config import RunConfig
from cctk.models.saved import MANIFEST, load_model, save_model
from cctk.training.options import settled
from tests.perspective_server import KEY, PerspectiveServer
from tests.toy_comments import TINY_BERT, comments
from tests.toy_levels import write_vectors

AWKWARD = pd.DataFrame(
    {
        "text": ["🙂", "[SEP] <b>ÿ</b>", "word " * 6000, "!"],
        "parent": ["", "word " * 6000, "", " "],
        "score:api": 0.5,
    }
)


@pytest.fixture(autouse=True)
def small_encoders(monkeypatch):
    monkeypatch.setattr(embed, "LARGE_ENCODERS", (TINY_BERT,))
    monkeypatch.setattr(embed, "SMALL_ENCODER", TINY_BERT)
    monkeypatch.setattr(both_arms, "MINILM", TINY_BERT)


def save_classifier(folder, classes=("fine", "Toxic"), **options):
    """The small BERT under a random head."""
    transformers.AutoModelForSequenceClassification.from_pretrained(
        TINY_BERT, id2label=dict(enumerate(classes)), **options
    ).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(TINY_BERT).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    return save_classifier(tmp_path_factory.mktemp("classifier"))


def fitted(config, runtime=None, decided_by="text"):
    model = registry.build(settled(config), runtime or Runtime())
    model.fit(comments(90, 1, decided_by), comments(45, 2, decided_by))
    return model


@pytest.mark.parametrize("name", registry.ENTRIES)
def test_a_model_fits_predicts_saves_and_loads(name, classifier, tmp_path):
    name = name.replace("hf:NAME", f"hf:{classifier}").replace("score:NAME", "score:api")
    test = pd.concat([comments(12, 3).drop(columns=["truth", "label"]), AWKWARD])
    with PerspectiveServer() as server:
        config = RunConfig(
            name, encoder=TINY_BERT, epochs=1, server=server.url, requests_per_second=1000
        )
        config = replace(config, vectors=str(write_vectors(tmp_path / "vectors.txt")))
        model = fitted(config, Runtime(cache=tmp_path / "cache", api_key=KEY))
        predicted = model.predict(test)
        save_model(model, tmp_path / "model")
        loaded = load_model(tmp_path / "model", "cpu")
        loaded.runtime = replace(loaded.runtime, api_key=KEY)

        assert predicted.shape == (len(test),)
        assert ((predicted >= 0) & (predicted <= 1)).all()
        assert predicted.std() > 0
        np.testing.assert_allclose(loaded.predict(test), predicted, atol=1e-5)
        np.testing.assert_allclose(loaded.predict(test[3:4]), predicted[3:4], atol=1e-5)
        assert loaded.predict(test[:0]).shape == (0,)
        again = fitted(config, Runtime(cache=tmp_path / "other cache", api_key=KEY))
        np.testing.assert_array_equal(again.predict(test), predicted)
    assert {path.suffix for path in (tmp_path / "model").iterdir()} <= {".json", ".safetensors"}


@pytest.mark.parametrize("name", ["ca-tfidf", "ca-embed", "ca-blend"])
def test_only_the_context_aware_twin_learns_what_the_parent_decides(name):
    test = comments(150, 5, "parent")
    aware, plain = (
        fitted(RunConfig(each, encoder=TINY_BERT), decided_by="parent").predict(test)
        for each in (name, registry.twin_of(name))
    )
    assert roc_auc_score(test["label"], aware) > 0.9
    assert roc_auc_score(test["label"], plain) < 0.7


@pytest.mark.parametrize("name", ["tfidf", "embed"])
def test_probabilities_follow_the_training_share_unless_classes_are_weighted(name):
    train, validation = comments(300, 1, "parent"), comments(60, 2, "parent")
    means = []
    for weighted in (False, True):
        config = RunConfig(name, encoder=TINY_BERT, class_weighting=weighted)
        model = registry.build(config, Runtime())
        model.fit(train, validation)
        means.append(model.predict(comments(90, 3, "parent")).mean())
    assert means == pytest.approx([1 / 3, 1 / 2], abs=0.06)


@pytest.mark.parametrize("problem", ["single_label_classification", "multi_label_classification"])
def test_a_classifier_scores_as_its_pipeline_does(problem, tmp_path):
    folder = save_classifier(tmp_path, ("a", "rude", "c"), problem_type=problem)
    test = comments(6)
    pipeline = transformers.pipeline("text-classification", str(folder), top_k=None)
    for name, texts in (("hf", test["text"]), ("ca-conc-hf", test["parent"] + " " + test["text"])):
        answers = pipeline(texts.tolist())
        expected = [one["score"] for answer in answers for one in answer if one["label"] == "rude"]
        model = fitted(RunConfig(f"{name}:{folder}", toxic_class="RUDE"))
        np.testing.assert_allclose(model.predict(test), expected, atol=1e-5)
    with pytest.raises(InputError, match="Its classes are a, rude, c"):
        fitted(RunConfig(f"hf:{folder}"))


def test_a_long_parent_does_not_push_the_comment_out(classifier):
    model = fitted(RunConfig(f"ca-conc-hf:{classifier}", max_tokens=16))
    first, second = model.predict(pd.DataFrame({"text": ["idiot", "friend"], "parent": "so " * 99}))
    assert abs(first - second) > 1e-5


def test_a_model_whose_encoder_changed_is_refused(tmp_path):
    save_model(fitted(RunConfig(f"hf:{save_classifier(tmp_path / 'hf')}")), tmp_path / "model")
    save_classifier(tmp_path / "hf", ("toxic", "fine", "other"))
    with pytest.raises(ConflictError, match="has changed"):
        load_model(tmp_path / "model")


def test_a_folder_that_holds_no_usable_model_says_why(tmp_path):
    with pytest.raises(NotFoundError, match="no saved model"):
        load_model(tmp_path)
    save_model(fitted(RunConfig("tfidf")), tmp_path)
    (tmp_path / "tfidf.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path)
    (tmp_path / MANIFEST).write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="newer"):
        load_model(tmp_path)


def test_a_fold_runs_without_torch_streamlit_or_the_database():
    script = (
        "import sys, cctk.training.folds, cctk.models.tfidf;"
        "print({'torch', 'transformers', 'streamlit', 'sqlalchemy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_the_model_of_both_arms_gives_the_no_context_score_plus_the_shift():
    model, test = fitted(RunConfig("ca-both-arms"), decided_by="parent"), comments(90, 5, "parent")
    alone = model.predict(test.assign(parent=""))
    assert np.abs(alone - test["score_no_context"]).mean() < 0.1
    assert np.abs(model.predict(test) - alone - test["shift"]).mean() < 0.1


def test_a_missing_parent_counts_as_the_average_one():
    train = comments(90, decided_by="parent").assign(text="the same words")
    model = registry.build(RunConfig("ca-embed", encoder=TINY_BERT), Runtime())
    model.fit(train, comments(30, 5, decided_by="parent").assign(text="the same words"))
    with_parents = logit(model.predict(train))
    assert with_parents.std() > 0.5
    alone = logit(model.predict(train[:2].assign(parent=["", " "])))
    assert alone == pytest.approx([with_parents.mean()] * 2, abs=1e-3)
