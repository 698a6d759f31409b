"""From files to one batch: each file is read, given its roles, and taken apart."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pandas as pd

from cctk.errors import InputError
from cctk.formats import comment_columns, files, graded, reddit, totals, unnamed_codes
from cctk.formats import roles as role_rules
from cctk.formats.batch import Batch
from cctk.formats.changes import Changes, Comparison, Source
from cctk.formats.faults import Faults
from cctk.formats.options import SCALES, ReadOptions, Scale
from cctk.formats.rating_columns import RatingColumns
from cctk.formats.readings import reading
from cctk.formats.roles import EXTRA, IGNORE, Roles, columns_of
from cctk.formats.sheet import Sheet
from cctk.formats.values import Reading
from cctk.scheme import Scheme, parse_arm

PREVIEW_ROWS = 8
_PREVIEW_LENGTH = 300

NOTHING = Batch.of()
NOBODY = pd.DataFrame(columns=["annotator", "arm"], dtype="str")


@dataclass
class FileReport:
    """How one file was understood."""

    name: str
    format: str
    encoding: str | None
    rows: int
    roles: Roles
    preview: list[list[str]]
    """The first rows, with a cell for each column of `roles`."""
    scale: str | None = None
    values: list[dict[str, str | int | None]] = field(default_factory=list)
    """Each `value` of its ratings, with its `code`, its `meaning` in words and its `count`."""

    def facts(self) -> str:
        rows = f"{self.rows:,} row{'' if self.rows == 1 else 's'}"
        facts = [self.format, self.encoding, rows, self.scale and f"scale {self.scale}"]
        return ", ".join(filter(None, facts))


class Reader:
    """Reads the files of one import. What is wrong with their contents goes to `faults`."""

    def __init__(self, scheme: Scheme, options: ReadOptions, any_scheme: bool = False) -> None:
        self.doubts: list[reading.Doubt] = []
        self.readings: list[reading.Reading] = []
        self.faults = Faults()
        self.files: list[FileReport] = []
        self.sources: list[Source] = []
        self._reading = Reading(scheme, options.recode)
        self._map = [(role_rules.parse_role(role), column) for role, column in options.map]
        self._arm = parse_arm(options.arm) if options.arm is not None else None
        self._arms = {name: parse_arm(arm) for name, arm in options.arm_of_file}
        self._scale = _parse_scale(options.scale) if options.scale is not None else None
        self._encoding = options.encoding
        self._batches: list[Batch] = []

    def read(self, path: Path) -> None:
        score = role_rules.header_score(column for _, column in self._map)
        try:
            sheets = files.read_all(path, score, self._encoding, mapping=self._map)
        except InputError as error:
            self.faults.add(str(error))
            return
        for sheet in sheets:
            totals.skip(sheet)
            self.take(sheet)

    def take(self, sheet: Sheet) -> None:
        _drop_nuls(sheet)
        roles = self._roles(sheet)
        head = sheet.cells.head(PREVIEW_ROWS).to_numpy()
        preview = [[cell[:_PREVIEW_LENGTH] for cell in row] for row in head]
        report = FileReport(
            sheet.name, sheet.format, sheet.encoding, len(sheet.cells), roles, preview
        )
        self.files.append(report)
        self.sources.append(Source(sheet, roles))
        try:
            _check_roles(sheet, roles)
            self._batches.append(self._batch(sheet, report))
        except InputError as error:
            self.faults.add(str(error))
        sheet.cells = sheet.cells.iloc[:0].copy()  # The batch holds all that is still needed.

    def changes(self, stored: Batch = NOTHING, annotators: pd.DataFrame = NOBODY) -> Changes | None:
        """What the files add to what is stored, or None if anything in them is refused."""
        self._check_map()
        has_texts = any((batch.comments["text"] != "").any() for batch in [stored, *self._batches])
        if not (has_texts or self.faults.count):
            for source in self.sources:
                if not columns_of(source.roles, "text"):
                    self.faults.add(_no_text(source.sheet))
        if self.faults.count:
            return None
        changes = Comparison(self.sources, self.faults).changes(
            Batch.joined(self._batches), stored, annotators
        )
        return None if self.faults.count else changes

    def _check_map(self) -> None:
        sheets = [source.sheet for source in self.sources]
        for role, name in self._map:
            if sheets and not any(role_rules.find_column(sheet, name) for sheet in sheets):
                listed = "; ".join(f"{sheet.name} has {_listed(sheet)}" for sheet in sheets)
                self.faults.add(f'--map {role}={name}: there is no column "{name}". {listed}.')

    def _arm_of(self, sheet: Sheet) -> str | None:
        return self._arms.get(sheet.name, self._arm)

    def _roles(self, sheet: Sheet) -> Roles:
        roles = role_rules.assign(sheet, self._map)
        mapped = {role_rules.find_column(sheet, name) for _, name in self._map}
        if self._reading.scheme.is_graded:
            roles = graded.assign(roles, self._reading.scheme, mapped)
        graded.suggest_scheme(sheet, roles)
        if sheet.roles:
            return roles
        free = [column for column in columns_of(roles, EXTRA) if column not in mapped]
        has_arm = bool(self._arm_of(sheet) or columns_of(roles, "arm"))
        is_code = partial(self._reading.is_code, scale=self._scale or "codes")
        return unnamed_codes.assign(sheet, roles, free, has_arm, is_code)

    def _batch(self, sheet: Sheet, report: FileReport) -> Batch:
        roles = report.roles
        reddit.skip_empty(sheet, roles)
        rows = comment_columns.rows_of(sheet, roles, self.faults)
        rated = RatingColumns(sheet, roles, self._reading, self._arm_of(sheet), self.faults)
        if rated.is_one_row_a_rating:
            comment_columns.doubt_ids(sheet, roles, rows)
        comment_columns.give_ids(rows, None if rated.is_one_row_a_rating else rated.arms)
        report.scale = scale = rated.scale(self._scale)
        parts = {
            "ratings": [rated.ratings(rows, scale)] if scale else [],
            "labels": rated.labels(rows),
            "scores": rated.scores(rows),
            "comments": [comment_columns.comments_of(sheet, roles, rows)],
        }
        file = len(self.sources) - 1
        return Batch.of(**{name: [t.assign(file=file) for t in parts[name]] for name in parts})


def _parse_scale(text: str) -> Scale:
    for scale in SCALES:
        if text.strip().lower().replace("normalised", "normalized") == scale:
            return scale
    raise InputError(f'"{text}" is not a scale. Use one of {", ".join(SCALES)}.')


def _drop_nuls(sheet: Sheet) -> None:
    """PostgreSQL cannot store them, and a study must be able to move there."""
    for column in sheet.cells.columns:
        cells = sheet.cells[column]
        if (found := cells.str.contains("\0")).any():
            sheet.cells[column] = cells.str.replace("\0", "")
            place = sheet.place(cells.index[found][0], column)
            sheet.warnings.append(f"{place}: NUL characters were taken out of this column.")


def _check_roles(sheet: Sheet, roles: Roles) -> None:
    if not {"text", "comment_id"} & set(roles.values()) and len(roles):
        raise InputError(_no_text(sheet))
    if sheet.cells.empty:
        raise InputError(f"{sheet.name} has no rows to import. Check that it is the right file.")
    for role, count in Counter(roles.values()).items():
        is_paired = role == "annotator" and count == len(columns_of(roles, "code"))
        if count > 1 and role not in (EXTRA, IGNORE) and not (role.startswith("code") or is_paired):
            columns = " and ".join(f'"{column}"' for column in columns_of(roles, role))
            raise InputError(f"{sheet.name}: {columns} both have the role {role}. Choose one.")


def _no_text(sheet: Sheet) -> str:
    return (
        f'{sheet.name} has no column named "text". Its columns are {_listed(sheet)}. Say which '
        "one holds the comment with --map text=COLUMN, or add a header row."
    )


def _listed(sheet: Sheet) -> str:
    columns = [f'"{column[:40]}"' for column in sheet.cells.columns[:30]]
    return ", ".join(columns) + (", and more" if len(sheet.cells.columns) > 30 else "")
