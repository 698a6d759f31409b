"""From files to one batch. Syntax is detected, and meaning is never guessed.

1. `files` turns bytes into sheets.
2. `readings` asks whether the headers and options leave exactly one way to read them. If they do
   not, nothing is read, and each way is offered with the options that choose it.
3. `ratings` takes the chosen reading apart into comments and ratings.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from cctk.errors import InputError, for_page
from cctk.formats import files, roles, totals
from cctk.formats.batch import Batch
from cctk.formats.changes import Changes
from cctk.formats.faults import Faults, listed
from cctk.formats.file_report import FileReport
from cctk.formats.import_options import Pairs, ReadOptions
from cctk.formats.readings import header, search
from cctk.formats.readings.reading import Doubt, Reading
from cctk.formats.readings.view import Files, View
from cctk.formats.sheet import NoHeaderError, Sheet
from cctk.formats.table import Table
from cctk.schemes.scheme import Scheme

NOTHING = Batch.of()
NOBODY = pd.DataFrame(columns=["annotator", "arm", "prolific_pid"], dtype="str")


class Reader:
    """Reads the files of one import. What is wrong with them, or in doubt, goes to `faults`.

    `any_scheme` says that a reading may bring the files' own scale, as it may for a new study.
    """

    def __init__(self, scheme: Scheme, options: ReadOptions, any_scheme: bool = False) -> None:
        self.scheme = scheme
        self.faults = Faults()
        self.files: list[FileReport] = []
        self.sources: list[Table] = []
        self.doubts: list[Doubt] = []
        self.readings: list[Reading] = []
        self._options, self._any_scheme = options.for_reading(), any_scheme
        self._map = [(roles.parse_role(role), column) for role, column in options.map]
        self._paths: list[Path] = []
        self._sheets: list[Sheet] = []
        # A wrong option is refused before any file is read.
        View(Files([], scheme, any_scheme, self._options, NOTHING, NOBODY), self._options)

    def read(self, path: Path) -> None:
        self._paths.append(path)
        try:
            for sheet in self._sheets_of(path, self._options.no_header):
                self.take(sheet)
        except NoHeaderError as error:
            self.doubts.append(Doubt("header", str(error), path.name))
        except InputError as error:
            self.faults.add(str(error))

    def take(self, sheet: Sheet) -> None:
        self._sheets.append(_without_nuls(sheet))

    def changes(
        self, stored: Batch = NOTHING, annotators: pd.DataFrame = NOBODY, recoded: Pairs = ()
    ) -> Changes | None:
        """What the files add to what is stored, or None if anything in them is refused."""
        self._take_bundles_scheme()
        given = Files(
            self._sheets, self.scheme, self._any_scheme, self._options, stored, annotators, recoded
        )
        self._check_map()
        if not self._options.no_header:
            self.doubts += header.doubts(self._sheets, self._map)
        if self.doubts and not self.faults.count:
            self.readings = self._without_header(given)
        if self.faults.count or self.doubts:
            with suppress(InputError):
                self._report(View(given, self._options))
            self._refuse()
            return None
        try:
            view, question = search.settle(given, self._options)
        except InputError as error:
            self.faults.add(str(error))
            return None
        self.faults = view.faults
        self._report(view, is_scale_open=bool(question and question.doubt.topic == "scale"))
        if question:
            self.doubts = [question.doubt]
            self.readings = search.readings(given, self._options)
            self._refuse()
            return None
        if self.faults.count:
            return None
        view.let_go_of_cells()
        return view.changes()

    def _take_bundles_scheme(self) -> None:
        """A release bundle's codes mean what its own scheme says."""
        for sheet in self._sheets:
            if sheet.scheme is None:
                continue
            own = Scheme.from_json(sheet.scheme)
            if self._any_scheme and not self._options.span:
                self.scheme, self._any_scheme = own, False
            elif _meanings(own) != _meanings(self.scheme) and not self._options.recode:
                self.faults.add(
                    f"{sheet.name} was rated under the scheme {own.name}, whose codes are not "
                    "this study's. Import it into a new study, and name no scheme."
                )

    def _sheets_of(self, path: Path, no_header: bool) -> list[Sheet]:
        header_fit = roles.header_fit(column for _, column in self._map)
        sheets = files.read_all(path, header_fit, self._options.encoding, no_header, self._map)
        for sheet in sheets:
            totals.skip(sheet)
        return sheets

    def _without_header(self, given: Files) -> list[Reading]:
        try:
            sheets = [sheet for path in self._paths for sheet in self._sheets_of(path, True)]
        except InputError:
            return []
        headless = replace(given, sheets=list(map(_without_nuls, sheets)), columns={})
        found = search.readings(headless, replace(self._options, no_header=True))
        return [replace(one, says=f"{header.SAYS} {one.says}") for one in found]

    def _refuse(self) -> None:
        for doubt in self.doubts:
            self.faults.add(doubt.says)
        self.doubts = [replace(doubt, says=for_page(doubt.says)) for doubt in self.doubts]

    def _report(self, view: View, is_scale_open: bool = False) -> None:
        self.sources = view.tables
        self.files = [FileReport.of(table) for table in view.tables]
        with suppress(InputError):  # It is among the faults already.
            for report, cells in zip(self.files, view.cells, strict=True):
                report.count(cells, None if is_scale_open else cells.scale(view.scale))

    def _check_map(self) -> None:
        for role, name in self._map if self._sheets and not self.doubts else ():
            if not any(roles.find_column(sheet, name) for sheet in self._sheets):
                have = "; ".join(f"{s.name} has {listed(s.cells, 30, ', ')}" for s in self._sheets)
                self.faults.add(f'For the role {role}, there is no column "{name}". {have}.')


def _meanings(scheme: Scheme) -> dict[int, str]:
    return {code.code: code.meaning for code in scheme.codes}


def _without_nuls(sheet: Sheet) -> Sheet:
    """PostgreSQL cannot store them, and a study must be able to move there."""
    for column in sheet.cells.columns:
        cells = sheet.cells[column]
        if (found := cells.str.contains("\0")).any():
            sheet.cells[column] = cells.str.replace("\0", "")
            place = sheet.place(cells.index[found][0], column)
            sheet.warnings.append(f"{place}: NUL characters were taken out of this column.")
    return sheet
