"""Reading checks, and consent texts and guidelines, from a researcher's files."""

import re
from collections.abc import Mapping
from pathlib import Path

from cctk.errors import CctkError, InputError
from cctk.formats import files
from cctk.formats.decoding import encoding_of, open_text
from cctk.formats.sheet import plain_name
from cctk.schemes.scheme import ARMS, Scheme
from cctk.services.annotation import checks, documents
from cctk.services.annotation.checks import Check
from cctk.services.study.studies import Study

_BY_ARM = [f"{column}_{arm}" for column in ("answer", "explanation") for arm in ARMS]
_COLUMNS = ["purpose", "text", "parent", "title", "comment_id", *_BY_ARM]
_NOT_PLAIN = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".htm", ".html")
_BY_PLAIN_NAME = {plain_name(column): column for column in _COLUMNS}


def read_checks(study: Study, path: Path) -> list[Check]:
    sheet = files.read(path, lambda row: sum(plain_name(cell) in _BY_PLAIN_NAME for cell in row))
    headers = [name for name in sheet.cells.columns if plain_name(name) != "id"]
    if unknown := [name for name in headers if plain_name(name) not in _BY_PLAIN_NAME]:
        raise InputError(
            f'{sheet.name}: "{unknown[0]}" is not a column of checks. Use {", ".join(_COLUMNS)}.'
        )
    if not 0 < len(sheet.cells) <= checks.MAX_CHECKS:
        raise InputError(f"{sheet.name} must hold 1 to {checks.MAX_CHECKS:,} checks.")
    found: dict[str, Check] = {}
    for number, cells in sheet.cells.iterrows():
        row = dict.fromkeys(_COLUMNS, "")
        row |= {_BY_PLAIN_NAME[plain_name(name)]: cells[name] for name in headers}
        try:
            check = _check(study, row)
            if found.setdefault(check.id, check) != check:
                raise InputError("An earlier row has the same texts. Give a check one row.")
        except CctkError as error:
            raise InputError(f"{sheet.place(number)}: {error} Nothing was added.") from error
    return list(found.values())


def read_document(path: Path) -> str:
    if path.suffix.lower() in _NOT_PLAIN:
        raise InputError(f"{path.name} is not plain text. Save its words as a .txt file.")
    with open_text(path, encoding_of(path)) as file:
        text = file.read(documents.MAX_LENGTH + 1)
    if len(text) > documents.MAX_LENGTH:
        raise InputError(f"{path.name} has over {documents.MAX_LENGTH:,} characters. Shorten it.")
    return text


def _check(study: Study, row: Mapping[str, str]) -> Check:
    shown = row["text"], row["parent"], row["title"]
    if row["comment_id"].strip() and not row["text"].strip():
        shown = checks.texts_of(study, row["comment_id"])
    answers = {arm: _codes(row[f"answer_{arm}"], study.scheme) for arm in ARMS}
    explanations = {arm: row[f"explanation_{arm}"].strip() for arm in ARMS}
    return Check(plain_name(row["purpose"]) or "gold", *shown, answers, explanations)


def _codes(cell: str, scheme: Scheme) -> list[int]:
    """Codes or their names, such as `2 3` or `toxic, very toxic`."""
    known = {plain_name(code.name): code.code for code in scheme.codes}
    numbers = {form: code for code in scheme.raw_codes for form in (f"{code}", f"{code}.0")}
    parts = [part.strip() for part in re.split(r"[,;/|]| or |(?<=\d)\s+(?=-?\d)", cell)]
    codes = []
    for part in filter(None, parts):
        code = numbers.get(part, known.get(plain_name(part)))
        if code is None:
            listed = ", ".join(map(str, scheme.raw_codes))
            raise InputError(f'"{part}" is not a code of this study ({listed}).')
        codes.append(code)
    return codes
