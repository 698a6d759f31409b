"""The question of a file's scale, in a study whose earlier imports recoded their ratings."""

import shlex

from cctk.formats import values
from cctk.formats.faults import quoted
from cctk.formats.import_options import ReadOptions
from cctk.formats.readings import scale_questions
from cctk.formats.readings.reading import Answer, Doubt, Question
from cctk.formats.readings.view import View


def which_scale(view: View) -> Question | None:
    """Where an earlier import recoded some of these values, its way is the likeliest answer."""
    before = _as_before(view)
    if before is None:
        return scale_questions.which_scale(view)
    doubt, answer = before
    for cells in view.cells:
        if not all(view.meanings.knows(c, cells.scale(view.scale) or "codes") for c in cells.tally):
            return Question(doubt, [answer])
    if question := scale_questions.which_scale(view):
        return Question(doubt, [answer, *question.answers])
    again = shlex.join(ReadOptions(recode=answer.recode).arguments())
    view.tables[0].sheet.warnings.append(
        f"{doubt.says} These are taken as they stand. If they are on that earlier scale, undo "
        f"any import of them, and recode them too ({again})."
    )
    return None


def _as_before(view: View) -> tuple[Doubt, Answer] | None:
    """Earlier imports' recoding, less what this one gives, if it would change some file's codes."""
    now = view.meanings
    latest = {values.key(old): (old, new) for old, new in view.files.earlier_recode}
    recode = tuple(pair for pair in latest.values() if not now.is_recoded(pair[0]))
    if not recode or (view.scale and not view.options.span):
        return None
    then = values.Meanings(view.scheme, recode + view.options.recode)
    targets = {then.code(old, "codes") for old, _ in recode if then.is_recoded(old)} - {None}
    for table, cells in zip(view.tables, view.cells, strict=True):
        scale = cells.scale(view.scale) or "codes"
        # A value that others were recoded to, and that was left as it is, is not of that scale.
        is_on_that_scale = all(
            then.is_recoded(cell) or (then.knows(cell) and then.code(cell, "codes") not in targets)
            for cell in cells.tally
        )
        changed = {
            cell: then.code(cell, scale)
            for cell in sorted(filter(then.is_recoded, cells.tally))
            if not now.knows(cell, scale) or now.code(cell, scale) != then.code(cell, scale)
        }
        if changed and is_on_that_scale and not scale_questions.is_export(table):
            read = ", ".join(
                f"{quoted(cell)} as {'no rating' if code is None else code}"
                for cell, code in changed.items()
            )
            says = f"{table.name}: an earlier import recoded such ratings. It read {read}."
            doubt = Doubt("scale", says, table.name, tuple(table.of_kind("code", "count")))
            return doubt, Answer(f"They are recoded as before: {read}.", 2, recode=recode)
    return None
