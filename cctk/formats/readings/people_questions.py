"""Questions about the annotators: who they are, and in which arm they rated."""

from pathlib import PurePath

import pandas as pd

from cctk.formats import values
from cctk.formats.changes import STORED, second_arm_in_words, second_arms
from cctk.formats.faults import listed, quoted
from cctk.formats.readings import words
from cctk.formats.readings.layouts import annotator_columns, rating_rows
from cctk.formats.readings.reading import Answer, Doubt, Question
from cctk.formats.readings.view import View
from cctk.formats.roles import COUNTED, EXTRA, IGNORE, columns_of, of_kind
from cctk.formats.table import Table
from cctk.schemes.scheme import ARMS, CONTEXT, NO_CONTEXT

_SAW = {CONTEXT: "The annotators saw the parent.", NO_CONTEXT: "The annotators saw no parent."}


def who_rated(table: Table, view: View) -> Question | None:
    """No column has the role of annotator, but one such as `user` seems to name them."""
    codes = columns_of(table.roles, "code")
    if not codes or table.of_kind("annotator") or table.person:
        return None
    if len(codes) > 1:
        people = annotator_columns.who_filled(codes, view.free(table))
    elif table.repeats_comments:
        named = [
            column
            for column in view.free(table)
            if not (column.is_named_otherwise or column.holds_texts)
            and (words.names_person(column.name) or column.holds_names)
        ]
        people = [who] if (who := rating_rows.annotators(table, named)) else []
    else:
        return None
    if not people:
        return None
    answers = [
        Answer(f"The annotators are in {listed(people)}.", 1, dict.fromkeys(people, "annotator")),
        Answer(f"The annotators are not in {listed(people)}.", 0.1, dict.fromkeys(people, IGNORE)),
    ]
    says = f"{table.name}: {listed(people)} could say who gave each rating."
    return Question(Doubt("people", says, table.name, tuple(people)), answers)


def one_file_a_person(view: View) -> Question | None:
    """Files that each hold one answer to the same comments, and do not tell their people apart."""
    stored = view.files.stored.ratings
    stems = [PurePath(table.name).stem for table in view.tables]
    if view.options.annotator_from_file or (len(set(stems)) == 1 and stored.empty):
        return None
    lone = [file for file in range(len(stems)) if _is_one_nameless_person(view, file)]
    ratings = view.batch.ratings
    ratings = ratings[ratings["file"].isin(lone)]
    if len(ratings):
        earlier = stored[stored["annotator"].isin(ratings["annotator"].unique())]
        ratings = pd.concat([earlier[earlier["position"] <= 0], ratings])
    shared = _shared(ratings, ["comment_id", "arm", "annotator"], "code")
    files = set(shared["file"]) - {STORED}
    if not shared["differs"].any() and len({stems[file] for file in files}) < 2:
        shared = _shared(view.batch.labels, ["comment_id", "arm"], "label")
        files = set(shared["file"]) if shared["differs"].any() else set()
    if not files:
        return None
    names = [view.tables[file].name for file in sorted(files)]
    subjects = listed(names) + (" and the study" if STORED in set(shared["file"]) else "")
    says = f"{subjects} have answers about the same comments, and nothing tells their people apart."
    if shared["differs"].any():
        example = shared.loc[shared["differs"], "comment_id"].iloc[0]
        says += f" They differ on the comment {quoted(example)}."
    else:
        says += " If one is a copy of another, leave it out."
    return Question(Doubt("people", says, names[0]), [_named_after_files(view, 1)])


def in_both_arms(view: View) -> Question | None:
    if view.same_people:
        return None
    new = view.batch.ratings[["annotator", "arm", "file", "row"]]
    new = new.drop_duplicates(["annotator", "arm"])
    again = second_arms(view.files.stored.ratings, new)
    if again.empty:
        return None
    first = next(again.itertuples())
    table = view.tables[first.file]
    more = f" {len(again):,} names are in both arms." if len(again) > 1 else ""
    says = (
        f"{second_arm_in_words(first, view.tables)}{more} If one name stands for two people, give "
        "them different names."
    )
    same = "A name in both arms is one person, who rated in both."
    answers = [Answer(same, 1, settings={"same_people": True})]
    is_one_arm_a_file = (new.groupby("file")["arm"].nunique() == 1).all()
    if is_one_arm_a_file and not view.options.annotator_from_file:
        answers.append(_named_after_files(view, 0.5))
    return Question(Doubt("people", says, table.name, tuple(table.of_kind("annotator"))), answers)


def _named_after_files(view: View, weight: float) -> Answer:
    stems = dict.fromkeys(
        PurePath(t.name).stem for t in view.tables if t.has_ratings or t.has_labels
    )
    says = f"Each file has its own annotator, named after it: {listed(stems)}."
    return Answer(says, weight, settings={"annotator_from_file": True})


def _is_one_nameless_person(view: View, file: int) -> bool:
    """Whether a file has one rating a comment, by nobody named or by one number such as "1"."""
    table = view.tables[file]
    if not view.cells[file].is_one_row_a_rating:
        return False
    if people := table.column("annotator"):
        names = {name.strip() for name in table.cells[people].unique()} - {""}
        if len(names) > 1 or not all(map(str.isdecimal, names)):
            return False
    return table.has_one_row_a_comment


def _shared(rows: pd.DataFrame, key: list[str], value: str) -> pd.DataFrame:
    """The rows whose key is in several files, with whether their value `differs` between them."""
    groups = rows.groupby(key)
    found = rows.assign(differs=groups[value].transform("nunique") > 1)
    return found[groups["file"].transform("nunique") > 1]


def which_arm_column(table: Table, view: View) -> Question | None:
    """A column such as `condition` that seems to name both arms."""
    if table.column("arm") or len(view.scheme.defaults.arms) == 1:
        return None
    if not (table.has_ratings or table.has_labels or table.arm or table.of_kind("annotator")):
        return None
    for name in table.free:
        if table.cells[name].head(50).nunique() > len(ARMS):
            continue
        arms = {cell: words.arm(name, cell) for cell in view.column(table, name).tally}
        if set(arms.values()) == set(ARMS):
            recode = tuple(
                (cell, arm) for cell, arm in arms.items() if arm and not values.arm_named(cell)
            )
            meant = " and ".join(f"{quoted(cell)} is {arm}" for cell, arm in arms.items())
            named = {"arm": None, "arm_of_file": ()}
            answers = [
                Answer(f"{quoted(name)} names the arm: {meant}.", 1, {name: "arm"}, recode, named),
                Answer(f"{quoted(name)} does not name the arm.", 0.1, {name: EXTRA}),
            ]
            says = f"{table.name}: {quoted(name)} holds {listed(arms)}, which could be the arms."
            return Question(Doubt("arm", says, table.name, (name,)), answers)
    return None


def which_arm(table: Table, view: View) -> Question | None:
    if table.arm or table.column("arm") or len(view.scheme.defaults.arms) == 1:
        return None
    said = of_kind(table.roles, "code") | of_kind(table.roles, "label")
    said |= of_kind(table.roles, "level") | dict.fromkeys(table.of_kind(*COUNTED), "")
    for column, arm in said.items():
        if not arm and not all(map(values.is_missing, table.cells[column].unique())):
            says = f"{table.name}: nothing says which arm the column {quoted(column)} belongs to."
            likely = CONTEXT if table.of_kind("parent", "parent_id") else NO_CONTEXT
            answers = [
                Answer(_SAW[arm], 1 if arm == likely else 0.9, settings={"arm": arm})
                for arm in ARMS
            ]
            return Question(Doubt("arm", says, table.name, (column,)), answers)
    return None
