"""Each sentence of the findings is true of its study, and keeps its caveats."""

import io
import re
import zipfile

import pandas as pd
import pytest
from sqlalchemy import insert, select, update

from cctk import wording
from cctk.errors import InputError
from cctk.exports import release, report, writing
from cctk.findings import annotators, contents, methods, switch_summary, switches
from cctk.services.study import adjudication, dataset, studies
from cctk.services.study.selection import Selected, Selection
from cctk.services.study.selection import select as narrowed
from cctk.services.transfer import imports
from cctk.services.transfer.imports import ImportOptions
from cctk.stats.estimate import Estimate
from cctk.store.tables import ratings
from cctk.store.tables.studies import comments
from tests.factories import make_study


@pytest.fixture
def imported(workspace, tmp_path):
    def run(*lines, **options):
        (tmp_path / "r.csv").write_text("\n".join(lines), encoding="utf-8")
        imports.import_files(workspace, "s", [tmp_path / "r.csv"], ImportOptions(**options))
        return studies.get(workspace, "s")

    return run


@pytest.fixture
def labelled(imported):
    """Ann finds both comments toxic with context. The imported labels follow Bo and Cy."""
    rows = [f"{text},context,0,ann,2" for text in "ab"]
    rows += [f"{text},context,0,{name},0" for text in "ab" for name in ("bo", "cy")]
    rows += [f"{text},no_context,0,di,0" for text in "ab"]
    return imported("text,arm,label,annotator,code", *rows, "c,context,1,,", "c,no_context,0,,")


def said(blocks):
    return " ".join(block if isinstance(block, str) else block.text for block in blocks)


def effect(study):
    return said(switch_summary.summary(Selected(dataset.load(study)).switches))


def card(study):
    release.write(study, file := io.BytesIO())
    return zipfile.ZipFile(file).read("README.md").decode()


def test_chosen_people_switch_by_their_own_ratings(labelled):
    def switched(**filters):
        found = narrowed(dataset.load(labelled), Selection(**filters)).switches
        return found.switched, found.compared

    assert switched() == (1, 3)
    assert switched(only=("ann",)) == (2, 2)
    assert switched(without=("bo", "cy")) == (3, 3)
    adjudication.settle(labelled, dataset.load(labelled).texts["comment_id"].iloc[0], "context", 0)
    assert switched(only=("ann",)) == (2, 2)


def test_an_imported_label_goes_with_an_excluded_annotator(labelled):
    people = ratings.annotators
    with labelled.db.write() as tx:
        tx.execute(update(people).where(people.c.name.in_(["bo", "cy"])).values(excluded=True))
    labels = dataset.load(labelled).labels
    assert labels["label_context"].tolist() == [1, 1, 1]
    assert labels["source_context"].tolist() == ["ratings", "ratings", "import"]


def test_imported_features_stand_only_as_long_as_the_imported_label(imported):
    study = imported("id,text,insult,toxicity_level", "a,one,1,2", "b,two,1,2", scheme="detoxis")
    with study.db.write() as tx:
        pks = tx.scalars(select(comments.c.pk).order_by(comments.c.pk)).all()
        given = {"study_pk": study.pk, "arm": "context", "source": "import", "code": 0}
        rows = [
            given | {"comment_pk": pk, "position": position, "features": []}
            for pk, raters in zip(pks, (3, 2), strict=True)
            for position in range(raters)
        ]
        tx.execute(insert(ratings.ratings), rows)
    data = dataset.load(study)
    assert data.labels["source_context"].tolist() == ["ratings", "import"]
    assert data.features("context")["insult"].tolist() == [0, 1]


def test_the_shift_keeps_its_caveat_wherever_it_goes(workspace):
    arms = [[0, 0, 2], [0, 0], [2, 2]] * 9, [[2, 2, 2], [0, 2], [2, 2]] * 9
    study = make_study(workspace, *arms, known=False)
    selected = Selected(dataset.load(study))
    places = [
        effect(study),
        card(study).partition("## What it shows")[2],
        " ".join(methods.paragraphs(selected.data)),
        switches.rating_figures(selected)[1].note,
    ]
    assert all("under half the time" in text for text in places)
    assert "ignores annotators" in switches.effect_table(selected.switches).frame.to_csv()
    assert "under half the time" not in card(make_study(workspace, *arms, name="known"))


