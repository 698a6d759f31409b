"""The analysis commands, with the known answers of the public data."""

import numpy as np
import pytest

from cctk.services.study import dataset, studies
from tests.factories import make_study, shared_file
from tests.stats.arms import leaves, ragged

ALPHAS = ("alpha_nominal", "alpha_ordinal", "alpha_interval")


def values(subset, *keys):
    return pytest.approx(
        [subset["pairwise"]["n"], *(subset[key]["value"] for key in keys)], abs=1e-6
    )


@pytest.fixture
def small(workspace):
    make_study(workspace, [[0, 0, 2], [0, 0], [2, 2, 3]], [[2, 2, 2], [0, 0], [0, 0, 2]])


def test_cat_gives_its_known_answers(cli, workspace):
    assert cli("import", shared_file("cat/cat_small.csv"), "--study", "cat").status == 0
    found = cli("agreement", "cat", "--json").json()
    plain, context = (found["arms"][arm] for arm in ("no_context", "context"))
    assert (plain["comments"], plain["ratings"], context["ratings"]) == (978, 2976, 3012)
    whole, part = ("pairwise", "variance", *ALPHAS), ("pairwise", "alpha_interval")
    plain, context = plain["subsets"], context["subsets"]
    assert values(plain["all"], *whole) == [975, 0.833174, 0.065058, 0.436714, 0.478945, 0.495829]
    assert values(context["all"], *whole) == [977, 0.770738, 0.099265, 0.426798, 0.458355, 0.462801]
    assert values(plain["non_toxic"], *part) == [850, 0.856562, 0.006254]
    assert values(context["non_toxic"], *part) == [766, 0.799188, -0.042198]
    assert values(plain["toxic"], *part) == [125, 0.674133, -0.165476]
    assert values(context["toxic"], *part) == [211, 0.667457, -0.187557]
    assert found["between"]["xrr_interval"]["value"] == pytest.approx(0.392915, abs=1e-6)
    assert found["between"]["alpha_interval_difference"]["value"] == pytest.approx(
        -0.033028, abs=1e-6
    )

    found = cli("switches", "cat", "--json").json()
    assert [found[key] for key in ("compared", "switched", "up", "down")] == [978, 146, 116, 30]
    assert f"{found['mcnemar_p']:.1e}" == "3.9e-13"
    floor = found["expected_from_noise"]
    assert floor["value"] == pytest.approx(120.254, abs=1e-3)
    assert (floor["high"] - floor["value"]) / 1.96 == pytest.approx(5.773, abs=1e-3)
    assert found["expected_up_from_noise"]["value"] == pytest.approx(59.6, abs=0.05)
    assert found["expected_down_from_noise"]["value"] == pytest.approx(60.7, abs=0.05)
    assert found["mean_shift"]["value"] == pytest.approx(0.092522, abs=1e-6)

    text = cli("switches", "cat").out
    assert "146 of 978 labels switched, but about 120 (109 to 132) would" in text
    assert "direction: 116 up and 30 down, against about 60 each way" in text
    assert "ignores that one group may simply be harsher" in text
    assert "82% of ratings are “non-toxic”" in cli("agreement", "cat").out

    data = dataset.load(studies.get(workspace, "cat"))
    for arm, codes, toxic, sure in (
        ("no_context", [2452, 79, 445, 0], 125, 905),
        ("context", [2215, 66, 731, 0], 211, 915),
    ):
        assert data.counts[arm].sum(axis=0).tolist() == codes
        assert (data.labels[f"label_{arm}"].sum(), data.labels[f"tie_{arm}"].sum()) == (toxic, 21)
        assert (data.labels[f"unsure_{arm}"] == 0).sum() == sure


