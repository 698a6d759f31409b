"""The gold labels that submissions are judged against: a table, or a file like a submission."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cctk.errors import InputError
from cctk.formats import files, roles, submissions, values
from cctk.formats.faults import CellError, Faults, quoted
from cctk.formats.sheet import Sheet, is_filled
from cctk.schemes.scheme import CONTEXT, NO_CONTEXT, Arm, Scheme

_LEVELS = ("toxicity_level", "level")
_LABELS = ("toxicity", "toxic", "label")
_ARMS: tuple[Arm, ...] = (CONTEXT, NO_CONTEXT)
"""A labels export names its columns by arm. Models are judged by the context arm, given one."""


@dataclass(frozen=True)
class Gold:
    """Everything here has one row a comment, in the file's order."""

    scheme: Scheme
    labels: NDArray[np.bool_]
    levels: NDArray[np.int64] | None = None
    features: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Whether each comment has each of the scheme's features that the file marks."""
    sheet: Sheet | None = None
    warnings: Sequence[str] = ()

    @property
    def texts(self) -> list[str] | None:
        found = roles.columns_of(roles.assign(self.sheet, ()), "text") if self.sheet else []
        return self.sheet.cells[found[0]].tolist() if self.sheet and found else None


def read(path: Path, scheme: Scheme) -> Gold:
    if submissions.is_submission(path):
        return _of_lines(path, scheme)
    exported = [f"{kind}_{arm}" for kind in ("level", "label") for arm in _ARMS]
    sheet = files.read(path, roles.header_fit([*_LEVELS, *_LABELS, *exported]))
    faults, warnings = Faults(), list(sheet.warnings)
    level, label, arm = _columns(sheet, warnings)
    features = _features(sheet, scheme, arm, faults)
    given = _numbers(sheet, label, (0, 1), faults, blank=-1 if level else None) if label else None
    graded = _numbers(sheet, level, scheme.raw_codes, faults) if level else None
    if faults.count:
        raise InputError("\n".join(faults.lines()))
    if graded is None:
        return Gold(scheme, np.asarray(given, dtype=bool), None, features, sheet, warnings)
    labels = np.isin(graded, scheme.toxic_codes)
    if given is not None and (at_odds := np.flatnonzero((given >= 0) & (given != labels))).size:
        rows = f"{len(at_odds):,}, the first at {sheet.place(sheet.cells.index[at_odds[0]])}."
        if arm is None:
            warnings.append(f'Rows whose "{label}" contradicts their level go by the level: {rows}')
        else:
            # A study's label may follow the mean rating, while its level is always the median.
            labels[at_odds] = given[at_odds]
            warnings.append(
                f'Toxic or not goes by "{label}", and levels by "{level}". Rows where the scheme '
                f"{scheme.name} would give the level another label: {rows} If the study has "
                "another scheme, choose that one (--scheme)."
            )
    return Gold(scheme, labels, graded.astype(np.int64), features, sheet, warnings)


def _of_lines(path: Path, scheme: Scheme) -> Gold:
    levels = submissions.read(path, sorted({0, 1, *scheme.raw_codes}))
    if submissions.task_of(path) == submissions.DETECTION and set(levels) <= {0, 1}:
        return Gold(scheme, levels == 1)
    if not set(levels) <= set(scheme.raw_codes):
        submissions.read(path, scheme.raw_codes)  # Refuses it, and names the lines.
    labels = np.isin(levels, scheme.toxic_codes)
    if set(levels) != {0, 1}:
        return Gold(scheme, labels, levels)
    advice = 'To give toxic-or-not labels, use a table with a column "label".'
    if (labels != levels).any():
        raise InputError(
            f"{path.name} holds only 0 and 1, and those are not non-toxic and toxic in the scheme "
            f"{scheme.name}. {advice}"
        )
    warning = f"{path.name} holds only 0 and 1, which are read as levels. {advice}"
    return Gold(scheme, labels, levels, warnings=[warning])


def _columns(sheet: Sheet, warnings: list[str]) -> tuple[str | None, str | None, Arm | None]:
    """The columns of levels and of labels, and their arm if the file is a labels export."""
    level, label = _first_filled(sheet, _LEVELS), _first_filled(sheet, _LABELS)
    if not level and label and _goes_past_binary(sheet.cells[label]):
        return label, None, None
    if level or label:
        return level, label, None
    arms = [arm for arm in _ARMS if _first_filled(sheet, [f"level_{arm}", f"label_{arm}"])]
    if not arms:
        raise InputError(
            f"{sheet.name} has no gold labels. It needs a filled column named toxicity_level or "
            "level, or for toxic-or-not alone one named toxicity or label."
        )
    if len(arms) > 1:
        warnings.append(f"{sheet.name} has both arms' labels. Those given with context are used.")
    arm = arms[0]
    return _first_filled(sheet, [f"level_{arm}"]), _first_filled(sheet, [f"label_{arm}"]), arm


def _features(sheet: Sheet, scheme: Scheme, arm: Arm | None, faults: Faults) -> pd.DataFrame:
    found = {}
    for name in scheme.feature_names:
        if column := _first_filled(sheet, [f"{name}_{arm}", name] if arm else [name]):
            marks = faults.parse(sheet, column, sheet.cells[column], values.mark)
            found[name] = marks.to_numpy() == 1
    return pd.DataFrame(found)


def _first_filled(sheet: Sheet, names: Sequence[str]) -> str | None:
    found = filter(None, (roles.find_column(sheet, name) for name in names))
    return next((column for column in found if is_filled(sheet.cells[column]).any()), None)


def _goes_past_binary(cells: pd.Series) -> bool:
    return any(submissions.whole_number(cell) not in (None, 0, 1) for cell in cells.unique())


def _numbers(
    sheet: Sheet, column: str, allowed: Collection[int], faults: Faults, blank: int | None = None
) -> NDArray[np.object_]:
    words = values.YES_NO if set(allowed) == {0, 1} else {}

    def number(cell: str) -> int:
        if blank is not None and not cell.strip():
            return blank
        value = words.get(cell.strip().lower(), submissions.whole_number(cell))
        if value is None or value not in allowed:
            raise CellError(f"{quoted(cell)} is not one of {', '.join(map(str, allowed))}.")
        return value

    return faults.parse(sheet, column, sheet.cells[column], number).to_numpy()
