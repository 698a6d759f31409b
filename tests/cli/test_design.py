"""A counterbalanced study with a carry-over, in the commands, exports and pages."""

import zipfile

import pandas as pd
import pytest

from cctk.services.annotation import desk, invites
from tests.crowd import Person, answer
from tests.factories import make_study


def test_a_carry_over_is_reported_wherever_the_shift_is(workspace, cli, open_page, tmp_path):
    desk.chance.seed(0)
    study = make_study(workspace, texts=[f"comment {n}" for n in range(8)])
    chosen = cli("setup", "study", "--design", "counterbalanced", "--target", 4, "--json").json()
    assert chosen["design"] == "counterbalanced"
    link = invites.open_link(study).path
    leaver = Person(workspace, invites.personal(study, 1, "context")[0].path).join().rate_block(3)
    leaver.send(stop=True)
    for turn in range(8):  # Everything is toxic to someone who has seen a parent.
        person = Person(workspace, link).join()
        first, *rest = person.hand
        person.send(
            answer(first, turn // 4), *(answer(i, 2 * (len(i["blocks"]) > 1)) for i in rest)
        )
        person.finish(code=2)

    found = cli("switches", "study", "--json").json()
    figures = ("mean_shift", "first_blocks_shift", "order_difference")
    # One first-block rating in four is 0 or 0.5, whatever the arm.
    expected = [(0.75 + 1 / 16 + 1) / 2 - (1 / 16 + 1) / 2, 0.75, -3 / 16 - 15 / 16]
    assert [found[name]["value"] for name in figures] == pytest.approx(expected)
    people = {arm: (of["finished"], of["unfinished"]) for arm, of in found["orders"].items()}
    assert people == {"no_context": (4, 0), "context": (4, 1)}
    assert "Caution: Order mattered" in cli("switches", "study").out
    assert "1 left early" in cli("monitor", "study").out
    assert "cannot change" in cli("setup", "study", "--design", "groups").err

    assert "Order" in [tab.label for tab in open_page("switches").tabs]
    assert "Began here" in [metric.label for metric in open_page("monitor").metric]

    cli("setup", "study", "--card-language", "es")
    report, release, table = (tmp_path / name for name in ("r.html", "r.zip", "ratings.csv"))
    cli("report", "study", "--out", report)
    cli("export", "study", "release", "--out", release)
    with zipfile.ZipFile(release) as bundle:
        [readme] = [bundle.read(name).decode() for name in bundle.namelist() if "README" in name]
    for text in (report.read_text(), readme):
        for words in ("design was counterbalanced", "Order mattered", "not finished both blocks"):
            assert words in text
        assert "interface is set to Spanish" in text
    cli("export", "study", "ratings", "--out", table)
    assert pd.read_csv(table)["rating_block"].value_counts().to_dict() == {1: 32, 2: 32}
    for path in (table, release):
        assert cli("import", path, "--study", path.suffix[1:]).status == 0
        assert cli("switches", path.suffix[1:], "--json").json()["mean_shift"] == pytest.approx(
            found["mean_shift"]
        )
