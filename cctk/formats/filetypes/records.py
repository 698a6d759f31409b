"""JSON and JSON Lines: objects become rows, and nested keys columns such as `meta.score`.

A list stays in its cell as JSON, for `shapes` or a tool's module to open.
"""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from cctk.errors import InputError
from cctk.formats import limits
from cctk.formats.decoding import encoding_of, open_text
from cctk.formats.roles import guess
from cctk.formats.sheet import Sheet, TableFile

ENDINGS = (".json", ".jsonl", ".ndjson")
RATINGS = ("ratings", "annotations", "codes", "labels", "judgments", "judgements")
"""Keys that say that they hold a record's ratings."""
BY_NAME = (*RATINGS, "annotators", "raters", "workers", "votes", "responses", "answers")
"""Keys whose object may have a key for each annotator. It stays in one cell, like a list."""

Record = dict[str, Any]

_CHUNK_RECORDS = 20_000
_BY_IMAGE = "media_metadata"  # Reddit's, with a key for each image that was ever posted.
_SPACE = re.compile(r"\s*")
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)
# Numbers stay as they were written: an id may have 19 digits, or look like a decimal.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda word: None if word == "NaN" else word
)


def read(file: TableFile) -> Sheet:
    if file.path.suffix.lower() != ".json":
        # In JSON Lines a line is a row, and bytes are counted far more quickly than rows.
        for lines in accumulate(block.count(b"\n") for block in file.blocks()):
            limits.check(file.name, lines - 1, limits.MAX_ROWS, "rows")
    encoding = file.encoding or encoding_of(file.path)
    with open_text(file.path, encoding, file.name) as text:
        cells = to_cells(file.name, _records(file.name, text.read()))
    sheet = Sheet(file.name, pd.DataFrame(), "JSON", encoding, unit="record")
    sheet.take(cells.set_axis(range(1, len(cells) + 1)), list(cells.columns))
    return sheet


def starts_like_json(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b'{"'


def to_cells(name: str, records: Iterable[Record]) -> pd.DataFrame:
    """A row for each record, and a column for each key that any of them has."""
    records, count, parts = iter(records), 0, []
    keys: dict[str, None] = {}
    while rows := [_flat(name, record) for record in islice(records, _CHUNK_RECORDS)]:
        keys |= dict.fromkeys(chain.from_iterable(rows))
        count += len(rows)
        limits.check_shape(name, count, len(keys))
        parts.append(pd.DataFrame(rows, index=range(count - len(rows), count), dtype="str"))
    return _respelt(name, pd.concat(parts)).fillna("").astype("str") if parts else pd.DataFrame()


def parse(text: str) -> Any:
    """The value of a cell that holds JSON, or None if it does not."""
    try:
        return _DECODER.decode(text) if text.startswith(("[", "{")) else None
    except (ValueError, RecursionError):
        return None


def is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def write(table: pd.DataFrame, file: BinaryIO) -> None:
    """JSON Lines, with every digit of a number, and in ASCII so that any reader splits it right."""
    for start in range(0, len(table), _CHUNK_RECORDS):
        part = table.iloc[start : start + _CHUNK_RECORDS]
        rows = part.astype(object).where(part.notna(), None).to_dict("records")
        file.write("".join(f"{json.dumps(row)}\n" for row in rows).encode())


def _respelt(name: str, cells: pd.DataFrame) -> pd.DataFrame:
    """Keys that records spell differently, as `Text` and `text`, become one column."""
    firsts: dict[str, str] = {}
    for key in list(cells.columns):
        first = firsts.setdefault(re.sub(r"[\s_]", "", key.casefold()), key)
        if first == key:
            continue
        kept, other = cells[first].fillna(""), cells[key].fillna("")
        clashes = (kept != "") & (other != "") & (kept != other)
        if not clashes.any():
            cells[first] = kept.mask(kept == "", other)
            del cells[key]
        elif (cells[first].isna() & (other != "")).any():
            raise InputError(
                f'{name}, record {clashes.idxmax() + 1}: it has both "{first}" and "{key}", and '
                "other records have only one. Spell the key one way, or rename one of the two."
            )
    return cells


def _records(name: str, text: str) -> Iterator[Record]:
    """The objects of one JSON document, or of one after another, whatever the file's ending."""
    values = _values(name, text)
    first = list(islice(values, 2))
    records = _unwrapped(first[0]) if len(first) == 1 else chain(first, values)
    if isinstance(records, list):
        limits.check_shape(name, len(records), 0)
    for number, record in enumerate(records, start=1):
        if not isinstance(record, dict):
            raise InputError(
                f"{name}, record {number}: this is not a JSON object. Write each record as "
                '{"text": "..."}.'
            )
        yield record


def _values(name: str, text: str) -> Iterator[Any]:
    position = 0
    while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, position = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{name}, line {error.lineno}, column {error.colno}: this is not valid JSON "
                f"({error.msg.removesuffix(' at')}). Correct it, or export the file again."
            ) from None
        except RecursionError:
            raise _too_deep(name) from None
        yield value


