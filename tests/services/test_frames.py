"""`cctk.agreement` and `cctk.switches`."""

import subprocess
import sys

import pandas as pd
import pytest

import cctk
from tests.factories import shared_file


def alpha(report):
    return report.to_json()["arms"]["context"]["subsets"]["all"]["alpha_interval"]["value"]


def test_the_cat_data_gives_its_known_values(home):
    table = pd.read_csv(shared_file("cat/cat_small.csv"))
    assert alpha(cctk.agreement(table)) == pytest.approx(0.462801, abs=1e-6)
    found = cctk.switches(table).to_json()
    assert (found["up"], found["down"]) == (116, 30)
    assert not home.exists()


LISTS = [[0, 0], [0, 2], [2, 3], [3, 3], [0, 0]]
WIDE = pd.DataFrame([*LISTS, [None, 2]], columns=["alice", "bob"])
LONG = WIDE.rename_axis("item").reset_index().melt("item", var_name="who", value_name="said")


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        (WIDE, None),
        (WIDE.rename_axis("comment_id"), {"code": ["alice", "bob"]}),
        (pd.DataFrame({"codes": LISTS}), None),
        (pd.DataFrame({"codes": [[0, "non-toxic"], *LISTS[1:]]}), None),
        (LONG, {"comment_id": "item", "annotator": "who", "code": "said"}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*taken for ratings")
def test_each_layout_gives_the_known_alpha(table, columns):
    report = cctk.agreement(table, arm="context", columns=columns, raw_codes=True)
    assert alpha(report) == pytest.approx(0.751381, abs=1e-6)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (pd.DataFrame({"id": [1, 1], "code": [0, 7]}), 'row 2, column "code": "7" is not a code'),
        (pd.DataFrame({"text": ["x"]}), "has no ratings"),
        (pd.DataFrame({"item": [1, 1], "code": [0, 2]}), "which comment"),
        (pd.DataFrame(), "no rows"),
        ([[0, 2]], "must be a pandas DataFrame"),
    ],
)
def test_a_wrong_table(table, cause):
    with pytest.raises(cctk.CctkError, match=cause):
        cctk.agreement(table, arm="context")


def test_it_needs_no_database_or_server():
    script = (
        "import sys, cctk; assert 'pandas' not in sys.modules; cctk.agreement;"
        "assert not {'sqlalchemy', 'streamlit', 'torch'} & set(sys.modules);"
        "import pandas; table = pandas.DataFrame({'codes': [[0, 2], [2, 2]]});"
        "cctk.agreement(table, arm='context').to_json();"
        "assert not {'streamlit', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_guessed_annotators_are_named_in_a_warning():
    frame = pd.DataFrame({"alice": [0, 2], "bob": [0, 3], "wave": [1, 2]})
    with pytest.warns(UserWarning, match='taken for ratings: "alice", "bob". '):
        assert cctk.agreement(frame, arm="context").to_json()["arms"]["context"]["ratings"] == 4


def test_one_row_a_rating_needs_ids_whatever_its_codes_are_called():
    frame = pd.DataFrame({"annotator": ["a", "b"], "toxicity": [0, 2]})
    with pytest.raises(cctk.CctkError, match="which comment"):
        cctk.agreement(frame, arm="context")
