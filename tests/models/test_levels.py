"""The models that predict a level."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from cctk.errors import InputError
from cctk.models import registry
from cctk.models.base import Runtime
from cctk.models.config import RunConfig
from cctk.models.saved import save_model
from cctk.models.scorer import load_model
from cctk.training.options import settled
from tests.toy_comments import TINY_BERT
from tests.toy_levels import graded, write_vectors

LEVEL_MODELS = [name for name, entry in registry.ENTRIES.items() if entry.gives_levels]
QUICK_BERT = {"encoder": TINY_BERT, "epochs": 4, "batch_size": 16, "learning_rate": 1e-3}


def fitted(name, train, levels=(0, 1, 2, 3), toxic=(1, 2, 3), **options):
    config = RunConfig(name, target="level", levels=levels, toxic_levels=toxic, **options)
    model = registry.build(settled(config), Runtime())
    model.fit(train, train[:44])
    return model


def pipeline(texts, truth):
    terms = TfidfVectorizer(max_features=5000, ngram_range=(1, 2), strip_accents="unicode")
    return make_pipeline(terms, LinearSVC(C=1, random_state=0)).fit(texts, truth)


def noisy(size, seed):
    table = graded(size, seed, noise=0.6)
    return table.assign(text=table["text"].str.replace("i", "Í", n=1))


def test_bow_predicts_what_scikit_learn_does(tmp_path):
    train, test = noisy(3000, 0), noisy(400, 1)
    theirs = pipeline(train["text"], train["truth"])
    assert len(theirs[0].vocabulary_) == 5000
    save_model(fitted("bow", train), tmp_path)
    ours = load_model(tmp_path).levels(test["text"])
    assert ours == theirs.predict(test["text"]).tolist()
    assert set(ours) == {0, 1, 2, 3}


def test_chain_bow_predicts_what_two_pipelines_do():
    train, test = noisy(500, 0), noisy(200, 1)
    toxic = train[train["label"] == 1]
    first, second = (
        pipeline(train["text"], train["label"]),
        pipeline(toxic["text"], toxic["truth"]),
    )
    expected = first.predict(test["text"]) * second.predict(test["text"])
    np.testing.assert_array_equal(fitted("chain-bow", train).grade(test).levels, expected)


@pytest.mark.parametrize("name", LEVEL_MODELS)
def test_levels_are_the_schemes_own_and_agree_with_the_probability(name, tmp_path):
    codes, toxic = np.array([-2, 1, 10, 20]), (10, 20)
    train, test = (t.assign(truth=codes[t["truth"]]) for t in (graded(), graded(400, 1)))
    vectors = write_vectors(tmp_path / "vectors.txt")
    model = fitted(name, train, tuple(codes.tolist()), toxic, vectors=str(vectors), **QUICK_BERT)
    save_model(model, tmp_path / "model")
    vectors.unlink()
    scorer = load_model(tmp_path / "model", "cpu")
    levels = np.array(scorer.levels(test["text"]))

    np.testing.assert_array_equal(levels, model.grade(test).levels)
    assert ((np.array(scorer.score_many(test["text"])) >= 0.5) == np.isin(levels, toxic)).all()
    assert scorer.levels([]) == []
    if name == "random":
        assert [(levels == code).mean() for code in codes] == pytest.approx([0.25] * 4, abs=0.07)
    else:
        assert (levels == test["truth"]).mean() > 0.85


def test_multitask_bert_learns_a_feature_that_only_some_comments_have_marked():
    def with_river(table):
        return table.assign(**{"feature:river": table["text"].str.contains("river").astype(float)})

    train, test = with_river(graded(330)), with_river(graded(100, 1))
    train.loc[::4, "feature:river"] = np.nan
    model = fitted("multitask-bert", train, **QUICK_BERT)
    assert roc_auc_score(test["feature:river"], model.outputs(test)[:, -1]) > 0.85


@pytest.mark.parametrize("header", [False, True])
def test_word_vectors_are_an_svc_on_their_mean(header, tmp_path):
    path = write_vectors(tmp_path / "vectors.txt", header)
    table = pd.read_csv(path, sep=" ", header=None, index_col=0, skiprows=int(header))
    train, test = graded(noise=0.5), graded(100, 1)
    means = [[table.loc[text.split()[:4]].mean() for text in t["text"]] for t in (train, test)]
    expected = LinearSVC(C=1).fit(means[0], train["truth"]).predict(means[1])
    model = fitted("word-vectors", train, vectors=str(path))
    np.testing.assert_array_equal(model.grade(test).levels, expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"the 1 2\nriver 1\n", "line 2"),
        (b"2 2\nthe \x00\x80?\xff\n", "not binary"),
        (b"", "no word vectors"),
        (b"hola 1 2\n", "no word of the training comments"),
    ],
)
def test_unusable_vectors_are_refused(content, message, tmp_path):
    (tmp_path / "vectors.txt").write_bytes(content)
    with pytest.raises(InputError, match=message):
        fitted("word-vectors", graded(), vectors=str(tmp_path / "vectors.txt"))
