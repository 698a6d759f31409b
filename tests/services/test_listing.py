"""A list of studies counts as their datasets do."""

from dataclasses import replace

from sqlalchemy import select, update

from cctk.models.config import RunConfig
from cctk.services import overview
from cctk.services.study import dataset, listing
from cctk.store.tables.ratings import annotators, ratings
from cctk.store.tables.runs import runs
from cctk.store.tables.studies import comments
from tests.factories import add_row, make_study
from tests.toy_comments import toy_study
from tests.toy_runs import simulated_runs


def test_parents_excluded_people_and_other_studies_are_not_counted(workspace):
    make_study(workspace, [[0, 0]], name="other")
    study = make_study(workspace, [[0, 1, 2], [0, 0]], [[2], [], [3, 3]])
    with study.db.write() as tx:
        tx.execute(update(annotators).filter_by(name="context-1").values(excluded=True))
        parent = tx.scalar(select(comments.c.pk).filter_by(study_pk=study.pk, comment_id="p0"))
        rating = {"arm": "no_context", "source": "import", "code": 0, "position": 0}
        add_row(tx, ratings, study_pk=study.pk, comment_pk=parent, **rating)
    listed, loaded = listing.in_brief(study), overview.of(dataset.load(study))
    assert listed["comments"] == loaded.comments == 3
    assert listed["ratings"] == sum(loaded.ratings.values()) == 7


def test_only_finished_runs_that_predict_toxicity_are_counted(workspace):
    study, config = toy_study(workspace), RunConfig("tfidf")
    simulated_runs(study, [(config, 1.5)] * 3)
    with study.db.write() as tx:
        unfinished, shift, _ = tx.scalars(select(runs.c.pk)).all()
        tx.execute(update(runs).filter_by(pk=unfinished).values(finished_at=None))
        of_shift = replace(config, target="shift").to_json()
        tx.execute(update(runs).filter_by(pk=shift).values(config=of_shift))
    assert listing.finished_runs(study) == 1
