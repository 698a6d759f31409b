import pytest
from sqlalchemy import func, select

from cctk.errors import ConflictError, InputError, NotFoundError
from cctk.services.study import access, dataset, setup, studies
from cctk.store.tables.ratings import ratings
from tests.factories import make_study


def test_a_wrong_name_lists_the_right_ones(workspace):
    make_study(workspace, name="pilot")
    with pytest.raises(NotFoundError, match=r'no study named "pliot".*"pilot"'):
        studies.get(workspace, "pliot")


@pytest.mark.parametrize("name", ["", "  ", "two\nlines", "x" * 81])
def test_a_name_is_one_short_line(workspace, name):
    with pytest.raises(InputError):
        make_study(workspace, name=name)


def test_a_name_is_taken_once(workspace):
    make_study(workspace)
    with pytest.raises(ConflictError):
        make_study(workspace)


def test_sections_of_settings_do_not_overwrite_each_other(workspace):
    study = make_study(workspace)
    setup.change(study, cap=3)
    access.set_open_to_visitors(study, True)
    saved = setup.change(study, blur=True)
    assert access.is_open_to_visitors(saved)
    assert (setup.of(saved).cap, setup.of(saved).blur) == (3, True)


def test_deleting_takes_the_studys_rows_and_files_and_no_others(workspace):
    kept = make_study(workspace, [[0, 2]], name="kept")
    gone = make_study(workspace, [[0, 2, 3]], name="gone")
    model = gone.folder("models") / "model.json"
    model.write_text("{}")
    studies.delete(gone)
    assert not model.exists()
    assert len(dataset.load(kept).all_ratings) == 2
    with workspace.db.read() as tx:
        assert tx.execute(select(func.count()).select_from(ratings)).scalar() == 2
