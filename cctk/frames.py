"""Analyses of a DataFrame of ratings, and a stored study's ratings and labels as DataFrames.

Findings and services take a while to import, so each function imports them when it is called.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from cctk.errors import InputError, for_page
from cctk.formats import roles
from cctk.formats.filetypes import parquet
from cctk.formats.import_options import ReadOptions
from cctk.formats.reader import Reader
from cctk.formats.readings.reading import UnclearError
from cctk.formats.readings.words import names_id
from cctk.formats.sheet import Sheet
from cctk.schemes.scheme import DEFAULT_SCHEME, load_scheme

if TYPE_CHECKING:
    from cctk.exports.notebook import Analysis
    from cctk.services.study.dataset import Dataset
    from cctk.services.study.selection import Selection

Columns = Mapping[str, str | Sequence[str]]

_NAME = "The DataFrame"
_TIMES = ["rating_seconds", "rating_order"]
_STUDY = "cctk"
"""The key in a DataFrame's `attrs` for what its columns cannot say of the study it came from."""


def ratings(study: str, *, workspace: str | Path | None = None) -> pd.DataFrame:
    """A row for each rating that counts, as `cctk export STUDY ratings` writes it.

    Each also has its parent's label and its comment's imported columns, to group or filter by.
    `workspace` is a folder. Left out, it is the one that the commands use.
    """
    from cctk.services.study import export_tables

    data = _stored(study, workspace)
    table = export_tables.private_ratings(data)
    beside = data.parents[["label_parent"]].astype("Int64")
    if data.imports_parent_labels:
        beside = beside[[]]  # The imported column then keeps its name.
    table, added = _with_imported(table, beside, data, export_tables.in_order(data)["row"])
    table.attrs[_STUDY] = {
        "scheme": data.study.scheme.to_json(),
        "target": data.study.target,
        "same_people": bool(data.people_in_both_arms),
        "columns": added,
    }
    return table


def labels(study: str, *, workspace: str | Path | None = None) -> pd.DataFrame:
    """A row for each comment, as `cctk export STUDY labels` writes it, and its imported columns."""
    from cctk.services.study import export_tables

    data = _stored(study, workspace)
    return _with_imported(export_tables.labels(data), data.comments[[]], data, slice(None))[0]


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
    where: str | Sequence[str] = (),
    without_flagged: bool = False,
    max_ratings: int = 0,
    by_annotator: bool = False,
) -> "Analysis":
    """How well the annotators of each arm agree. `to_json()` is as `cctk agreement --json`.

    `ratings` is read as `cctk import` reads a file, and the options are that command's, with
    `columns` for `--map`. It needs no `text`.

    >>> table = pd.DataFrame({"comment_id": [1, 1, 2, 2], "code": [0, 2, 2, 0]})
    >>> report = agreement(table, arm="context").to_json()
    >>> report["arms"]["context"]["subsets"]["all"]["alpha_interval"]["value"]
    -0.5
    """
    from cctk.exports.notebook import Analysis
    from cctk.findings.asked import of_agreement
    from cctk.services.study.selection import select

    options = _options(columns, arm, scale, recode, toxic_from, people_in_rows, same_people)
    selection = _selection(where, without_flagged, max_ratings)
    selection = replace(selection, coding="raw" if raw_codes else "clipped")
    selected = select(_dataset(ratings, scheme, options), selection)
    return Analysis(of_agreement(selected, by_annotator), "agreement")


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
    where: str | Sequence[str] = (),
    without_flagged: bool = False,
    max_ratings: int = 0,
    by: str | Sequence[str] = (),
    mixed: bool = False,
) -> "Analysis":
    """What context changes, from ratings in both arms. `to_json()` is as `cctk switches --json`."""
    from cctk.exports.notebook import Analysis
    from cctk.findings.asked import of_switches
    from cctk.services.background.mixed_model import fit_here
    from cctk.services.study.selection import select

    options = _options(columns, None, scale, recode, toxic_from, people_in_rows, same_people)
    selected = select(
        _dataset(ratings, scheme, options), _selection(where, without_flagged, max_ratings)
    )
    asked = of_switches(selected, _listed(by))
    return Analysis(asked.with_model(fit_here(selected)) if mixed else asked, "switches")