@pytest.mark.parametrize(
    ("plain", "context", "verdict"),
    [
        ([[0, 0, 2]] * 40, [[0, 2, 2]] * 40, None),
        ([[0, 0, 2]] * 40, [[2, 2, 2]] * 40, "more than noise"),
        ([[0]] * 40, [[2]] * 30 + [[0]] * 10, "the count says nothing about context"),
        ([[0, 0, 2]] * 40, [[0, 0, 2]] * 40, "fewer than noise"),
    ],
)
def test_the_count_is_judged_against_its_printed_range(workspace, plain, context, verdict):
    text = effect(make_study(workspace, plain, context, known=False))
    found = re.search(r"(\d+) of 40 labels switched, \w+ about \S+ \((\S+) to (\S+)\)", text)
    switched, low, high = map(float, found.groups())
    assert ("more than noise" in text) == (switched > high)
    assert ("fewer than noise" in text) == (switched < low)
    assert ("could give that many" in text) == (low <= switched <= high)
    assert (verdict or "could give that many") in text


def test_one_switch_with_a_chance_of_one_in_ten_is_not_beyond_noise(workspace):
    text = effect(make_study(workspace, [[0] * 9], [[2]], known=False))
    assert "1 of 1 label switched" in text
    assert "Noise alone could give that many" in text


def test_labels_alone_are_reported_as_what_they_show(imported):
    rows = [f"t{row},0,1" for row in range(12)] + ["down,1,0", "same,0,0"]
    study = imported("text,label_no_context,label_context", *rows)
    text = effect(study)
    assert text.startswith("More comments were labelled toxic with context: 13 of 14 labels")
    assert "no mean shift and no noise floor" in text
    written = " ".join(methods.paragraphs(dataset.load(study)))
    assert "14 labels and no ratings" in written
    for absent in ("Krippendorff's α", "noise floor", "jackknife", "Ties", "Gold", "excluded"):
        assert absent not in written


def test_the_noise_floor_stands_beside_the_switches_that_ratings_give(labelled):
    found = Selected(dataset.load(labelled)).switches
    assert "1 of 3 labels switched" in effect(labelled)
    assert "By the ratings alone, 0 of 2 labels switched" in effect(labelled)
    table = switches.effect_table(found).frame.set_index("Statistic")
    assert table.loc["Switched"].tolist() == ["1", "", 3]
    assert table.loc["Switched, by ratings alone", "n"] == 2


def test_one_arm_is_described_as_one(workspace):
    study = make_study(workspace, context=[[0, 2], [2, 2]])
    written = " ".join(methods.paragraphs(dataset.load(study)))
    assert not re.search("arms|no-context|without context|xRR|switch", written)
    assert "Comments judged for toxicity with the conversation." in card(study)
    assert "Between the arms" not in report.html(study)


@pytest.fixture
def same_people(workspace):
    """The three annotators of the no-context arm also gave the context arm's ratings."""
    study = make_study(workspace, [[0, 0, 2], [0, 0], [2, 2, 0]], [[2, 2, 2], [0, 2, 0], [2]])
    with study.db.write() as tx:
        context = ratings.ratings.c.arm == "context"
        moved = {"annotator_pk": ratings.ratings.c.annotator_pk - 3}
        tx.execute(update(ratings.ratings).where(context).values(moved))
    return study


def test_people_in_both_arms_are_not_called_two_groups(same_people):
    data = dataset.load(same_people)
    written = " ".join(methods.paragraphs(data))
    assert "3 annotators rated in both arms" in written
    assert "from both arms at once" in written
    assert "the noise floor does not" in effect(same_people)
    only = narrowed(data, Selection(only=("no_context-1",)))
    assert [len(arm.rows) for arm in only.arms.values()] == [3, 2]
    named, numbered = (annotators.groups(Selected(data), named=n) for n in (True, False))
    pairs = zip(named, numbered, strict=True)
    assert len({pair for a, b in pairs for pair in zip(a.names, b.names, strict=True)}) == 3