def test_convabuse_gives_its_known_answers(cli):
    roles = ("text=user", "parent=agent", "annotator=annotator_id", "code=severity")
    options = [f"--map={role}" for role in roles]
    options += [f"--recode={code}" for code in ("1=0", "0=1", "-1=2", "-2=3", "-3=3")]
    file = shared_file("convabuse/ratings.csv")
    assert cli("import", file, "--study", "conv", "--arm", "context", *options).status == 0

    found = cli("agreement", "conv", "--by-annotator", "--json").json()
    clipped = found["arms"]["context"]["subsets"]
    raw = cli("agreement", "conv", "--raw-codes", "--json").json()["arms"]["context"]["subsets"]
    keys = ("pairwise", *ALPHAS)
    assert values(clipped["all"], *keys) == [4185, 0.841079, 0.549205, 0.637648, 0.672424]
    assert values(raw["all"], *keys) == [4185, 0.812261, 0.485801, 0.659215, 0.728939]
    assert clipped["toxic"]["pairwise"]["n"] == 635
    people = found["annotators"]["context"]
    assert (len(people), sum(person["ratings"] for person in people)) == (8, 12411)
    rest = cli("agreement", "conv", "--without", people[0]["name"], "--json").json()
    alpha = rest["arms"]["context"]["subsets"]["all"]["alpha_interval"]
    assert alpha["value"] == pytest.approx(people[0]["alpha_interval_without"]["value"])


def test_labels_without_ratings_give_reasons_and_a_report(cli, tmp_path):
    for name, arm in (("gc", "context"), ("gn", "no_context")):
        file = shared_file(f"cat/{name}.csv")
        assert cli("import", file, "--study", "large", "--arm", arm).status == 0
    assert "no ratings" in cli("agreement", "large").out
    assert cli("report", "large", "--out", tmp_path / "large.html").status == 0
    text = (tmp_path / "large.html").read_text(encoding="utf-8")
    assert "Without context, 59 of 10,000" in text
    assert "With context, 151 of 10,000" in text


def test_renaming_and_reordering_a_file_changes_nothing(cli, tmp_path):
    random = np.random.default_rng(0)
    ratings = [
        (comment, arm, person, code)
        for arm in ("no_context", "context")
        for comment, codes in enumerate(ragged(random))
        for person, code in enumerate(codes)
        if code is not None
    ]
    found = []
    for study in ("first", "second"):
        names = random.permutation(1000)
        rows = [f"t{names[c]},{arm},{arm}{names[p]},{code}" for c, arm, p, code in ratings]
        file = tmp_path / f"{study}.csv"
        file.write_text("\n".join(["text,arm,annotator,code", *random.permutation(rows)]))
        assert cli("import", file, "--study", study).status == 0
        found.append([cli(name, study, "--json").json() for name in ("agreement", "switches")])
    assert leaves(found[0]) == pytest.approx(leaves(found[1]), abs=1e-12)


def test_filters_by_imported_column(cli, tmp_path):
    rows = ["a,news,ann,0", "a,news,bo,0", "b,sport,ann,0", "b,sport,bo,2", "c,a=b,ann,2"]
    (tmp_path / "r.csv").write_text("\n".join(["text,topic,annotator,code", *rows]))
    assert cli("import", tmp_path / "r.csv", "--study", "s", "--arm", "context").status == 0

    def arm(*topics):
        options = [f"--where=topic={topic}" for topic in topics]
        return cli("agreement", "s", *options, "--json").json()["arms"]["context"]

    assert arm("news")["subsets"]["all"]["pairwise"]["value"] == 1
    assert arm("sport", "a=b")["ratings"] == 3
    assert 'Choose from "a=b", "news", "sport"' in cli("agreement", "s", "--where=topic=art").err


@pytest.mark.usefixtures("small")
def test_tags_are_counted_by_direction(cli):
    assert cli("tag", "study", "c0", "Sarcasm", "quotation").status == 0
    assert cli("tag", "study", "c2", "sarcasm").status == 0
    assert cli("switches", "study", "--json").json()["tags"] == {
        "sarcasm": {"up": 1, "down": 1},
        "quotation": {"up": 1, "down": 0},
    }
    assert "Causes of switches" in cli("switches", "study").out


@pytest.mark.usefixtures("small")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("agreement", "nope"), 'no study named "nope"'),
        (("agreement", "study", "--without", "zed"), '"zed" is not an annotator'),
        (("switches", "study", "--where", "topic"), "is not a condition"),
        (("switches", "study", "--where", "topic=x"), "The columns are comment_id"),
        (("tag", "study", "c9", "sarcasm"), 'no comment with id "c9"'),
        (("report", "study", "--out", "ratings.csv"), "End its name with .html"),
        (("report", "study", "--out", "missing/report.html"), "missing"),
    ],
)
def test_a_mistake_names_its_cause(cli, arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = cli(*arguments)
    assert (outcome.status, outcome.out) == (1, "")
    assert message in outcome.err
