"""Combining runs while something else writes to the study."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from cctk.errors import ConflictError, NotFoundError
from cctk.models.config import RunConfig
from cctk.services.runs import combining, run_queue, runs
from tests.toy_comments import toy_study, trained


@pytest.fixture
def members(workspace):
    return trained(toy_study(workspace, 40), *(RunConfig(m, folds=1) for m in ("tfidf", "bow")))


def test_two_at_once_make_one_run(members):
    with ThreadPoolExecutor(2) as pool:
        tries = [pool.submit(combining.combine, members) for _ in range(2)]
    [refusal] = filter(None, (each.exception() for each in tries))
    assert isinstance(refusal, ConflictError)
    kept = runs.all_runs(members[0].study)
    assert len(kept) == 3
    assert set(kept[0].folder.parent.iterdir()) == {run.folder for run in kept}


def test_a_member_that_is_deleted_while_its_model_is_copied_is_named(members, monkeypatch):
    real = runs.saved_model

    def found_and_then_deleted(run, fold):
        folder = real(run, fold)
        run_queue.delete(run)
        return folder

    monkeypatch.setattr(runs, "saved_model", found_and_then_deleted)
    with pytest.raises(NotFoundError, match="has been deleted, so nothing was done"):
        combining.combine(members)
    assert [run.pk for run in runs.all_runs(members[0].study)] == [members[1].pk]
