"""What enters a leaderboard: submission files, and what our own runs answer."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cctk.errors import ConflictError, InputError
from cctk.formats import roles, submissions
from cctk.formats.gold import Gold
from cctk.formats.import_options import Pairs
from cctk.formats.sheet import Sheet
from cctk.services.runs import lessons, run_queue
from cctk.services.scoring import file_scoring
from cctk.services.scoring.saved_models import SavedModel
from cctk.training.lessons import for_fold
from cctk.training.splits import TRAIN, VALIDATION

OUR_TEAM = "CCTK "
"""How the name of a team of our own runs begins."""
CODES, BINARY = SCALES = ("codes", "binary")

Predict = Callable[[SavedModel, list[str], list[str], bool], Sequence[float]]
"""A model's probabilities for texts and their parents, or with the flag set its levels."""

_RUN_SUFFIX = re.compile(r"(?<=.)[\W_]+(?:run|task|subtask)[\W_]?\d.*", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    name: str
    team: str
    flagged: NDArray[np.bool_]
    levels: NDArray[np.int64] | None
    """None where it says only toxic or not."""
    warnings: Sequence[str] = ()

    def to_text(self, binary: bool = False) -> str:
        """As a submission file."""
        flags = self.flagged.astype(int)
        return submissions.to_text(flags if binary or self.levels is None else self.levels)


def of_files(paths: Sequence[Path], gold: Gold, scale: str | None = None) -> list[Entry]:
    """`ana_run2.tsv` is a run of the team `ana`. Files of one name go by their folders."""
    if scale not in (None, *SCALES):
        raise InputError(f'"{scale}" is not a scale. Use {" or ".join(SCALES)}.')
    distinct = list({path.resolve(): path for path in paths}.values())
    stems, names = Counter(p.stem for p in distinct), Counter(p.name for p in distinct)
    entries, refusals = [], []
    for path in distinct:
        name, team = path.stem if stems[path.stem] == 1 else path.name, path.stem
        if names[path.name] > 1:
            name, team = str(path), path.resolve().parent.name
        try:
            entries.append(_of_file(name, _RUN_SUFFIX.sub("", team), path, gold, scale))
        except InputError as refusal:
            refusals.append(str(refusal))
    if refusals:
        raise InputError("\n".join(refusals))
    return entries


def read_comments(path: Path, mapping: Pairs = ()) -> Sheet:
    """A table to write a submission for. Its rows are known by position, so each one counts."""
    sheet = file_scoring.read(path, mapping)
    if not sheet.blank_rows:
        return sheet
    where = f"{len(sheet.blank_rows):,}, the first at {sheet.place(sheet.blank_rows[0])}."
    assigned = roles.assign(sheet, [(roles.parse_role(role), name) for role, name in mapping])
    if set(assigned.values()) <= {"text", "parent", "title"}:
        # With no id or other column, an empty comment leaves its whole row blank.
        rows = sheet.cells.index.union(sheet.blank_rows)
        sheet.cells = sheet.cells.reindex(rows, fill_value="")
        sheet.warnings.append(
            f"Blank rows count as empty comments: {where} Delete them if they are not."
        )
    else:
        sheet.warnings.append(f"Blank rows are not counted: {where}")
    return sheet


def of_run(model: SavedModel, sheet: Sheet, predict: Predict, mapping: Pairs = ()) -> Entry:
    """The model's answer for every row of a table. Each kind of model is a team."""
    config = model.run.config
    texts, parents = (
        cells.tolist() for cells in file_scoring.comments(sheet, mapping, config.thread)
    )
    if not texts:
        raise InputError(f"{sheet.name} has no comments to score. Check that it is the right file.")
    answers = np.array(predict(model, texts, parents, model.gives_levels))
    levels = answers.astype(np.int64) if model.gives_levels else None
    flagged = answers >= model.threshold if levels is None else np.isin(levels, config.toxic_levels)
    warnings = [*sheet.warnings, *filter(None, [_leak(model, texts)])]
    return Entry(model.name, OUR_TEAM + config.model, flagged, levels, warnings)


def of_run_on_gold(model: SavedModel, gold: Gold, predict: Predict) -> Entry:
    config = model.run.config
    if gold.sheet is None or gold.texts is None:
        raise InputError(
            "A run needs the comments, and the gold file has only labels. Give a table with a "
            "column named comment or text."
        )
    theirs = (gold.scheme.raw_codes, gold.scheme.toxic_codes)
    if model.gives_levels and (config.levels, config.toxic_levels) != theirs:
        raise InputError(
            f"The levels of run {model.run.plain_name} are not those of the scheme "
            f"{gold.scheme.name}. Choose the scheme of its study (--scheme), or another run."
        )
    return of_run(model, gold.sheet, predict)


def _of_file(name: str, team: str, path: Path, gold: Gold, scale: str | None) -> Entry:
    codes, toxic = gold.scheme.raw_codes, gold.scheme.toxic_codes
    allowed = {BINARY: (0, 1), CODES: codes, None: sorted({0, 1, *codes})}[scale]
    answers = submissions.read(path, allowed, len(gold.labels))
    could_be_flags, could_be_codes = np.isin(answers, (0, 1)).all(), np.isin(answers, codes).all()
    task = submissions.task_of(path)
    if scale is None and could_be_flags:
        if task == submissions.DETECTION or not could_be_codes:
            scale = BINARY
        elif task == submissions.GRADING:
            scale = CODES
    if scale == BINARY:
        return Entry(name, team, answers == 1, None)
    if not could_be_codes:
        submissions.read(path, codes)  # Refuses it, and names the lines.
    flagged, warnings = np.isin(answers, toxic), []
    if scale is None and could_be_flags:
        doubt = f"{path.name} holds only 0 and 1"
        advice = "Put _task1 in its name for toxic-or-not or _task2 for levels, or say which all "
        advice += f"submissions hold (--scale {BINARY} or {CODES})."
        if (flagged != answers).any():
            raise InputError(
                f"{doubt}, which may be codes of the scheme {gold.scheme.name} or toxic-or-not. "
                f"{advice}"
            )
        if answers.any() and gold.levels is not None and len(codes) > 2:
            warnings.append(f"{doubt}, which are scored as levels. {advice}")
    return Entry(name, team, flagged, answers, warnings)


def _leak(model: SavedModel, texts: list[str]) -> str | None:
    if not model.run.trained:
        return None
    plan = run_queue.plan_of(model.run)
    learned = plan.examples["text"][plan.parts[model.fold].isin([TRAIN, VALIDATION])]
    seen = set(learned.str.strip())
    is_unknown = any(lesson.study for each in model.run.members for lesson in each.config.lessons)
    try:
        extra = lessons.with_texts(plan, model.run.study).extra
        for lesson in for_fold(extra, model.fold):
            seen.update(lesson["text"].str.strip())
    except ConflictError:
        is_unknown = True
    if count := sum(text.strip() in seen for text in texts):
        return (
            f"{model.plain_name}, was trained or tuned on {count:,} of these {len(texts):,} "
            "comments, so its metrics on them flatter it."
        )
    if is_unknown:
        return (
            f"{model.plain_name}, also learned from another study, which cannot be checked now. If "
            "these comments were in it, its metrics on them flatter it."
        )
    return None
