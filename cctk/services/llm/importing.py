"""Answers that a language model gave elsewhere, from a table of `comment_id`, `arm` and `code`."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from cctk.errors import InputError
from cctk.formats import files, values
from cctk.formats.faults import CellError, Faults, quoted
from cctk.formats.sheet import Sheet, plain_name
from cctk.schemes.scheme import ARMS, Scheme
from cctk.services.llm import annotators, prompts
from cctk.services.llm.annotators import Definition
from cctk.services.study import dataset
from cctk.services.study.studies import Study
from cctk.store import llm_rows
from cctk.wording import count

_COLUMNS = {"commentid": "comment_id", "arm": "arm", "code": "code"}
_NO_CODE = {"refused": "refused", "unreadable": "unreadable", "toolong": "too_long"}
_NOTHING = "Nothing was imported."


def import_answers(
    study: Study, path: Path, name: str, model: str = "", prompt: str = ""
) -> list[str]:
    """Store all of the file or none, and say what was done. A second import adds nothing."""
    name, data = annotators.checked_name(name), dataset.load(study)
    sheet = files.read(path, _header_fit)
    pks = dict(zip(data.texts["comment_id"], map(int, data.texts.index), strict=True))
    table = _read(sheet, study.scheme, pks)
    definition = Definition("import", model.strip(), prompts.tidy(prompt))
    with study.db.locked(study.pk) as tx:
        if found := annotators.roster_in(tx, study).find(name):
            was = found.definition
            if was.source == "import":  # What a later file leaves unsaid stays as it was.
                said = {"model": definition.model, "prompt": definition.prompt}
                definition = replace(was, **{k: v for k, v in said.items() if v})  # type: ignore[arg-type]
        annotator = annotators.define(tx, study, name, definition)
        stored = llm_rows.ANSWERS.find(tx, llm_pk=annotator.pk)
        known = {(row["comment_pk"], row["arm"]): (row["outcome"], row["code"]) for row in stored}
        fixed = {"llm_pk": annotator.pk, "study_pk": study.pk, "created_at": time.time()}
        blank = {"probabilities": None, "reply": "", "version": "", "shown": ""}
        new: list[dict[str, Any]] = []
        for row, comment_pk, arm, answer in table.itertuples():
            if (comment_pk, arm) not in known:
                known[comment_pk, arm] = answer
                own = {
                    "comment_pk": comment_pk,
                    "arm": arm,
                    "outcome": answer[0],
                    "code": answer[1],
                }
                new.append({**fixed, **blank, **own})
            elif known[comment_pk, arm] != answer:
                raise InputError(
                    f'{sheet.place(row)}: "{name}" has another answer to this comment in this '
                    f"arm, stored or in an earlier row. Keep one, or import under another name "
                    f"(--name NAME). {_NOTHING}"
                )
        llm_rows.put_answers(tx, new)
    done = f'Imported {count(len(new), "model-labelled answer")} as "{name}".'
    if uncoded := sum(row["code"] is None for row in new):
        done += f" With no code: {uncoded:,}."
    if repeats := len(table) - len(new):
        done += f" Skipped as repeats: {repeats:,}."
    return [done, *sheet.warnings]


def _header_fit(row: Sequence[str]) -> int:
    return sum(plain_name(cell) in _COLUMNS for cell in row)


def _read(sheet: Sheet, scheme: Scheme, pks: dict[str, int]) -> pd.DataFrame:
    """Each row's comment, its arm, and its answer as an outcome and a code."""
    meanings, faults = values.Meanings(scheme, ()), Faults()

    def comment(cell: str) -> int:
        if (pk := pks.get(cell, pks.get(cell.strip()))) is None:
            raise CellError(f"{quoted(cell)} is not the id of a comment to rate in this study.")
        return pk

    def arm(cell: str) -> str:
        if not (named := values.arm_named(cell)):
            raise CellError(f"{quoted(cell)} is not an arm. Write {' or '.join(ARMS)}.")
        return named

    def answer(cell: str) -> tuple[str, int | None]:
        if meanings.is_code(cell):
            return "rated", meanings.code(cell, "codes")
        if values.is_missing(cell) or plain_name(cell) in _NO_CODE:
            return _NO_CODE.get(plain_name(cell), "unreadable"), None
        codes = ", ".join(map(str, scheme.raw_codes))
        raise CellError(
            f"{quoted(cell)} is not a code of this study ({codes}). Correct it, or where the "
            "model gave none write refused or unreadable."
        )

    table, cells = {}, sheet.cells
    if {"code", "outcome"} <= set(cells):  # As `--answers` writes it: why a code is empty.
        is_explained = (cells["code"] == "") & cells["outcome"].map(plain_name).isin(_NO_CODE)
        cells = cells.assign(code=cells["code"].mask(is_explained, cells["outcome"]))
    for (plain, role), read in zip(_COLUMNS.items(), (comment, arm, answer), strict=True):
        named = [column for column in sheet.cells if plain_name(column) == plain]
        if len(named) != 1:
            raise InputError(
                f'{sheet.name} needs one column "{role}", and has {len(named)}. Its columns should '
                f"be comment_id, arm and code. {_NOTHING}"
            )
        table[role] = faults.parse(sheet, named[0], cells[named[0]], read)
    if faults.count:
        raise InputError("\n".join([*faults.lines(), _NOTHING]))
    if sheet.cells.empty:
        raise InputError(f"{sheet.name} has no answers under its header. {_NOTHING}")
    return pd.DataFrame(table)
