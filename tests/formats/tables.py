"""Reading a file as far as its table, before any column has a meaning."""

import json
import zipfile

from cctk.formats import files, roles


def sheets_of(path, **options):
    mapping = options.get("mapping", ())
    return files.read_all(path, roles.header_fit(column for _, column in mapping), **options)


def sheet_of(path, **options):
    (sheet,) = sheets_of(path, **options)
    return sheet


def rows(sheet, *columns):
    return list(sheet.cells[list(columns) or sheet.cells.columns].itertuples(False, None))


def ratings(sheet, code=None):
    """Text, annotator and answer of each row that has one, by the roles that a tool settled."""
    column = {role: column for column, role in sheet.roles.items()}
    found = rows(sheet, column["text"], column["annotator"], code or column["code"])
    return [rating for rating in found if rating[-1]]


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path
