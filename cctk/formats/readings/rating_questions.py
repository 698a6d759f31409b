"""Questions about a table's ratings: where they are if no header says, and what they answer."""

from cctk.formats import roles
from cctk.formats.faults import listed, quoted
from cctk.formats.readings import layouts, words
from cctk.formats.readings.column_profiles import CATEGORY
from cctk.formats.readings.layouts import annotator_columns, rating_rows
from cctk.formats.readings.reading import Answer, Doubt, Question
from cctk.formats.readings.view import View
from cctk.formats.table import Table

_WORTH_ASKING = 0.2
_MOST_QUESTIONS = 20


def which_layout(table: Table, view: View) -> Question | None:
    if table.has_ratings or table.lists_people:
        if not table.of_kind("annotator"):
            _pass_over(table, list(filter(roles.is_person, table.free)))
        return None
    if table.has_labels and not _labels_hide_ratings(table, view):
        if len(coded := view.coded(table)) > 1:
            _pass_over(table, coded)
        return None
    if not (table.free or table.sheet.questions or table.has_labels):
        return None
    is_asked = table.arm or table.column("arm") or view.scale or not view.has_texts
    expects_ratings = bool(is_asked or rating_rows.fits(table))
    if not expects_ratings and table.of_kind("parent_id"):
        return None  # A dump of threads has many flags and counts.

    answers = [answer for offers in layouts.OF_RATINGS for answer in offers(table, view)]
    answers.sort(key=lambda answer: -answer.weight)
    unexplained = [
        column.name
        for column in view.free(table)
        if column.as_ratings >= CATEGORY and not words.names_origin(column.name)
    ]
    if not (expects_ratings or any(_is_telling(answer, table, view) for answer in answers)):
        _pass_over(table, unexplained)
        return None
    sure = next((answer for answer in answers if answer.is_sure), None)
    may_settle = expects_ratings and not (table.sheet.roles or table.has_labels)
    if may_settle and sure and not sure.objection and not _rival(sure, answers):
        says = (
            f"{table.name}: these columns hold codes, so they were taken for ratings: "
            f"{listed(sure.roles, 30, ', ')}. If one is something else, leave it out "
            "(--map ignore=COLUMN)."
        )
        return Question(Doubt("layout", says, table.name), [sure], is_settled=True)

    is_tool_in_doubt = (
        bool(table.sheet.questions) and not set(table.sheet.questions) <= table.mapped
    )
    least = _WORTH_ASKING / 2 if rating_rows.fits(table) else _WORTH_ASKING
    likely = [answer for answer in answers if answer.weight >= least or answer is sure]
    is_all_unrated = not any(other.has_ratings or other.has_labels for other in view.tables)
    if not likely and table.arm and is_all_unrated and len(unexplained) == 1:
        # An arm was given, and only this column could hold what was said in it.
        likely = [answer for answer in answers if unexplained[0] in answer.roles]
    if not (likely or is_tool_in_doubt):
        if answers or table.of_kind("annotator"):
            table.sheet.warnings.append(
                f"{table.name}: no column was taken for ratings. If it has some, give each of "
                "their columns that role (--map code=COLUMN)."
            )
        return None
    columns = _rated_columns(answers if is_tool_in_doubt else likely)
    if view.has_texts:
        answers.append(_no_ratings(table, columns, view.options.no_header))
    return Question(Doubt("layout", _why(table, columns, sure), table.name, columns), answers)


def which_question(table: Table, view: View) -> Question | None:
    """A column such as `question` may show that a comment's rows answer different questions."""
    for name in filter(words.names_question, table.free if table.has_ratings else ()):
        asked = view.column(table, name).tally
        if not 1 < len(asked) <= _MOST_QUESTIONS or not table.varies_within_comments(name):
            continue
        answers = [
            Answer(
                f"Only the rows where {quoted(name)} is {quoted(value)} are read.",
                words.abuse_weight(value),
                {name: f"only:{value.replace('=', ' ')}"},
            )
            for value in asked
        ]
        answers.append(Answer("All rows answer the same question.", 0.5, {name: roles.IGNORE}))
        says = f"{table.name}: {quoted(name)} names several questions: {listed(asked)}."
        return Question(Doubt("layout", says, table.name, (name,)), answers)
    return None


def _labels_hide_ratings(table: Table, view: View) -> bool:
    """Whether a column named `label` may sum up annotators' columns, or hold ratings itself."""
    label = table.column("label")
    if label is None or label in table.mapped:
        return False
    if not table.repeats_comments:
        offers = () if table.of_kind("level") else annotator_columns.offers(table, view)
        return any(answer.weight >= 1 and not answer.objection for answer in offers)
    return table.varies_within_comments(label) or bool(
        rating_rows.annotators(table, view.free(table))
    )


def _is_telling(answer: Answer, table: Table, view: View) -> bool:
    """Whether the answer is likely enough to be asked about, though no arm was given."""
    if answer.is_sure and any(map(words.names_rating, answer.roles)):
        return True
    has_several = len(answer.roles) > 1 or any(view.column(table, c).items for c in answer.roles)
    return has_several and answer.weight >= 1


def _rival(sure: Answer, answers: list[Answer]) -> bool:
    return any(other is not sure and other.weight >= sure.weight / 2 for other in answers)


def _rated_columns(answers: list[Answer]) -> tuple[str, ...]:
    others = ("annotator", "comment_id", roles.IGNORE)
    named = (
        name for answer in answers for name, role in answer.roles.items() if role not in others
    )
    return tuple(dict.fromkeys(named))


def _no_ratings(table: Table, columns: tuple[str, ...], lacks_hints: bool) -> Answer:
    kept = {name: table.roles[name] for name in [*columns, *table.sheet.questions]}
    says = "There are no ratings."
    if table.has_labels:
        says = "Each row has a label, and there are no ratings."
    return Answer(says, 0.04 if rating_rows.fits(table) or lacks_hints else 0.45, kept)


def _why(table: Table, columns: tuple[str, ...], sure: Answer | None) -> str:
    if table.sheet.questions:
        return f"{table.name} has answers to several questions: {listed(table.sheet.questions)}."
    if sure and sure.objection:
        return f"{table.name}: {listed(sure.roles)} could be annotators, but {sure.objection}."
    if table.repeats_comments:
        return f"{table.name}: its comments repeat, and {listed(columns)} could hold their ratings."
    return f"{table.name}: no header names the ratings, which could be in {listed(columns)}."


def _pass_over(table: Table, columns: list[str]) -> None:
    if columns:
        table.sheet.warnings.append(
            f"{table.name}: these columns were not taken for ratings: "
            f"{listed(columns, 30, ', ')}. If they are, give each that role (--map code=COLUMN)."
        )
