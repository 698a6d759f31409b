"""The parent swap: its arithmetic, its cost, and how often it is wrong."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.swap_claims import rates
from cctk.charts import result_charts
from cctk.models import both_arms, embed, registry
from cctk.models.base import ReadyModel, Runtime
from cctk.models.config import RunConfig
from cctk.stats import parent_swap
from cctk.training import cost, swaps
from tests.toy_comments import TINY_BERT, comments


class Echo(ReadyModel):
    """It predicts the number that is its parent, and keeps what it was asked."""

    def predict(self, comments):
        self.asked.append(comments["parent"].tolist())
        return np.array([float(parent or 0.5) for parent in comments["parent"]])


def probed(model, parents, epochs=0):
    echo = Echo(RunConfig(model), Runtime())
    echo.asked, test = [], pd.DataFrame({"text": "a", "parent": parents})
    own = pd.Series([float(parent.strip() or 0.5) for parent in parents])
    return swaps.probe(echo, test, own, epochs), echo.asked


def test_errors_are_averaged_and_not_predictions():
    found, _ = probed("ca-sep-bert", ["0.1", " ", "0.5", "0.9"], epochs=10)
    assert found["swaps"].tolist() == [2, 0, 2, 2]
    tests = found.dropna().assign(comment_id=list("abc"), score=[0, 0.5, 1], shift=np.nan)
    gains = parent_swap.by_comment(tests)
    assert gains["gain"].tolist() == pytest.approx([0.52, 0.16, 0.52])
    assert gains["gain_over_none"].tolist() == pytest.approx([0.24, 0, 0.24])
    assert gains["model_shift"].tolist() == pytest.approx([-0.6, 0, 0.6])


def test_a_model_that_only_scores_takes_one_swap_which_moves_every_parent():
    parents = [str(n / 50) for n in range(50)]
    _, (none, swapped) = probed("ca-conc-hf:x", parents)
    assert (set(none), sorted(swapped)) == ({""}, parents)
    assert all(new != own for new, own in zip(swapped, parents, strict=True))
    assert probed("ca-conc-hf:x", parents)[1][1] == swapped
    assert probed("ca-conc-hf:x", ["0.1", ""])[0]["swaps"].tolist() == [0, 0]


def test_a_network_takes_the_swaps_that_its_epochs_pay_for():
    assert [cost.swaps(RunConfig("ca-sep-bert"), epochs) for epochs in (1, 4, 10)] == [1, 2, 8]


@pytest.mark.parametrize("name", ["ca-tfidf", "ca-embed", "ca-both-arms"])
def test_adding_the_parents_term_gives_what_predicting_each_swap_does(name, monkeypatch):
    monkeypatch.setattr(embed, "SMALL_ENCODER", TINY_BERT)
    monkeypatch.setattr(both_arms, "MINILM", TINY_BERT)
    model = registry.build(RunConfig(name, encoder=TINY_BERT), Runtime())
    model.fit(comments(60, 1, "parent"), comments(30, 2, "parent"))
    quick = swaps.probe(model, comments(5, 3, "parent"), None, 0)
    monkeypatch.setattr(swaps, "AdditiveModel", Echo)
    monkeypatch.setattr(cost, "swaps", lambda config, epochs: 20)
    slow = swaps.probe(model, comments(5, 3, "parent"), None, 0)
    assert quick["swapped_variance"].max() > 0.001
    np.testing.assert_allclose(quick, slow, atol=1e-5)


def test_the_swap_finds_a_needed_parent_and_seldom_claims_noise():
    noise, needed = rates(100, 200, 5, 0.0), rates(10, 200, 5, 1.0)
    assert noise["Claims a gain"] <= 0.07
    assert noise["Claims tracking"] <= 0.07
    assert noise["Gain holds 0"] >= 0.93
    assert needed["Claims a gain"] == needed["Claims tracking"] == 1


def test_tracking_is_pearsons_r_or_says_why_not():
    model, people = np.random.default_rng(0).normal(size=(2, 500))
    people[:100] = np.nan
    found = parent_swap.tracking(model, people + model, 1)
    assert found.value == pytest.approx(np.corrcoef(model[100:], (people + model)[100:])[0, 1])
    half = 1.96 * (1 - found.value**2) / 400**0.5
    assert (found.n, found.high - found.low) == (400, pytest.approx(2 * half, rel=0.15))
    assert parent_swap.tracking(model, model, 5).low == pytest.approx(1)
    assert "both arms" in parent_swap.tracking(model, people * np.nan, 5).reason
    assert "the model's shift is the same" in parent_swap.tracking(0 * model, people, 5).reason


def test_a_tenth_of_two_comments_has_student_s_interval():
    comments = pd.DataFrame({"model_shift": np.arange(20) / 20, "shift": [0, 0.02] * 10})
    tenths = result_charts.tracking(comments).data[-1]
    assert tenths.error_y.array == pytest.approx([12.706 * 0.01] * 10, rel=1e-4)
