"""The reports for a DataFrame of ratings, with no workspace: `cctk.agreement`, `cctk.switches`."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from cctk.errors import InputError
from cctk.formats import roles
from cctk.formats.filetypes import parquet
from cctk.formats.options import ReadOptions
from cctk.formats.reader import Reader
from cctk.formats.sheet import Sheet
from cctk.scheme import ARMS, DEFAULT_SCHEME, Arm, Scheme, load_scheme
from cctk.stats.agreement import AgreementReport, agreement_report
from cctk.stats.rated import RatedArm
from cctk.stats.switches import SwitchReport, switch_report

Columns = Mapping[str, str | Sequence[str]]

_NAME = "The DataFrame"


def agreement(
    ratings: pd.DataFrame,
    *,
    scheme: str = DEFAULT_SCHEME,
    columns: Columns | None = None,
    arm: str | None = None,
    scale: str | None = None,
    recode: Mapping[Any, Any] | None = None,
    raw_codes: bool = False,
) -> AgreementReport:
    """How well the annotators of each arm agree. `to_json()` is as `cctk agreement --json`.

    `ratings` is read as `cctk import` reads a file, and the options are that command's, with
    `columns` for `--map`. It needs no `text`.

    >>> table = pd.DataFrame({"comment_id": [1, 1, 2, 2], "code": [0, 2, 2, 0]})
    >>> report = agreement(table, arm="context").to_json()
    >>> report["arms"]["context"]["subsets"]["all"]["alpha_interval"]["value"]
    -0.5
    """
    codes = load_scheme(scheme)
    arms = _arms(ratings, codes, _options(columns, arm, scale, recode))
    return agreement_report(arms, codes, "raw" if raw_codes else "clipped")


def switches(
    ratings: pd.DataFrame,
    *,
    scheme: str = DEFAULT_SCHEME,
    columns: Columns | None = None,
    scale: str | None = None,
    recode: Mapping[Any, Any] | None = None,
) -> SwitchReport:
    """What context changes, from ratings in both arms. `to_json()` is as `cctk switches --json`."""
    codes = load_scheme(scheme)
    return switch_report(_arms(ratings, codes, _options(columns, None, scale, recode)), codes)


def _options(
    columns: Columns | None, arm: str | None, scale: str | None, recode: Mapping[Any, Any] | None
) -> ReadOptions:
    listed = {role: [c] if isinstance(c, str) else c for role, c in (columns or {}).items()}
    return ReadOptions(
        map=tuple((role, str(column)) for role in listed for column in listed[role]),
        arm=arm,
        scale=scale,
        recode=tuple((str(k), "" if v is None else str(v)) for k, v in (recode or {}).items()),
    )


def _arms(frame: pd.DataFrame, scheme: Scheme, options: ReadOptions) -> dict[Arm, RatedArm]:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The ratings must be a pandas DataFrame, not a {type(frame).__name__}.")
    reader = Reader(scheme, options)
    reader.take(sheet := _sheet(frame, options))
    changes = reader.changes()
    if changes is None:
        raise InputError("\n".join(reader.faults.lines()))
    ratings = changes.added.ratings
    if ratings.empty:
        raise InputError(f'{_NAME} has no ratings. Name their column with columns={{"code": ...}}.')
    for doubt in [*sheet.warnings, *changes.warnings]:
        warnings.warn(doubt, stacklevel=3)
    targets = pd.Index(changes.added.comments.query("is_target")["comment_id"])
    ratings = ratings.assign(
        row=targets.get_indexer(ratings["comment_id"]),
        person=pd.factorize(ratings["annotator"].replace("", None))[0],
    )
    of_arm = {arm: ratings[(ratings["arm"] == arm) & (ratings["row"] >= 0)] for arm in ARMS}
    return {
        arm: RatedArm.of(own["row"], own["code"], len(targets), scheme, own["person"])
        for arm, own in of_arm.items()
    }


def _sheet(frame: pd.DataFrame, options: ReadOptions) -> Sheet:
    """A comment needs a text, so one that has none is given its id, or else its row's number."""
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index()
    sheet = Sheet(_NAME, parquet.frame_cells(_NAME, frame), "DataFrame")
    found = roles.assign(sheet, [(roles.parse_role(role), name) for role, name in options.map])
    if not roles.columns_of(found, "text"):
        ids = roles.columns_of(found, "comment_id")
        codes = list(roles.of_kind(found, "code"))
        has_lists = any(sheet.cells[code].str.contains(r"[\[;|]|,.*,").any() for code in codes)
        is_one_row_a_rating = len(codes) == 1 or (not codes and "annotator" in found.values())
        if not ids and is_one_row_a_rating and not has_lists:
            raise InputError(
                f"{_NAME} does not say which comment each rating is of. Name that column with "
                'columns={"comment_id": ...}.'
            )
        sheet.cells["text"] = sheet.cells[ids[0]] if ids else sheet.cells.index.astype("str")
    return sheet
