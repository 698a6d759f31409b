import json

import pytest

from cctk.errors import ConflictError, InputError
from cctk.services.annotation import check_files, checks, people
from cctk.services.annotation.checks import Check
from cctk.services.study import dataset
from tests.crowd import answer, text_of

ANSWERS = {"no_context": [0], "context": [2, 3]}
WHY = {"no_context": "It is polite.", "context": "It mocks the other writer."}


def add(study, purpose, count):
    made = [Check(purpose, f"known {n}", f"above {n}", "t", ANSWERS, WHY) for n in range(count)]
    checks.add(study, made)


def test_gold_hides_among_the_work_and_counts_nowhere(new_study, join):
    study = new_study(80, gold_every=5)
    add(study, "gold", 30)
    person = join(study, "context")
    shapes = {(*item, *(block["name"] for block in item["blocks"])) for item in person.hand}
    assert len(shapes) == 1
    assert sum("known" in text_of(item) for item in person.hand) == 4
    texts = person.finish(code=2)
    places = [at for at, text in enumerate(texts) if "known" in text]
    assert 19 <= len(places) <= 21
    assert len({at % 5 for at in places}) > 1
    assert "right_codes" not in json.dumps(person.reply)
    assert len(dataset.load(study).all_ratings) == len(dataset.load(study).comments) == 80

    join(study, "no_context").finish(code=2)
    table = people.table(study)
    assert table["gold_accuracy"].tolist() == [1, 0]
    assert table["gold_answered"][0] == len(places)


def test_gold_comes_to_someone_who_rates_one_at_a_time(new_study, join):
    study = new_study(100, cap=60)
    add(study, "gold", 30)
    person = join(study)
    while person.hand:
        person.send(answer(person.hand[0], 0))
    row = people.table(study).iloc[0]
    assert (row["ratings"], row["gold_answered"]) in [(60, 5), (60, 6), (60, 7)]


@pytest.mark.parametrize(("right", "way"), [(2, None), (1, "screened_out")])
def test_the_qualification_round_explains_and_screens(new_study, join, right, way):
    study = new_study(pass_percent=60, completion_codes={"screened_out": "OUT"})
    add(study, "qualification", 3)
    person = join(study, PROLIFIC_PID="p")
    assert "polite" not in json.dumps(person.reply)
    for at, item in enumerate(person.hand):
        assert item["qualifying"]
        person.send(answer(item, code := 0 if at < right else 3))
        feedback = {"code": code, "right_codes": [0], "explanation": "It is polite."}
        assert person.reply["feedback"] == [{"item": item["id"], **feedback}]
    assert person.way == way
    assert person.send(answer(item, 0, later=1)) == ["refused"]
    assert person.reply.get("ending", {}).get("code") == (way and "OUT")
    assert len(person.finish()) == len(dataset.load(study).all_ratings) == (0 if way else 3)


def test_an_answer_to_a_removed_check_lands_on_nothing_else(new_study, join):
    study = new_study()
    add(study, "qualification", 1)
    person = join(study)
    item = person.hand[0]
    checks.remove(study, checks.table(study)["id"].tolist())
    person.send()
    assert person.send(answer(item, 3)) == ["refused"]
    assert len(person.hand) == 3


def test_a_file_of_checks_as_a_spreadsheet_saves_it(new_study, tmp_path):
    study, path = new_study(), tmp_path / "checks.csv"
    rows = ["Purpose;Text;Comment ID;Answer no context;answer_context", "Gold;Café;;0;2 3"]
    path.write_text("\r\n".join([*rows, "qualification;;c1;;Toxic, very toxic"]), "utf-8-sig")
    for _ in range(2):
        checks.add(study, check_files.read_checks(study, path))
    assert [(c.purpose, c.text, c.parent, c.answers) for c in checks.all_checks(study)] == [
        ("gold", "Café", "", ANSWERS),
        ("qualification", "comment 1", "parent 1", {"context": [2, 3]}),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,answer_context\na,1\nb,7", r'row 3: "7" is not a code'),
        ("text,answer_context\na,", "row 2: A check needs a right answer"),
        ("text,answer_context,answer_no_context\na,1,\na,,0", "row 3: An earlier row"),
        ("text,answer\na,1", '"answer" is not a column'),
        ("comment_id,answer_context\nnope,1", 'no comment with id "nope"'),
    ],
)
def test_a_wrong_file_of_checks_names_the_cause(new_study, tmp_path, content, message):
    (path := tmp_path / "checks.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        check_files.read_checks(new_study(), path)


def test_a_comment_is_not_both_kinds_of_check(new_study):
    add(study := new_study(), "qualification", 1)
    with pytest.raises(ConflictError):
        add(study, "gold", 2)
    assert len(checks.all_checks(study)) == 1
