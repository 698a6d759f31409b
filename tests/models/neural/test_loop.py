import math

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, mean_squared_error, roc_auc_score

from cctk.errors import InputError
from cctk.models.base import Runtime
from cctk.models.config import RunConfig
from cctk.models.neural import loop
from cctk.models.neural.batches import passes
from cctk.models.neural.bilstm import BiLstm
from cctk.models.neural.objective import Toxicity

VARIANTS = [
    ("mse", "linear"),
    ("mse", "capped_relu"),
    ("bce", "capped_relu"),
    ("mse", "sigmoid"),
    ("bce", "sigmoid"),
]


def fitted(train, validation, kind=BiLstm, **options):
    """A fitted model, and its reports from the end of each epoch."""
    reports = []
    model = kind(RunConfig("bilstm", **options), Runtime(report=reports.append))
    model.fit(train, validation)
    return model, [report for report in reports if report.train_loss is not None]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(1, 99), min_size=1), st.integers(0, 300))
def test_passes_cover_a_batch_once_and_within_the_budget(sizes, budget):
    sizes = np.array(sizes)
    parts = list(passes(np.arange(len(sizes)), sizes, budget))
    assert sorted(np.concatenate(parts)) == list(range(len(sizes)))
    assert all(len(part) == 1 or len(part) * sizes[part].max() <= budget for part in parts)


def test_length_has_no_say_in_which_comments_share_a_step(make_comments, monkeypatch):
    batches = []
    monkeypatch.setattr(
        loop, "passes", lambda batch, *rest: batches.append(list(batch)) or passes(batch, *rest)
    )
    comments = make_comments(30)
    other_lengths = comments.assign(text=comments["text"].to_numpy()[::-1])
    for train in (comments, other_lengths):
        fitted(train, comments, epochs=2, batch_size=12)
    first, second = batches[:8], batches[8:]
    assert first == second
    assert [len(batch) for batch in first[:3]] == [12, 12, 6]
    assert first[0] != first[4]


def test_a_batch_cut_into_passes_learns_what_it_would_whole(make_comments):
    class InSmallPasses(BiLstm):
        def build(self):
            network = super().build()
            network.pass_tokens = 30
            return network

    train, validation = make_comments(50, toxic_share=0.2), make_comments(20, seed=1)
    options = {"epochs": 3, "batch_size": 32, "class_weighting": True, "stop_on": "mse"}
    whole, _ = fitted(train, validation, **options)
    cut, _ = fitted(train, validation, InSmallPasses, **options)
    assert cut.predict(validation) == pytest.approx(whole.predict(validation), abs=1e-5)


@pytest.mark.parametrize(
    ("options", "measure", "best"),
    [
        ({}, roc_auc_score, np.argmax),
        ({"target": "probability"}, mean_squared_error, np.argmin),
        ({"target": "probability", "stop_on": "pr_auc"}, average_precision_score, np.argmax),
    ],
)
def test_training_stops_early_and_keeps_the_best_epoch(options, measure, best, make_comments):
    train, validation = make_comments(64, telling="parent"), make_comments(40, "parent", seed=1)
    model, epochs = fitted(train, validation, epochs=40, patience=2, batch_size=16, **options)
    curve = [epoch.validation for epoch in epochs]
    assert len(curve) == best(curve) + 1 + 2
    assert measure(validation["label"], model.predict(validation)) == curve[best(curve)]
    assert curve[-1] != curve[best(curve)]


@pytest.mark.parametrize(("loss", "output"), VARIANTS)
def test_each_variant_learns_the_toxic_share(loss, output, make_comments):
    train, validation = (
        part.assign(truth=0.2 + 0.6 * part["label"])
        for part in (make_comments(96), make_comments(40, seed=1))
    )
    model, _ = fitted(
        train, validation, target="probability", loss=loss, output=output, batch_size=16, epochs=6
    )
    assert np.abs(model.predict(validation) - validation["truth"]).mean() < 0.08


@pytest.mark.parametrize(
    ("loss", "output", "raw", "expected"),
    [
        ("mse", "linear", [1.5, 0.2], [1.21, 0.04]),
        ("mse", "capped_relu", [1.5, -3.0], [0.36, 0.16]),
        ("bce", "capped_relu", [0.5, -3.0], [math.log(2), -0.4 * math.log(1e-7)]),
        ("mse", "sigmoid", [0.0, math.log(3)], [0.01, 0.35**2]),
        ("bce", "sigmoid", [0.0, math.log(3)], [math.log(2), math.log(4) - 0.4 * math.log(3)]),
    ],
)
def test_losses_by_hand(loss, output, raw, expected):
    objective = Toxicity(RunConfig("bert", loss=loss, output=output))
    truths = objective.truths(pd.DataFrame({"truth": [0.4, 0.4], "label": [0, 1]}))
    losses = objective.losses(torch.tensor(raw)[:, None], torch.from_numpy(truths))
    assert losses.tolist() == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("options", "bias"),
    [
        ({}, math.log(10 / 40)),
        ({"target": "probability"}, 0),
        ({"class_weighting": True}, 0),
        ({"output": "capped_relu"}, 0.2),
    ],
)
def test_the_bias_start(options, bias, make_comments):
    output = torch.nn.Linear(4, 1)
    objective = BiLstm(RunConfig("bilstm", **options), Runtime()).objective()
    objective.start(output, make_comments(50, toxic_share=0.2))
    assert output.bias.item() == pytest.approx(bias)


@pytest.mark.parametrize(("weighting", "expected"), [(False, 0.2), (True, 0.5)])
def test_class_weighting_makes_both_classes_count_alike(weighting, expected, make_comments):
    alike = make_comments(50, toxic_share=0.2).assign(text="hello")
    _, epochs = fitted(alike, alike, class_weighting=weighting, epochs=20, patience=20)
    entropy = -expected * math.log(expected) - (1 - expected) * math.log(1 - expected)
    assert epochs[-1].train_loss == pytest.approx(entropy, abs=0.003)


def test_divergence_says_what_to_do(make_comments):
    comments = make_comments(20)
    with pytest.raises(InputError, match="Lower the learning rate"):
        fitted(comments, comments, loss="mse", output="linear", learning_rate=1e30)


def test_a_report_that_raises_stops_the_fit(make_comments):
    def cancel(progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        BiLstm(RunConfig("bilstm"), Runtime(report=cancel)).fit(make_comments(8), make_comments(8))
