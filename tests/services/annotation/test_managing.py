import pytest

from cctk.errors import ConflictError, InputError
from cctk.services.annotation import checks, documents, erasure, monitor, people
from cctk.services.study import access, dataset, setup, studies
from cctk.services.transfer import copying
from cctk.services.transfer.copying import Sample
from cctk.services.transfer.imports import ImportOptions, import_files
from tests.crowd import answer


def test_the_monitor_counts_pace_and_people(new_study, join, clock):
    study = new_study(10, target=2)
    person = join(study)
    first, second, third, fourth = person.hand[:4]
    person.send(answer(first, 0, seconds=1), answer(second, 0, seconds=9))
    clock.now += 120
    person.send(answer(third, 0, seconds=2), answer(fourth, state="skipped"))
    arms = monitor.measure(study).arms
    assert (arms["no_context"].ratings, arms["no_context"].missing) == (3, 17)
    assert arms["no_context"].ratings_per_minute == pytest.approx(1.5)
    assert arms["no_context"].seconds_left == pytest.approx(17 / 1.5 * 60)
    assert arms["no_context"].more_annotators == 2  # Both of the skipped comment's places.
    assert (arms["context"].seconds_left, arms["context"].more_annotators) == (None, 2)
    row = people.table(study).iloc[0]
    assert row[["status", "ratings", "median_seconds", "skips"]].tolist() == ["working", 3, 2, 1]
    person.send(answer(person.hand[0], 0, seconds=3))
    assert people.table(study)["median_seconds"].tolist() == [2.5]


def test_the_people_needed_are_enough_under_a_cap(new_study, join):
    study = new_study(10, target=1, cap=4)
    assert monitor.measure(study).arms["context"].more_annotators == 3
    for _ in range(3):
        join(study, "context").finish()
    figures = monitor.measure(study).arms["context"]
    assert (figures.complete, figures.more_annotators, figures.seconds_left) == (10, 0, 0)


def test_parents_that_are_rated_take_other_people(new_study, join):
    study = new_study(1, target=2, rate_parents=True)
    for needed in (4, 3, 2, 1):
        figures = monitor.measure(study).arms["no_context"]
        assert (figures.more_annotators, figures.seconds_left) == (needed, None)
        join(study).finish()
    assert monitor.measure(study).arms["no_context"].missing == 0


def test_a_late_rating_is_listed_as_surplus_until_it_counts(new_study, join, clock):
    study = new_study(1, target=1)
    late = join(study)
    clock.now += 3600
    (prompt := join(study)).finish()
    late.rate_hand(3)
    listed = [[late.name, "no_context", "c0", "comment 0", 3]]
    assert monitor.surplus(study).to_numpy().tolist() == listed
    people.set_excluded(study, prompt.name, True)
    assert monitor.surplus(study).empty


def test_cached_figures_go_when_an_erased_persons_ratings_are_replaced(new_study, join):
    study = new_study(3)
    (tester := join(study)).finish(0)
    before = dataset.version(study)
    erasure.erase(study, tester.name)
    join(study).finish(3)
    assert dataset.version(study) != before


def test_a_wrong_setting_is_named_and_changes_nothing(new_study):
    study = new_study()
    for wrong, message in (
        ({"cap": -1}, 'The setting "cap" must be from 0 to 1,000,000, not -1.'),
        ({"lease_minutes": None}, 'The setting "lease minutes" must be a whole number.'),
        ({"warning": " "}, 'The setting "warning" must be 1 to 2,000 characters.'),
        ({"arms": ()}, "needs an arm"),
        ({"arms": ["both"]}, 'must list no_context or context, not "both"'),
        ({"completion_codes": {"finished": "a b"}}, "not a completion code"),
    ):
        with pytest.raises(InputError, match=message):
            setup.change(study, target=9, **wrong)
    assert studies.get(study.workspace, study.name) == study


def test_a_copy_has_the_settings_and_a_seeded_sample(new_study, join):
    pilot = access.set_open_to_visitors(new_study(30, target=2, cap=7, blur=True), True)
    documents.save(pilot, {"guidelines": "Ours."})
    checks.add(pilot, [checks.Check("gold", "known", "above", "", {"context": [1]})])
    join(pilot).finish()
    same, again, other = (
        copying.copy(pilot, name, Sample(pilot, 10, seed))[0]
        for name, seed in (("same", 1), ("again", 1), ("other", 2))
    )
    texts = [dataset.load(each).texts.to_numpy().tolist() for each in (same, again, other)]
    assert texts[0] == texts[1] != texts[2]
    assert len(texts[0]) == 10
    assert all(row in dataset.load(pilot).texts.to_numpy().tolist() for row in texts[0])
    assert (same.target, setup.of(same)) == (2, setup.of(pilot))
    assert documents.current(same, "guidelines").text == "Ours."
    assert checks.all_checks(same) == checks.all_checks(pilot)
    assert not access.is_open_to_visitors(same)
    assert len(dataset.load(same).all_ratings) == len(people.table(same)) == 0
    with pytest.raises(ConflictError):
        copying.copy(pilot, "same", Sample(pilot))


@pytest.fixture
def pool(workspace, tmp_path):
    path = tmp_path / "pool.csv"
    path.write_text("text,parent,topic,score:api\nThanks,p,a,0.9\nno,,b,0.2\nok,q,a,0.4\n")
    import_files(workspace, "pool", [path], ImportOptions())
    return studies.get(workspace, "pool")


@pytest.mark.parametrize(
    ("conditions", "texts"),
    [
        (["topic = a", "score:api<0.5"], ["ok"]),
        (["text~THANK"], ["Thanks"]),
        (["parent!="], ["Thanks", "ok"]),
        (["score:api=0.2"], ["no"]),
    ],
)
def test_a_copy_can_filter_another_studys_comments(new_study, pool, conditions, texts):
    made, _ = copying.copy(new_study(), "main", Sample(pool, conditions=conditions))
    data = dataset.load(made)
    assert data.texts["text"].tolist() == texts
    assert data.imported_scores["score:api"].notna().all()
    assert "topic" in data.extras


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        ({"size": 4}, "There are 3"),
        ({"conditions": ["colour=red"]}, "The columns are"),
        ({"conditions": ["score:api>high"]}, "not a number"),
        ({"conditions": ["text~z"]}, "No comment"),
    ],
)
def test_a_wrong_sample_makes_no_study(workspace, pool, sample, message):
    with pytest.raises(InputError, match=message):
        copying.copy(pool, "main", Sample(pool, **sample))
    assert studies.find(workspace, "main") is None
