from concurrent.futures import ThreadPoolExecutor

from cctk.errors import ForbiddenError
from cctk.services.annotation import people, turns
from cctk.store.annotation import annotator_rows
from tests.harness import wait_until


def test_one_fault_in_a_group_fails_only_its_own_task(workspace, new_study):
    study = new_study()

    def ask(name):
        def task(desk):
            annotator_rows.enrol(desk.tx, study.pk, name, "context")
            if name == "faulty":
                raise ForbiddenError(name)
            return name

        return turns.take_turn(workspace, study.pk, task)

    ask("first")
    line = turns._lines[workspace, study.pk]
    with ThreadPoolExecutor(3) as pool, line.serving:
        one, faulty, two = (pool.submit(ask, name) for name in ("one", "faulty", "two"))
        wait_until(lambda: len(line.waiting) == 3)
    assert (one.result(), two.result()) == ("one", "two")
    assert isinstance(faulty.exception(), ForbiddenError)
    assert sorted(people.table(study)["annotator"]) == ["first", "one", "two"]
