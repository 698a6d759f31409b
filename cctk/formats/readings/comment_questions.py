"""Questions about a table's comments: which column has their texts, ids and parents."""

from cctk.errors import InputError
from cctk.formats import roles
from cctk.formats.faults import listed, quoted
from cctk.formats.readings import layouts, words
from cctk.formats.readings.layouts import person_rows
from cctk.formats.readings.layouts.comment_columns import as_text, joined
from cctk.formats.readings.reading import Answer, Doubt, Question
from cctk.formats.readings.view import View
from cctk.formats.sheet import plain_name
from cctk.formats.table import Table


def which_text(table: Table, view: View) -> Question | None:
    text = table.column("text")
    if text is None:
        return _no_text(table, view)
    if text in table.mapped or text in table.sheet.roles or plain_name(text) == "text":
        return None
    if question := _remarks_in_a_form(table, view, text):
        return question
    if not view.column(table, text).prose and (question := _ids_as_texts(table, view, text)):
        return question
    rivals = [view.column(table, name) for name in roles.named_for("text", table.free)]
    rivals = [view.column(table, text), *(column for column in rivals if column.prose)]
    if len(rivals) == 1:
        return None
    names = tuple(column.name for column in rivals)
    says = f"{table.name}: {listed(names)} could each hold the comments."
    answers = [as_text(column) for column in rivals if column.tally]
    return Question(Doubt("text", says, table.name, names), answers)


def which_id(table: Table, view: View) -> Question | None:
    """In a file of one row a rating, a column named `id` may number the ratings."""
    column = table.column("comment_id")
    if column is None or column in table.mapped or column in table.sheet.roles:
        return None
    if not table.column("text") or not table.cells[column].is_unique:
        return None
    if table.groups(table.of_kind("text", "parent", "title")).max() + 1 > len(table.cells) / 2:
        return None
    if table.has_ratings or table.has_labels:
        is_rated = bool(table.of_kind("annotator")) or len(table.of_kind("code")) == 1
    else:
        is_rated = any(other.as_ratings >= 0.5 for other in view.free(table))
    if not is_rated or not table.cells[table.column("text")].any():
        return None
    says = f"{table.name}: the texts repeat, but {quoted(column)} differs in every row."
    answers = [
        Answer(
            f"{quoted(column)} numbers the rows, and equal texts are one comment.",
            1,
            {column: "ignore"},
        ),
        Answer(f"Each {quoted(column)} is a comment of its own.", 0.1, {column: "comment_id"}),
    ]
    return Question(Doubt("layout", says, table.name, (column,)), answers)


def which_parent(table: Table, view: View) -> Question | None:
    if table.of_kind("parent", "parent_id") or not table.column("text"):
        return None
    hinted = [view.column(table, name) for name in table.free if words.names_context(name)]
    names = tuple(column.name for column in hinted if column.holds_texts)
    if not names:
        return None
    kept = dict.fromkeys(names, roles.EXTRA)
    answers = [
        Answer(f"{quoted(name)} holds each comment's parent.", 1, {name: "parent"})
        for name in names
    ]
    answers.append(Answer("The comments have no parent.", 0.15, kept))
    says = f"{table.name}: {listed(names)} could hold the parents."
    return Question(Doubt("parent", says, table.name, names), answers)


def _no_text(table: Table, view: View) -> Question | None:
    ids = table.column("comment_id")
    if table.lists_people or (ids and "selftext" in table.cells):
        return None
    if ids and view.has_texts:
        return None if ids in table.mapped else _other_ids(table, view, ids)
    has_prose = any(column.holds_texts for column in view.free(table))
    if ids and not has_prose and (ids in table.mapped or table.has_ratings or table.has_labels):
        return None
    answers = [answer for offers in layouts.OF_COMMENTS for answer in offers(table, view)]
    if not answers:
        raise InputError(has_no_text(table))
    return Question(Doubt("text", has_no_text(table), table.name), answers)


def _other_ids(table: Table, view: View, ids: str) -> Question | None:
    """A file's `id` may be its own row's, while another column names the comment or the person."""
    if any(joined(table, view, [ids])):
        hinted = [name for name in table.free if words.names_text(name) or "item" in name.lower()]
        answers = list(joined(table, view, hinted))
        if not answers or not table.cells[ids].is_unique:
            return None
        answers.append(Answer(f"{quoted(ids)} holds the comments' ids.", 0.5, {ids: "comment_id"}))
    else:
        answers = [answer for offers in layouts.OF_COMMENTS for answer in offers(table, view)]
        if max((answer.weight for answer in answers), default=0) < 0.2:
            return None
    says = f"{table.name} has no texts, and {quoted(ids)} may not be what names the comments."
    return Question(Doubt("text", says, table.name, (ids,)), answers)


def _remarks_in_a_form(table: Table, view: View, text: str) -> Question | None:
    """A form whose headers are the comments may end with a box named `Comment`."""
    forms = [] if table.has_ratings else list(person_rows.forms(table, view))
    if not (forms := [answer for answer in forms if answer.weight > 1]):
        return None
    says = f"{table.name}: the comments could be in {quoted(text)}, or be the headers."
    own = Answer(f"{quoted(text)} holds the comments.", 2, {text: "text"})
    return Question(Doubt("text", says, table.name, (text,)), [*forms, own])


def _ids_as_texts(table: Table, view: View, text: str) -> Question | None:
    answers = list(joined(table, view, [text]))
    if not (answers or view.column(table, text).numbers):
        return None
    if not (answers or table.column("comment_id")):
        says = f"{quoted(text)} holds the comments' ids, and their texts are withheld."
        answers.append(Answer(says, 0.3, {text: "comment_id"}))
    answers += [as_text(column) for column in view.free(table) if column.holds_texts]
    answers.append(as_text(view.column(table, text)))
    says = f"{table.name}: {quoted(text)} seems to hold ids, and not the comments themselves."
    return Question(Doubt("text", says, table.name, (text,)), answers)


def has_no_text(table: Table) -> str:
    columns = listed(table.cells, 30, ", ")
    return (
        f'{table.name} has no column named "text". Its columns are {columns}. Say where the '
        "comments are (--map text=COLUMN)."
    )