def test_attributes_are_exported_and_never_released(imported, tmp_path):
    study = imported("text,arm,annotator,code", "a,context,ann,0", "a,context,bo,2")
    data = dataset.load(study)
    with study.db.write() as tx:
        pk = int(data.annotators.index[data.annotators["name"] == "ann"][0])
        said = {"annotator_pk": pk, "name": "faith", "value": "Zoroastrian"}
        tx.execute(insert(ratings.annotator_attributes).values(said))
    writing.export(study, "ratings", tmp_path / "out.parquet")
    exported = pd.read_parquet(tmp_path / "out.parquet").set_index("annotator")
    assert exported["person:faith"].to_dict() == {"ann": "Zoroastrian", "bo": ""}
    release.write(study, file := io.BytesIO())
    with zipfile.ZipFile(file) as bundle:
        released = pd.read_parquet(io.BytesIO(bundle.read("data/ratings.parquet"))).to_csv()
    assert "Zoroastrian" not in released + card(study) + report.html(study, named=True)


def test_withheld_texts_are_said_to_be(workspace):
    study = make_study(workspace, [[0, 0]], [[2, 2]], texts=[""], parents=[""])
    text = report.html(study)
    assert "(text withheld: c0)" in text
    assert "The text is withheld for 1 of them" in text
    assert "Lengths cannot be drawn" in text


def test_an_interval_that_leaves_out_zero_does_not_read_as_zero():
    assert "0.0004 to 0.1200" in wording.stated(Estimate(0.06, 0.0004, 0.12, 9))
    assert "−0.120 to −0.004" in wording.stated(Estimate(-0.06, -0.12, -0.004, 9))
    assert wording.side_of_zero(Estimate(0.06, 1e-17, 0.12, 9)) == 0
    assert [wording.percent(share) for share in (0.996, 1, 0.0004)] == ["99.6%", "100%", "0.04%"]


def test_only_people_with_enough_ratings_are_called_harsh(workspace):
    steady = [[0, 0, 2 * (row % 4 == 0), None] for row in range(80)]
    brief = [[0, 0, 0, 2 * (row > 0)] for row in range(9)]

    def headline(name, code_lists):
        study = make_study(workspace, context=code_lists, name=name)
        return annotators.summary(annotators.groups(Selected(dataset.load(study)))[0])

    assert "context-2 is most clearly harsher" in headline("long", steady + brief)
    assert "nobody can be called harsher" in headline("short", brief)
    assert "context-1 is most clearly harsher" in headline("constant", [[0, 2]] * 30)


def test_comments_with_very_many_ratings_share_bars(workspace):
    def bars(name, code_lists):
        study = make_study(workspace, context=code_lists, name=name, known=False)
        drawn = contents.rating_counts(dataset.load(study)).draw().data[0]
        return dict(zip(drawn.x, drawn.y, strict=True))

    assert bars("few", [[0, 2], [0, 0]] * 20 + [[0] * 400]) == {"0": 0, "1": 20, "2": 20, "3+": 1}
    many = bars("many", [[0] * size for size in range(1, 101)])
    assert (len(many), sum(many.values()), many["8–15"]) == (13, 100, 8)


def test_excel_counts_an_emoji_as_two_characters(workspace, tmp_path):
    fits = make_study(workspace, texts=["a" * 31_767 + "😀" * 500], name="fits")
    assert writing.export(fits, "comments", tmp_path / "fits.xlsx") == 1
    over = make_study(workspace, texts=["a" * 32_000 + "😀" * 500])
    with pytest.raises(InputError, match="32,767"):
        writing.export(over, "comments", tmp_path / "over.xlsx")
    assert not (tmp_path / "over.xlsx").exists()
