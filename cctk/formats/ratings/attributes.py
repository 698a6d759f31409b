"""What a table says of its annotators, such as their age."""

import pandas as pd

from cctk.errors import InputError
from cctk.formats import limits, values
from cctk.formats.faults import Faults
from cctk.formats.ratings.codes import names_of
from cctk.formats.ratings.comments import checked, ids
from cctk.formats.roles import of_kind
from cctk.formats.table import Table


def read(table: Table, faults: Faults) -> list[pd.DataFrame]:
    named = of_kind(table.roles, "person")
    if not named:
        return []
    people = table.of_kind("annotator")
    if len(people) == 1:
        names = names_of(ids(table.sheet, people[0], faults), table.person)
    elif table.person and not people:
        names = pd.array([table.person] * len(table.cells), "str")
    else:
        raise InputError(
            f'{table.name}: "{next(iter(named))}" describes annotators, so each row must name '
            "one. Say which column does (--map annotator=COLUMN)."
        )
    found = []
    for column, name in named.items():
        cells = checked(table.sheet, column, limits.MAX_ID_LENGTH, faults).str.strip()
        said = pd.DataFrame({"annotator": names, "value": cells.array, "row": cells.index})
        said = said[said["annotator"] != ""].drop_duplicates(["annotator", "value"])
        found.append(said[~said["value"].map(values.is_missing).astype(bool)].assign(name=name))
    return found