def _selection(where: str | Sequence[str], without_flagged: bool, most: int) -> "Selection":
    from cctk.services.study.selection import Selection

    if not isinstance(most, Integral) or most < 0:
        raise InputError(f"max_ratings is a whole number, or 0 for no limit, and not {most!r}.")
    return Selection(where=_listed(where), without_flagged=without_flagged, max_ratings=int(most))


def _stored(name: str, folder: str | Path | None) -> "Dataset":
    from cctk.services.study import dataset, studies
    from cctk.services.workspace.workspace import DATABASE_FILE, Workspace, open_workspace

    if folder is None:
        workspace = open_workspace()
    elif ((home := Path(folder).expanduser()) / DATABASE_FILE).is_file():
        workspace = Workspace.at(home)
        workspace.migrate()
    else:
        raise InputError(f"{folder} is not a workspace. Name the folder that has {DATABASE_FILE}.")
    study = studies.get(workspace, name)
    if study.is_sample:
        warnings.warn(studies.SAMPLE_NOTICE, stacklevel=3)
    return dataset.load(study)


def _with_imported(
    table: pd.DataFrame, beside: pd.DataFrame, data: "Dataset", rows: Any
) -> tuple[pd.DataFrame, list[str]]:
    """The table with `beside` and the imported columns of these rows of comments; their names."""
    extras = data.extras.astype("str")
    extras = extras.rename(columns={name: f"{name} (imported)" for name in [*table, *beside]})
    added = beside.join([data.imported_scores, extras]).iloc[rows].reset_index(drop=True)
    return table.join(added), [*beside, *extras]


def _listed(given: str | Sequence[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(str, given or ()))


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


def _dataset(frame: pd.DataFrame, scheme_name: str, options: ReadOptions) -> "Dataset":
    from cctk.services.study import unstored

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The ratings must be a pandas DataFrame, not a {type(frame).__name__}.")
    any_scheme = scheme_name == DEFAULT_SCHEME
    if options.span and not any_scheme:
        raise InputError("A scale such as 1-5 makes a scheme of its own. Leave out one of the two.")
    scheme = options.own_scheme() or load_scheme(scheme_name)
    if known := frame.attrs.get(_STUDY, {}):
        kept = [(roles.EXTRA, name) for name in known["columns"] if name in frame]
        options = replace(
            options,
            map=(*kept, *options.map),
            scale=options.scale or "codes",
            same_people=options.same_people or known["same_people"],
        )
    sheet, has_texts = _sheet(frame, options)
    sheet.scheme = known.get("scheme")
    times = sheet.cells.reindex(columns=_TIMES).apply(pd.to_numeric, errors="coerce")
    sheet.cells = sheet.cells.drop(columns=_TIMES, errors="ignore")
    reader = Reader(scheme, options, any_scheme)
    reader.take(sheet)
    changes = reader.changes()
    causes = [for_page(line) for line in reader.faults.lines()]
    if reader.readings:
        lead = "Call it again with the arguments that are right:"
        raise UnclearError(causes, reader.readings, lead, _as_arguments)
    if changes is None:
        raise InputError("\n".join(causes))
    if changes.added.ratings.empty:
        raise InputError(f'{_NAME} has no ratings. Name their column with columns={{"code": ...}}.')
    for doubt in [*reader.sources[0].sheet.warnings, *changes.warnings]:
        warnings.warn(for_page(doubt), stacklevel=3)
    return unstored.dataset(changes, reader.scheme, known.get("target"), times, has_texts=has_texts)


def _sheet(frame: pd.DataFrame, options: ReadOptions) -> tuple[Sheet, bool]:
    """And whether it has texts. A comment with none is given its id, or else its row."""
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index()
    sheet = Sheet(_NAME, parquet.frame_cells(_NAME, frame), "DataFrame")
    found = roles.assign(sheet, [(roles.parse_role(role), name) for role, name in options.map])
    if roles.columns_of(found, "text") or options.people_in_rows:
        return sheet, True
    if ids := roles.columns_of(found, "comment_id"):
        sheet.cells["text"] = sheet.cells[ids[0]]
        return sheet, False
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
    return sheet, False
