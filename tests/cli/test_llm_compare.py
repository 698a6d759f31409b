"""Imported answers, and a model annotator beside the people."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from cctk.exports.paper import topics
from cctk.findings import demo_cards
from cctk.models.config import RunConfig
from cctk.schemes.scheme import load_scheme
from cctk.services.background import jobs
from cctk.services.llm import annotators
from cctk.services.scoring.saved_models import SavedModel
from cctk.services.study import dataset, studies
from cctk.services.study.selection import UNFILTERED, Selected
from cctk.stats import paired
from cctk.stats.alternative_annotator import alternative_test
from cctk.stats.rated import RatedArm
from cctk.worker.runner import execute
from tests.chat_server import ChatServer
from tests.factories import figures_on, make_study, shared_file
from tests.toy_runs import simulated_runs


@pytest.fixture(scope="module")
def convabuse():
    table = pd.read_csv(shared_file("convabuse/ratings.csv"))
    return table.assign(code=table["severity"].map({1: 0, 0: 1, -1: 2, -2: 3, -3: 3}))


@pytest.mark.parametrize(
    ("model", "people", "winning_rate", "advantage"),
    [(0, 8, 0.125, 0.866844), (2, 8, 0, 0.168708), ("Annotator1", 7, 1, 0.933313)],
)
def test_known_answers_on_convabuse(convabuse, model, people, winning_rate, advantage):
    rows, ids = pd.factorize(convabuse["comment_id"])
    is_model, scheme = (convabuse["annotator_id"] == model).to_numpy(), load_scheme()
    codes = np.full(len(ids), np.nan if is_model.any() else float(model))
    codes[rows[is_model]] = convabuse["code"][is_model]
    rest = convabuse[~is_model]
    rated = RatedArm.of(
        rows[~is_model], rest["code"], len(ids), scheme, pd.factorize(rest["annotator_id"])[0]
    )
    test = alternative_test(rated, codes, scheme, 0.1)
    assert (test.people, test.winning_rate) == (people, winning_rate)
    assert test.advantage.value == pytest.approx(advantage, abs=1e-6)


def test_paired_statistics_match_their_references():
    random = np.random.default_rng(0)
    x = random.normal(size=400).round(1) / 4
    y = x + random.normal(size=400) / 4
    mean, reference = paired.mean_of(np.append(x, np.nan)), stats.ttest_1samp(x, 0)
    assert (mean.low, mean.high) == pytest.approx(tuple(reference.confidence_interval()))
    found, reference = paired.correlation(x, y, ""), stats.pearsonr(x, y)
    assert found.value == pytest.approx(reference.statistic)
    assert (found.low, found.high) == pytest.approx(
        tuple(reference.confidence_interval()), abs=0.02
    )
    assert paired.correlation(x * 0 + 0.1, y, "constant").reason == "constant"
    labels = (y > 0.2) * 1.0
    assert paired.roc_auc(labels, x).value == pytest.approx(roc_auc_score(labels, x))
    labels = np.arange(100) < 20
    areas = [paired.roc_auc(labels * 1.0, labels + random.normal(size=100)) for _ in range(300)]
    truth = stats.norm.cdf(0.5**0.5)
    assert 0.92 <= np.mean([each.low < truth < each.high for each in areas]) <= 0.98


@pytest.fixture
def oracle(workspace, cli, tmp_path):
    """Four careless people an arm, and the imported answers of a model that knows the truth."""
    random = np.random.default_rng(1)
    alone = random.choice([0, 2], 80, p=[0.6, 0.4])
    truth = {"no_context": alone, "context": np.where(random.random(80) < 0.3, 2, alone)}
    noisy = [
        np.where(random.random((80, 4)) < 0.15, 1, of[:, None]).tolist() for of in truth.values()
    ]
    make_study(workspace, *noisy)
    rows = [(f"c{n}", arm, code) for arm, of in truth.items() for n, code in enumerate(of)]
    table = pd.DataFrame(rows, columns=["comment_id", "arm", "code"])
    table.to_csv(tmp_path / "answers.csv", index=False)
    imported = cli("llm", "import", "study", tmp_path / "answers.csv", "--name", "*oracle*")
    assert "160 model-labelled answers" in imported.err
    return truth


def test_a_model_that_knows_the_truth_passes_and_a_constant_fails(oracle, cli, tmp_path):
    found = cli(
        "llm", "compare", "study", "*oracle*", "--json", "--answers", tmp_path / "o.csv"
    ).json()
    shift = (oracle["context"] - oracle["no_context"]).mean() / 2
    assert found["mean_shift"]["value"] == pytest.approx(shift)
    assert found["people_shift"] == cli("switches", "study", "--json").json()["mean_shift"]
    assert found["shift_correlation"]["low"] > 0.8
    for arm in found["arms"].values():
        assert (arm["winning_rate"], arm["people"], arm["baseline"]["winning_rate"]) == (1, 4, 0)
        assert arm["advantage_probability"] > 0.9 > arm["baseline"]["advantage_probability"]
        assert arm["baseline"]["xrr_interval"]["value"] == pytest.approx(0, abs=1e-9)
    said = cli("llm", "compare", "study", "*oracle*").out
    assert "Context raises the scores of *oracle* (model-labelled)" in said
    assert "With context it passes" in said
    assert "from 0 to 1" in cli("llm", "compare", "study", "*oracle*", "--epsilon", 2).err
    again = cli("llm", "import", "study", tmp_path / "o.csv", "--name", "*oracle*").err
    assert "Imported 0" in again
    assert "repeats: 160" in again


def test_the_paper_has_it(oracle, workspace):
    topic = topics._language_models(
        topics.Material(
            Selected(dataset.load(studies.get(workspace, "study"))), UNFILTERED, (), (), None
        )
    )
    assert topic.numbers == {"ModelAnnotators": "1"}
    titles = [getattr(block, "title", "") for block in topic.blocks]
    assert "The alternative annotator test: *oracle*" in titles
    assert "ROC curves of language models" in titles


def test_it_appears_on_its_page_at_home_in_results_and_in_the_demo(oracle, workspace, open_page):
    def shown(page):
        assert not page.exception, page.exception
        return " ".join(each.proto.body for each in page.get("html"))

    for name in ("language_models", "home"):
        page = open_page(name)
        assert "Context raises the scores of *oracle* (model-labelled)" in shown(page)
        assert any("1 model annotator tried" in note.value for note in page.caption)
    results = open_page("results")
    assert "ROC AUC, context" in shown(results)
    assert len(figures_on(results)) == 1
    assert "*oracle* (model-labelled)" in shown(open_page("demo").button[0].click().run())
    # Beside saved models' predictions, a comment is found by its text and its parent.
    study = studies.get(workspace, "study")
    [run] = simulated_runs(study, [(RunConfig("bert", folds=1), 1)])
    models = [SavedModel(run, 1, run.folder)]
    for parent, is_found in (("parent 3", True), ("another", False), ("\0", False)):
        cards = demo_cards.readings(models, "comment 3", parent, None, all_models=False)
        assert ("With context: " in cards) == is_found


def test_a_trial_starts_on_the_page_once_sending_is_allowed(workspace, open_page):
    study = make_study(workspace, [[0]] * 25)
    page = open_page("language_models")
    with ChatServer() as server:
        for box, typed in zip(page.text_input, ("m", server.url, "x"), strict=True):
            box.set_value(typed)
        page.text_area[0].set_value("Be fair. {comment}").run()
        assert "50 requests" in page.warning[0].value
        assert all(button.disabled for button in page.button)
        page.checkbox[-1].check().run()
        page.button[0].click().run()
        execute(jobs.claim(workspace, annotators.get(study, "m").job().pk))
    assert [each["messages"][0]["content"] for each in server.requests] == ["Be fair."] * 40
    assert "10 requests" in open_page("language_models").warning[0].value


def test_a_file_as_people_save_it_and_its_faults(workspace, cli, tmp_path):
    make_study(workspace, [[0], [2]], [[0], [2]], known=False)

    def load(text):
        (tmp_path / "a.csv").write_text(text)
        return cli("llm", "import", "study", tmp_path / "a.csv", "--name", "m")

    for rows, said in {
        "c0,context,0\nc9,context,0": 'row 3, column "comment_id"',
        "c0,both,0": "not an arm",
        "c0,context,4": "not a code of this study (0, 1, 2, 3)",
        "c0,context,0\nc0,context,2": "another answer",
    }.items():
        assert said in load(f"comment_id,arm,code\n{rows}").err
    assert 'needs one column "arm"' in load("comment_id,code\nc0,0").err
    assert cli("llm", "list", "study", "--json").json() == {"annotators": []}
    saved = (
        "My answers;;\nCode;Comment ID;Arm\n2,0;c0;No context\n;;\nToxic;c0;Context\n;c1;context\n"
    )
    assert load(f"{saved}refused;c1;no_context").status == 0
    found = cli("llm", "compare", "study", "m", "--json").json()
    assert (found["mean_shift"]["value"], found["mean_shift"]["n"]) == (0, 1)
    assert found["shift_correlation"]["value"] is None
    context = found["arms"]["context"]
    assert (context["answers"]["unreadable"], context["winning_rate"]) == (1, None)
    assert "who gave them" in context["advantage"]["reason"]
    assert cli("report", "study", "--out", tmp_path / "r.html").status == 0