def _unwrapped(document: Any) -> Iterable[Any]:
    """The records of a list, of `{"data": [...]}`, or of an object of columns or of rows."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    texts = [document[key] for key, role in guess(list(document)).items() if role == "text"]
    tables = [value for value in values if is_table(value)]
    if len(tables) == 1 and "annotations" not in document and all(map(is_table, texts)):
        return tables[0]
    if texts and all(isinstance(v, list) and len(v) == len(texts[0]) for v in [*texts, *values]):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) for value in values):
        if all(key.isdecimal() for key in values[0]):
            return [{name: cells.get(row) for name, cells in document.items()} for row in values[0]]
        return [{"id": key} | record for key, record in document.items()]
    return [document]


def _flat(name: str, record: Record, prefix: str = "", depth: int = 1) -> dict[str, str]:
    if depth > limits.MAX_JSON_DEPTH:
        raise _too_deep(name)
    row = {}
    for key, value in record.items():
        if isinstance(value, str):
            row[whole(prefix + key)] = whole(value)
        elif isinstance(value, dict) and (prefix or not _has_data_for_keys(key, value)):
            row |= _flat(name, value, f"{prefix}{key}.", depth + 1)
        else:
            row[whole(prefix + key)] = "" if value is None else _as_json(name, value, depth)
    return row


def _as_json(name: str, value: Any, depth: int) -> str:
    try:
        text = _ENCODER.encode(value)
    except RecursionError:
        raise _too_deep(name) from None
    # With fewer brackets than the limit it cannot be too deep, and walking it is slow.
    if depth + text.count("[") + text.count("{") > limits.MAX_JSON_DEPTH:
        _check_depth(name, value, depth)
    return whole(text)


def _has_data_for_keys(key: str, value: Record) -> bool:
    """Whether its keys are annotators or images, which would make thousands of columns."""
    if key.lower() in BY_NAME:
        return bool(value) and not any(isinstance(v, dict | list) for v in value.values())
    return key == _BY_IMAGE


def whole(text: str) -> str:
    """A text cut in the middle of an emoji keeps half of it, which no encoding can store."""
    return text if text.isascii() else _HALF_A_PAIR.sub("\ufffd", text)


def _check_depth(name: str, value: Any, depth: int) -> None:
    if isinstance(value, list | dict):
        if depth >= limits.MAX_JSON_DEPTH:
            raise _too_deep(name)
        for inner in value.values() if isinstance(value, dict) else value:
            _check_depth(name, inner, depth + 1)


def _too_deep(name: str) -> InputError:
    return InputError(
        f"{name} is nested more than {limits.MAX_JSON_DEPTH} levels deep, which is the limit. "
        "Write one flat object for each comment or rating."
    )
