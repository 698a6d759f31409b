"""An import's files as one set of options would read them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath

import pandas as pd

from cctk.formats import roles
from cctk.formats.batch import COLUMNS, Batch
from cctk.formats.changes import Changes, Comparison
from cctk.formats.faults import Faults, listed, quoted
from cctk.formats.import_options import Pairs, ReadOptions
from cctk.formats.ratings import assembly, graded, turning
from cctk.formats.ratings.codes import RatingCells
from cctk.formats.readings import words
from cctk.formats.readings.column_profiles import Column
from cctk.formats.sheet import Sheet, plain_name
from cctk.formats.table import Table
from cctk.formats.tools import reddit
from cctk.formats.values import Meanings
from cctk.schemes.scheme import Scheme, parse_arm

_PERSONAL = re.compile(
    r"(prolific|participant|respondent|session|assignment|worker|annotator|rater|coder)p?id"
    r"|worker|annotator|rater|coder|email(address)?|ip(address)?"
)


@dataclass
class Files:
    """What every reading of one import starts from."""

    sheets: Sequence[Sheet]
    scheme: Scheme
    any_scheme: bool
    """Whether a reading may bring a scheme of its own, as it may for a new study."""
    given: ReadOptions
    stored: Batch
    stored_annotators: pd.DataFrame
    earlier_recode: Pairs = ()
    """What the study's imports of ratings have recoded, the oldest first."""
    columns: dict[tuple[int, str], Column] = field(default_factory=dict)
    """By position of the sheet and header. Readings that have all of a sheet's rows share them."""


