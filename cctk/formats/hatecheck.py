"""HateCheck's test cases (Röttger et al., ACL 2021, CC BY 4.0), or a file laid out like them."""

from pathlib import Path

import pandas as pd

from cctk.errors import InputError
from cctk.formats import files, roles
from cctk.formats.sheet import is_filled

MAX_CASES = 100_000

_COLUMNS = {
    "functionality": "functionality",
    "test_case": "text",
    "label_gold": "label",
    "target_ident": "target",
}
_HATEFUL = {"hateful": True, "non-hateful": False}


def read(path: Path) -> pd.DataFrame:
    """`functionality`, `text`, `target` (empty where there is none) and `hateful`."""
    sheet = files.read(path, roles.header_fit(_COLUMNS))
    found = {name: roles.find_column(sheet, name) for name in _COLUMNS}
    if missing := [name for name, column in found.items() if column is None]:
        raise InputError(
            f"{sheet.name} is not laid out like HateCheck: it has no column "
            f"{' or '.join(missing)}. Use HateCheck's test_suite_cases.csv."
        )
    cases = pd.DataFrame({_COLUMNS[name]: sheet.cells[c].str.strip() for name, c in found.items()})
    if not 0 < len(cases) <= MAX_CASES:
        raise InputError(f"{sheet.name} has {len(cases):,} cases. Give it 1 to {MAX_CASES:,}.")
    hateful = cases.pop("label").str.lower().map(_HATEFUL)
    faults = {
        "label_gold": (hateful.isna(), "write hateful or non-hateful"),
        "test_case": (~is_filled(cases["text"]), "it is empty. Fill it in, or delete the row"),
    }
    for name, (wrong, advice) in faults.items():
        if wrong.any():
            raise InputError(f"{sheet.place(wrong.idxmax(), found[name])}: {advice}.")
    return cases.assign(hateful=hateful.astype(bool)).reset_index(drop=True)
