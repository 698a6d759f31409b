import numpy as np
import pytest
from sqlalchemy import insert, update
from sqlalchemy.exc import IntegrityError

from cctk.services.study import dataset, setup
from cctk.store.tables.ratings import annotators, given_labels, ratings
from cctk.store.tables.studies import comments, imported_scores, imports
from tests.factories import add_row, make_study


def rate(study, code, *, name, row=0, arm="context", source="browser", **columns):
    comment_pk = int(dataset.load(study).comments.index[row])
    shared = {"study_pk": study.pk, "arm": arm, "source": source}
    with study.db.write() as tx:
        person = add_row(tx, annotators, name=name, **shared)
        add_row(
            tx, ratings, comment_pk=comment_pk, annotator_pk=person, code=code, **shared, **columns
        )
    return person


def give_label(study, label, source):
    comment_pk = int(dataset.load(study).comments.index[0])
    with study.db.write() as tx:
        tx.execute(
            insert(given_labels).values(
                comment_pk=comment_pk, arm="context", source=source, label=label
            )
        )


def codes(study):
    return dataset.load(study).ratings("context")["code"].tolist()


def test_scores_labels_ties_and_switches_are_derived(workspace):
    study = make_study(workspace, [[3, 0, 0, 0, 2], [2, 2], [0, 2], [0]], [[2, 3], [0, 1], [1], []])
    table = dataset.load(study).labels
    assert table["score_no_context"].tolist() == [0.4, 1, 0.5, 0]
    assert table.iloc[0][["non_toxic_no_context", "toxic_no_context"]].tolist() == [0.6, 0.4]
    assert table["tie_no_context"].tolist() == [False, False, True, False]
    np.testing.assert_array_equal(table["label_context"], [1, 0, 0, np.nan])
    assert table["switch"].tolist() == ["up", "down", "", ""]


def test_an_empty_study_has_empty_tables(workspace):
    data = dataset.load(make_study(workspace))
    for table in (data.labels, data.texts, data.extras, data.imported_scores, data.parents):
        assert len(table) == 0


def test_surplus_counts_again_when_an_earlier_annotator_is_excluded(workspace):
    study = setup.change(make_study(workspace, texts=["hello"]), target=2)
    first = rate(study, 0, name="a")
    rate(study, 1, name="b")
    rate(study, 2, name="c")
    before = dataset.version(study)
    assert codes(study) == [0, 1]
    with study.db.write() as tx:
        tx.execute(update(annotators).where(annotators.c.pk == first).values(excluded=True))
    assert codes(study) == [1, 2]
    assert dataset.version(study) != before


def test_imported_ratings_are_never_surplus(workspace):
    assert len(codes(make_study(workspace, context=[[0] * 9]))) == 9


@pytest.mark.parametrize("purpose", ["gold", "qualification"])
def test_checks_neither_count_nor_fill_a_place(workspace, purpose):
    study = setup.change(make_study(workspace, texts=["hello"]), target=1)
    rate(study, 3, name="a", purpose=purpose)
    rate(study, 0, name="b")
    assert codes(study) == [0]


def test_an_import_shows_only_once_committed(workspace):
    study = make_study(workspace, texts=["hello"])
    with study.db.write() as tx:
        staged = add_row(tx, imports, study_pk=study.pk, name="file.csv")
        new = add_row(
            tx,
            comments,
            study_pk=study.pk,
            comment_id="007",
            text="new",
            extra={"topic": "tea"},
            import_pk=staged,
        )
        tx.execute(insert(imported_scores).values(comment_pk=new, name="api", value=0.25))
    rate(study, 2, name="a", source="import", import_pk=staged)
    assert (len(dataset.load(study).comments), codes(study)) == (1, [])
    with study.db.write() as tx:
        tx.execute(update(imports).values(committed=True))
    data = dataset.load(study)
    assert codes(study) == [2]
    assert data.texts["comment_id"].tolist() == ["c0", "007"]
    assert data.texts["parent"].tolist() == ["parent 0", ""]
    assert data.extras["topic"].tolist() == ["", "tea"]
    np.testing.assert_array_equal(data.imported_scores["score:api"], [np.nan, 0.25])


def test_an_imported_label_stands_until_the_comment_is_complete(workspace):
    study = setup.change(make_study(workspace, context=[[0]]), target=2)

    def label():
        return dataset.load(study).labels.iloc[0][["label_context", "source_context"]].tolist()

    give_label(study, 1, "import")
    assert label() == [1, "import"]
    rate(study, 0, name="a")
    assert label() == [0, "ratings"]
    give_label(study, 1, "adjudication")
    assert label() == [1, "adjudication"]


def test_narrowing_by_comment_and_annotator(workspace):
    data = dataset.load(make_study(workspace, context=[[0, 2], [3, 0]]))
    first = data.annotators.index[0]
    narrowed = data.only(np.array([False, True])).without([first])
    assert narrowed.counts["context"].tolist() == [[1, 0, 0, 0]]
    assert narrowed.texts["comment_id"].tolist() == ["c1"]


def test_the_database_refuses_a_code_outside_the_scheme(workspace):
    with pytest.raises(IntegrityError):
        make_study(workspace, context=[[4]])


def test_the_database_refuses_a_second_rating_in_an_arm(workspace):
    study = make_study(workspace, context=[[0], []])
    data = dataset.load(study)
    comment_pk = data.comments.index[0]
    row = {"comment_pk": int(comment_pk), "annotator_pk": int(data.annotators.index[0])}
    with pytest.raises(IntegrityError), study.db.write() as tx:
        add_row(tx, ratings, study_pk=study.pk, arm="context", code=2, source="browser", **row)
