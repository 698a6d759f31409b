"""Splits, and what each fold's model is given."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cctk.errors import InputError
from cctk.fields import options_of
from cctk.models import registry
from cctk.models.config import RunConfig
from cctk.training import timing
from cctk.training.folds import make_task
from cctk.training.options import describe, describe_plainly, settled
from cctk.training.plans import make_plans, notes
from cctk.training.presets import PRESETS
from cctk.training.splits import split


def examples(context, no_context=None, texts=None, **columns):
    size = len(context)
    table = {
        "comment_id": [f"c{row:04}" for row in range(size)],
        "text": texts or [f"text {row}" for row in range(size)],
        "parent": "parent",
        "shift": np.nan,
        "switch": "",
    }
    for arm, labels in (("context", context), ("no_context", no_context or context)):
        labels = np.array(labels, float)
        table |= {f"label_{arm}": labels, f"toxic_{arm}": labels, f"unsure_{arm}": 0 * labels}
        table[f"level_{arm}"] = labels
    return pd.DataFrame(table | columns)


def test_folds_are_stratified_seeded_and_fresh():
    table = examples([1] * 50 + [0] * 450)
    parts = split(table, 5, 0)
    for fold in parts:
        assert pd.crosstab(parts[fold], table["label_context"]).to_dict() == {
            0: {"train": 270, "validation": 90, "test": 90},
            1: {"train": 30, "validation": 10, "test": 10},
        }
    assert parts[[1, 2]].equals(split(table, 2, 0))
    assert not parts.T.duplicated().any()
    assert not parts[1].equals(split(table, 1, 1)[1])


@settings(max_examples=20, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(0, 25), st.sampled_from([0, 1, None])), max_size=80),
    st.integers(0, 60),
)
def test_no_validation_or_test_text_is_in_training(repeats, copies):
    rows = [(100 + n, n % 2) for n in range(10)] + repeats + [(101, 1)] * copies
    texts = [f"text {text}" + " " * (row % 2) for row, (text, _) in enumerate(rows)]
    table = examples([label for _, label in rows], [text % 2 for text, _ in rows], texts)
    [plan] = make_plans(table, [RunConfig("tfidf", folds=2)])
    for arm_plan in (plan, type(plan)(RunConfig("tfidf", "no_context"), table, plan.parts)):
        for fold in (1, 2):
            task = make_task(arm_plan, fold, "cpu")
            parts = (task.train, task.validation, task.test)
            train, validation, test = (set(part["text"].str.strip()) for part in parts)
            assert len(train | validation | test) == len(train) + len(validation) + len(test)
            assert set(task.validation["label"]) == set(task.test["label"]) == {0, 1}


def test_training_uses_its_own_arm_and_judging_always_uses_context():
    table = examples([1, 0] * 20 + [None] * 6, [0, 1] * 23)
    plans = make_plans(table, [RunConfig("tfidf", "no_context"), RunConfig("bert", "context")])
    alone, with_context = (make_task(plan, 1, "cpu") for plan in plans)
    assert (alone.train["label"] == table["label_no_context"][alone.train.index]).all()
    assert set(alone.train.index) - set(with_context.train.index) == set(range(40, 46))
    assert alone.test.equals(with_context.test)
    assert (alone.test["label"] == table["label_context"][alone.test.index]).all()
    assert len({(plan.data_fingerprint, plan.splits_fingerprint) for plan in plans}) == 1


def test_a_study_without_context_labels_is_judged_on_its_own_and_says_so():
    plans = make_plans(examples([None] * 20, [0, 1] * 10), [RunConfig("tfidf", "no_context")])
    assert plans[0].judged_on == "no_context"
    assert "no context labels" in notes(plans)[0]


def test_unsure_comments_are_left_out_of_probability_training_only():
    unsure = np.tile([0.2, 0, 0, 0, 0], 20)
    table = examples([0, 1] * 50, unsure_context=unsure, toxic_context=[0.2, 0.8] * 50)
    plans = make_plans(table, [RunConfig("tfidf", target=t) for t in ("probability", "binary")])
    soft, hard = (make_task(plan, 1, "cpu") for plan in plans)
    assert [plan.left_out for plan in plans] == [20, 0]
    assert list(soft.train.index) == [row for row in hard.train.index if not unsure[row]]
    assert set(soft.train["truth"]) == {0.2, 0.8}
    assert soft.test["label"].equals(hard.test["label"])


@pytest.mark.parametrize(
    ("table", "config", "message"),
    [
        (examples([1] * 4 + [0] * 90), RunConfig("tfidf"), "at least 5 .* has 4 toxic and 90"),
        (examples([0, 1] * 9, [0] * 18), RunConfig("tfidf", "no_context"), "one-sided"),
        (examples([0, 1] * 9, [None] * 18), RunConfig("bert", "no_context"), "no no-context"),
        (examples([0, 1] * 9, parent=""), RunConfig("ca-embed"), "choose embed"),
        (examples([0, 1] * 9), RunConfig("score:api"), "no imported score:api"),
        (examples([0, 1] * 9, **{"score:a": [0.5, None] * 9}), RunConfig("score:a"), "9 of the 18"),
        (examples([0, 1] * 30), RunConfig("ca-tfidf", target="shift"), "rated in both arms"),
    ],
)
def test_a_study_that_cannot_be_trained_on_is_refused_with_its_counts(table, config, message):
    with pytest.raises(InputError, match=message):
        make_plans(table, [config])


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (RunConfig("brt"), "not a model"),
        (RunConfig("hf:"), "not a model"),
        (RunConfig("bert", target="both"), "binary or probability"),
        (RunConfig("bert", folds=0), "Folds must be from 1"),
        (RunConfig("bert", learning_rate=float("nan")), "Learning rate"),
        (RunConfig("bert", loss="hinge"), "bce or mse"),
        (RunConfig("bert", output="linear"), "Cross-entropy"),
        (RunConfig("perspective"), "--server"),
        (RunConfig("perspective", server="http://127.0.0.1/?key=abc"), "no key"),
    ],
)
def test_a_wrong_option_is_named(config, message):
    with pytest.raises(InputError, match=message):
        settled(config)


def test_options_that_a_model_ignores_make_no_second_run_and_no_name():
    table = examples([0, 1] * 9, **{"score:a": 0.5})
    asked = [RunConfig("score:a", arm, epochs=2) for arm in ("context", "no_context")]
    asked += [RunConfig("tfidf", epochs=2), RunConfig("bert", "no_context", epochs=2)]
    names = [describe(plan.config) for plan in make_plans(table, asked)]
    assert names == ["score:a", "tfidf @C", "bert @N (epochs 2)"]


def test_plain_names_have_no_marks_and_tell_all_models_apart():
    names = [describe_plainly(settled(RunConfig("ca-embed", "no_context", seed=2)))]
    assert names == ["embed (reads the parent, trained on labels given without context, seed 2)"]
    names = {describe_plainly(RunConfig(model)) for model in registry.ENTRIES}
    assert len(names) == len(registry.ENTRIES)
    assert not [name for name in names if "@" in name or "ca-" in name]


def test_every_option_is_taken_by_a_model_and_every_taken_one_exists():
    taken = set().union(*(entry.options for entry in registry.ENTRIES.values()))
    assert taken - set(options_of(RunConfig)) == {"labels", "language", "levels", "toxic_levels"}
    assert taken >= set(options_of(RunConfig))


def test_a_stored_configuration_loads_whatever_its_values():
    stored = RunConfig("bert", seed=2**31, levels=(0, 1, 2)).to_json()
    assert RunConfig.from_json(stored | {"levels": [0, 1, 2], "newer": 1}).to_json() == stored


def test_presets_fit_the_study():
    full, bare = examples([0, 1] * 20), examples([0, 1] * 20, [None] * 40, parent="")
    sizes = {
        name: [len(make_plans(table, preset.configs(table))) for table in (full, bare)]
        for name, preset in PRESETS.items()
    }
    assert sizes == {
        "quick": [4, 2],
        "best": [1, 1],
        "fast": [1, 1],
        "binary-grid": [8, 2],
        "probability-grid": [8, 2],
        "losses": [5, 5],
        "levels": [3, 3],
    }


def test_the_forecast_counts_shared_work_once():
    def forecast(*configs):
        plans = make_plans(examples([0, 1] * 50), list(configs))
        return timing.forecast(plans, {timing.trial_of(p): timing.Pace(1.0, 0.1) for p in plans})

    assert forecast(RunConfig("bert")) == pytest.approx((100 + 50 * 4, 100 + 50 * 10))
    assert forecast(RunConfig("bert"), RunConfig("bert", seed=1))[1] == pytest.approx(100 + 1000)
    assert forecast(RunConfig("embed"), RunConfig("ca-embed")) == pytest.approx((200, 200))
    server = RunConfig("perspective", folds=1, server="https://lab.example", requests_per_second=2)
    assert forecast(server) == pytest.approx((20, 20))


def test_the_pace_comes_from_a_sample_that_grows_until_it_takes_long_enough(monkeypatch):
    sizes = []

    def fit(sample, runtime):
        sizes.append(count := len(sample.examples))
        assert sample.examples.groupby(sample.parts[1])["label_context"].nunique().eq(2).all()
        return count * (0.003 + 2 * 0.001), count * 0.001

    monkeypatch.setattr(timing, "_fit", fit)
    [plan] = make_plans(examples([0] * 1900 + [1] * 100), [RunConfig("bert", folds=1, epochs=2)])
    assert timing.measure(plan, "cpu", print) == pytest.approx((0.003, 0.001))
    assert 400 <= sizes[-1] < 1_000