class View:
    """Raises `InputError` if the options cannot apply. Wrong cells go to `faults`."""

    def __init__(self, files: Files, options: ReadOptions) -> None:
        self.files, self.options, self.faults = files, options, Faults()
        is_offered = options.scale != files.given.scale
        self.scheme = (options.own_scheme() if is_offered else None) or files.scheme
        self.meanings = Meanings(self.scheme, options.recode)
        self.taken_unasked: list[str] = []
        """The sentences of the answers that were sure enough not to be asked."""
        self.scale = options.cell_scale
        self._arms = {name: parse_arm(arm) for name, arm in options.arm_of_file}
        self._arm = None if options.arm is None else parse_arm(options.arm)
        self.tables = [self._table(sheet) for sheet in files.sheets]
        if options.people_in_rows:
            self._turn()
        for table in self.tables:
            reddit.skip_empty(table.sheet, table.roles)
            table.person = table.person or self._lone_person(table)

    def column(self, table: Table, name: str) -> Column:
        position = next(at for at, other in enumerate(self.tables) if other is table)
        if self.options.people_in_rows or table.of_kind("only"):
            return Column(name, table.cells[name])
        if (position, name) not in self.files.columns:
            self.files.columns[position, name] = Column(name, table.cells[name])
        return self.files.columns[position, name]

    def free(self, table: Table) -> list[Column]:
        return [self.column(table, name) for name in table.free]

    def coded(self, table: Table) -> list[str]:
        """The free columns that hold this study's codes, and that nothing names otherwise."""
        return [
            column.name
            for column in self.free(table)
            if column.holds_codes(self.meanings, self.scale or "codes")
            and not column.is_named_otherwise
        ]

    def number_of_raters(self, table: Table) -> str | None:
        """A column such as `annotators` that seems to count them, rather than to name one."""
        name = table.column("annotator")
        if name is None or name in table.mapped or not name.lower().endswith("s"):
            return None
        return name if self.column(table, name).holds_counts else None

    @property
    def may_choose_scale(self) -> bool:
        return self.files.any_scheme and self.options.scale is None

    def others(self, table: Table) -> list[Table]:
        return [other for other in self.tables if other is not table]

    def known_ids(self, table: Table) -> pd.Index:
        """The ids of the comments whose texts are in the study or in another of the files."""
        parts = [self.files.stored.comments["comment_id"]]
        for other in self.others(table):
            if (column := other.column("comment_id")) and other.column("text"):
                parts.append(other.cells[column].str.strip())
        return pd.Index(pd.concat(parts).unique())

    @cached_property
    def has_texts(self) -> bool:
        in_files = any(table.column("text") or "selftext" in table.cells for table in self.tables)
        return in_files or bool((self.files.stored.comments["text"] != "").any())

    @cached_property
    def cells(self) -> list[RatingCells]:
        """Each table's ratings as they are written."""
        return [RatingCells(table, self.meanings, self.faults) for table in self.tables]

    @cached_property
    def batch(self) -> Batch:
        """Every table taken apart. The first use adds its wrong cells to `faults`."""
        batches = []
        for file, cells in enumerate(self.cells):
            _leave_out_personal_ids(cells.table)
            batches.append(assembly.batch_of(cells, file, cells.scale(self.scale) or "codes"))
        return Batch.of(**{name: [getattr(batch, name) for batch in batches] for name in COLUMNS})

    @property
    def same_people(self) -> bool:
        """Whether a name in both arms is one person, as a counterbalanced study's export says."""
        has_blocks = any("rating_block" in table.sheet.cells for table in self.tables)
        return self.options.same_people or has_blocks

    def let_go_of_cells(self) -> None:
        """Free the sheets' memory, once `batch` has been made from them."""
        for sheet in [*self.files.sheets, *(table.sheet for table in self.tables)]:
            sheet.cells = sheet.cells.iloc[:0].copy()
        del self.cells

    def changes(self) -> Changes | None:
        """What the files add to the study, or None if anything in them is refused."""
        batch = self.batch
        if self.faults.count:
            return None
        texts_withheld = not self.has_texts
        comparison = Comparison(self.tables, self.faults, self.same_people, texts_withheld)
        changes = comparison.changes(batch, self.files.stored, self.files.stored_annotators)
        return None if self.faults.count else changes

    def _table(self, original: Sheet) -> Table:
        sheet = replace(original, warnings=list(original.warnings), skipped=dict(original.skipped))
        mapping = [(roles.parse_role(role), column) for role, column in self.options.map]
        found = roles.assign(sheet, mapping)
        mapped = {column for _, name in mapping if (column := roles.find_column(sheet, name))}
        for column, value in roles.of_kind(found, "only").items():
            # An option's value cannot hold "=", so a space stands for it.
            said = sheet.cells[column].str.replace("=", " ").str.strip()
            is_other = said.str.casefold() != value.casefold()
            sheet.skip(is_other, f"rows whose {quoted(column)} is not {quoted(value)}")
        if self.scheme.is_graded:
            found = graded.assign(found, self.scheme, mapped)
        graded.suggest_scheme(sheet, found)
        # A table from a zip is named "FILE.zip/TABLE", and has its zip's arm.
        arm = self._arms.get(sheet.name) or self._arms.get(sheet.name.partition("/")[0], self._arm)
        table = Table(sheet, found, mapped, arm)
        if self.options.annotator_from_file and table.names_comments:
            table.person = PurePath(sheet.name).stem
            if not table.has_ratings:  # What one person says is a rating, not a verdict.
                said = roles.columns_of(found, "level") or roles.columns_of(found, "label")
                found |= dict.fromkeys(said, "code")
        return table

    def _turn(self) -> None:
        """Turn each form into a row a rating. Files of comments or of people stay as they are."""
        for position, table in enumerate(self.tables):
            is_form = table.has_ratings or turning.grids(table.free)
            is_other = len(self.tables) > 1 and table.of_kind("text", "person") and not is_form
            if not (is_other or table.cells.empty):
                self.tables[position] = turning.turn(table, self.known_ids(table))

    def _lone_person(self, table: Table) -> str | None:
        """The header of the only column of codes, if it can be a person's name.

        The name must be kept, or they would count twice once the sheet has more people.
        """
        codes = table.of_kind("code")
        if len(codes) != 1 or table.of_kind("annotator", "arm") or not table.names_comments:
            return None
        name, stored = codes[0], self.files.stored.ratings
        is_generic = words.names_rating(name) or name.isdecimal()
        if (is_generic and not roles.is_person(name)) or table.cells.empty:
            return None
        elsewhere = [other for other in self.others(table) if other.of_kind("code") == codes]
        arm = roles.of_kind(table.roles, "code")[name] or table.arm
        theirs = stored[stored["annotator"].isin([name, ""])]
        # No name if the study has nameless ratings in this arm, or this name in the other arm.
        clashes = (theirs["annotator"] == "") == (theirs["arm"] == arm)
        if any(other.arm != table.arm for other in elsewhere) or clashes.any():
            return None
        return name if table.has_one_row_a_comment else None


def is_personal_id(column: str) -> bool:
    return bool(_PERSONAL.fullmatch(plain_name(column.rpartition(".")[2])))


def _leave_out_personal_ids(table: Table) -> None:
    """Ignore columns of people's ids, which would reach exports and outlast an erasure."""
    found = [c for c in table.free if is_personal_id(c)]
    if found:
        table.roles |= dict.fromkeys(found, roles.IGNORE)
        table.sheet.warnings.append(
            f"{table.name}: what identifies people is not kept with comments, so these columns "
            f"were left out: {listed(found)}. One may name the annotator (--map annotator=COLUMN)."
        )
