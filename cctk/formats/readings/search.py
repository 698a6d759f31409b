"""Asking every question of an import's files, and following the answers to whole readings."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count

from cctk.errors import InputError
from cctk.formats import roles
from cctk.formats.import_options import ReadOptions
from cctk.formats.ratings import assembly
from cctk.formats.readings import (
    comment_questions,
    earlier_recodings,
    people_questions,
    rating_questions,
    scale_questions,
)
from cctk.formats.readings.reading import Answer, Question, Reading
from cctk.formats.readings.view import Files, View
from cctk.formats.table import Table

# In this order, since each may rely on those before it being settled.
_OF_EACH_TABLE: tuple[Callable[[Table, View], Question | None], ...] = (
    comment_questions.which_text,
    people_questions.which_arm_column,
    comment_questions.which_id,
    rating_questions.which_layout,
    rating_questions.which_question,
    people_questions.who_rated,
    scale_questions.which_labels,
    comment_questions.which_parent,
)
_OF_ALL_RATINGS = (people_questions.one_file_a_person, people_questions.in_both_arms)

_MOST_READINGS, _MOST_TRIES = 6, 40
_MANY_ROWS = 100_000
"""With more, each try takes seconds, and so half as many readings are sought."""
_UNLIKELY = 0.015


def settle(files: Files, options: ReadOptions) -> tuple[View, Question | None]:
    """The files as the options read them, and the first question that this leaves open."""
    settled: list[Question] = []
    while True:
        view = View(files, options)
        try:
            question = next(filter(None, _questions(view)), None)
        except InputError as error:
            view.faults.add(str(error))
            question = None
        if question is None or not question.is_settled:
            break
        options = _applied(question, question.answers[0], view)
        settled.append(question)
    for table in view.tables:
        table.sheet.warnings += [one.doubt.says for one in settled if one.doubt.file == table.name]
    view.taken_unasked = [one.answers[0].says for one in settled]
    return view, question


def readings(files: Files, options: ReadOptions) -> list[Reading]:
    """The likeliest sets of options that leave no question open, each tried on the files."""
    most, tries = _MOST_READINGS, _MOST_TRIES
    if sum(len(sheet.cells) for sheet in files.sheets) > _MANY_ROWS:
        most, tries = most // 2, tries // 3
    numbers = count()
    # A heap of the answers so far. The rank is minus the product of their weights, so that the
    # likeliest comes first; of equally likely ones, that which was found first.
    paths: list[tuple[float, int, ReadOptions, tuple[Answer, ...]]]
    paths, found = [(-1, next(numbers), options, ())], list[Reading]()
    while paths and len(found) < most and (tries := tries - 1):
        so_far, _, chosen, answers = heapq.heappop(paths)
        try:
            view, question = settle(files, chosen)
        except InputError:
            continue
        answers += tuple(Answer(says, 1) for says in view.taken_unasked)
        if question is None:
            fault = _fault(view)
            # The first reading is offered even with a wrong cell, or a worse one would come first.
            if fault is None or not found:
                found.append(_reading(answers, view.options, fault))
            continue
        best = max((answer.weight for answer in question.answers), default=1)
        for answer in question.answers:
            rank = so_far * answer.weight / best
            changed = _applied(question, answer, view)
            if -rank >= _UNLIKELY and changed != view.options:
                heapq.heappush(paths, (rank, next(numbers), changed, (*answers, answer)))
    return found


def _questions(view: View) -> Iterator[Question | None]:
    for table in view.tables:
        assembly.check(table)
    for ask in _OF_EACH_TABLE:
        yield from (ask(table, view) for table in view.tables)
    if not view.has_texts and view.files.stored.comments.empty:
        for table in view.tables:
            if not (table.has_ratings or table.has_labels or table.of_kind("person", "score")):
                raise InputError(comment_questions.has_no_text(table))
    yield earlier_recodings.which_scale(view)
    yield from (people_questions.which_arm(table, view) for table in view.tables)
    batch = view.batch
    if not view.faults.count and (len(batch.ratings) or len(batch.labels)):
        yield from (ask_all(view) for ask_all in _OF_ALL_RATINGS)


def _fault(view: View) -> str | None:
    try:
        if view.faults.count or view.changes() is None:
            return view.faults.listed[0]
    except InputError as error:
        return str(error)
    return None


def _applied(question: Question, answer: Answer, view: View) -> ReadOptions:
    """The options with the answer added. A header of two meanings becomes FILE:COLUMN."""
    names = {}
    table = next((table for table in view.tables if table.name == question.doubt.file), None)
    for column, role in answer.roles.items():
        names[column] = column
        for other in view.others(table) if table else ():
            twin = roles.find_column(other.sheet, column)
            is_alike = table and list(other.cells) == list(table.cells)
            if twin and not is_alike and other.roles[twin] != role:
                is_key = role in ("comment_id", "annotator") and other.roles[twin] == roles.EXTRA
                names[column] = column if is_key else f"{question.doubt.file}:{column}"
    options = view.options
    # An answer may give another role to a column that an earlier one named.
    kept = tuple(pair for pair in options.map if pair[1] not in names.values())
    mapping = tuple((role, names[column]) for column, role in answer.roles.items())
    recode = options.recode + answer.recode
    return replace(options, map=kept + mapping, recode=recode, **answer.settings)


def _reading(answers: tuple[Answer, ...], options: ReadOptions, fault: str | None) -> Reading:
    says = " ".join(dict.fromkeys(answer.says for answer in answers))
    if fault:
        says += f" Read so, the file has a fault that must be corrected first: {fault}"
    columns = dict.fromkeys(column for answer in answers for column in answer.roles)
    return Reading(says.strip(), options, tuple(columns))
