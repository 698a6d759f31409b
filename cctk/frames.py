"""The reports for a DataFrame of ratings, with no workspace: `cctk.agreement`, `cctk.switches`."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from cctk.errors import InputError, for_page
from cctk.formats import roles
from cctk.formats.filetypes import parquet
from cctk.formats.import_options import ReadOptions
from cctk.formats.reader import Reader
from cctk.formats.readings.reading import UnclearError
from cctk.formats.readings.words import names_id
from cctk.formats.sheet import Sheet
from cctk.schemes.scheme import ARMS, DEFAULT_SCHEME, Arm, Scheme, load_scheme
from cctk.stats.agreement_reports import AgreementReport, agreement_report
from cctk.stats.rated import RatedArm
from cctk.stats.switch_reports import SwitchReport, switch_report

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
    toxic_from: int | None = None,
    people_in_rows: bool = False,
    same_people: bool = False,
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
    options = _options(columns, arm, scale, recode, toxic_from, people_in_rows, same_people)
    arms, codes = _arms(ratings, scheme, options)
    return agreement_report(arms, codes, "raw" if raw_codes else "clipped")


def switches(
    ratings: pd.DataFrame,
    *,
    scheme: str = DEFAULT_SCHEME,
    columns: Columns | None = None,
    scale: str | None = None,
    recode: Mapping[Any, Any] | None = None,
    toxic_from: int | None = None,
    people_in_rows: bool = False,
    same_people: bool = False,
) -> SwitchReport:
    """What context changes, from ratings in both arms. `to_json()` is as `cctk switches --json`."""
    options = _options(columns, None, scale, recode, toxic_from, people_in_rows, same_people)
    return switch_report(*_arms(ratings, scheme, options))


def _options(
    columns: Columns | None,
    arm: str | None,
    scale: str | None,
    recode: Mapping[Any, Any] | None,
    toxic_from: int | None,
    people_in_rows: bool,
    same_people: bool,
) -> ReadOptions:
    listed = {role: [c] if isinstance(c, str) else c for role, c in (columns or {}).items()}
    return ReadOptions(
        map=tuple((role, str(column)) for role in listed for column in listed[role]),
        arm=arm,
        scale=scale,
        recode=tuple((str(k), "" if v is None else str(v)) for k, v in (recode or {}).items()),
        toxic_from=toxic_from,
        people_in_rows=people_in_rows,
        same_people=same_people,
    )


def _as_arguments(options: ReadOptions) -> str:
    """The options as these functions take them."""
    named: dict[str, list[str]] = {}
    for role, column in options.map:
        named.setdefault(role, []).append(column)
    arguments = {
        "columns": {role: names if names[1:] else names[0] for role, names in named.items()},
        "arm": options.arm,
        "scale": options.scale,
        "recode": {cell: meaning or None for cell, meaning in options.recode},
        "people_in_rows": options.people_in_rows,
        "same_people": options.same_people,
    }
    given = [f"{name}={value!r}" for name, value in arguments.items() if value]
    if options.toxic_from is not None:
        given.append(f"toxic_from={options.toxic_from}")
    return ", ".join(given)


def _arms(
    frame: pd.DataFrame, scheme_name: str, options: ReadOptions
) -> tuple[dict[Arm, RatedArm], Scheme]:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The ratings must be a pandas DataFrame, not a {type(frame).__name__}.")
    any_scheme = scheme_name == DEFAULT_SCHEME
    if options.span and not any_scheme:
        raise InputError("A scale such as 1-5 makes a scheme of its own. Leave out one of the two.")
    scheme = options.own_scheme() or load_scheme(scheme_name)
    reader = Reader(scheme, options, any_scheme)
    reader.take(_sheet(frame, options))
    changes = reader.changes()
    causes = [for_page(line) for line in reader.faults.lines()]
    if reader.readings:
        lead = "Call it again with the arguments that are right:"
        raise UnclearError(causes, reader.readings, lead, _as_arguments)
    if changes is None:
        raise InputError("\n".join(causes))
    ratings = changes.added.ratings
    if ratings.empty:
        raise InputError(f'{_NAME} has no ratings. Name their column with columns={{"code": ...}}.')
    for doubt in [*reader.sources[0].sheet.warnings, *changes.warnings]:
        warnings.warn(for_page(doubt), stacklevel=3)
    targets = pd.Index(changes.added.comments.query("is_target")["comment_id"])
    ratings = ratings.assign(
        row=targets.get_indexer(ratings["comment_id"]),
        person=pd.factorize(ratings["annotator"].replace("", None))[0],
    )
    of_arm = {arm: ratings[(ratings["arm"] == arm) & (ratings["row"] >= 0)] for arm in ARMS}
    arms = {
        arm: RatedArm.of(own["row"], own["code"], len(targets), scheme, own["person"])
        for arm, own in of_arm.items()
    }
    return arms, scheme


def _sheet(frame: pd.DataFrame, options: ReadOptions) -> Sheet:
    """Texts are not needed here, so a comment with none is given its id, or else its row."""
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index()
    sheet = Sheet(_NAME, parquet.frame_cells(_NAME, frame), "DataFrame")
    found = roles.assign(sheet, [(roles.parse_role(role), name) for role, name in options.map])
    if roles.columns_of(found, "text") or options.people_in_rows:
        return sheet
    if ids := roles.columns_of(found, "comment_id"):
        sheet.cells["text"] = sheet.cells[ids[0]]
        return sheet
    codes = list(roles.of_kind(found, "code"))
    has_lists = any(sheet.cells[code].str.contains(r"[\[;|]|,.*,").any() for code in codes)
    if not has_lists and (len(codes) == 1 or (not codes and "annotator" in found.values())):
        raise InputError(
            f"{_NAME} does not say which comment each rating is of. Name that column with "
            'columns={"comment_id": ...}.'
        )
    unknown = roles.columns_of(found, roles.EXTRA)
    may_name_comments = any(names_id(c) and not sheet.cells[c].is_unique for c in unknown)
    if roles.has_ratings(found) or not may_name_comments:
        sheet.cells["text"] = sheet.cells.index.astype("str")
    return sheet
