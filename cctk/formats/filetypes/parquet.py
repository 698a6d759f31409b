"""Parquet, and tables that are in memory already."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cctk.errors import InputError
from cctk.formats import limits
from cctk.formats.sheet import Sheet, TableFile

ENDINGS = (".parquet",)

_BATCH_ROWS = 65_536
_PREFIXED_BATCH_ROWS = 64


def read(file: TableFile) -> Sheet:
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(file.path) as source:
            limits.check_shape(file.name, source.metadata.num_rows, source.metadata.num_columns)
            for cells, size, longest_cell in measure(file.path):
                limits.check(file.name, cells, limits.MAX_CELLS, "cells")
                limits.check_unpacked(file.name, size, longest_cell)
            return _sheet(file.name, source.read())
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"{file.name} cannot be read as Parquet ({error}). Export it again."
        ) from None


def measure(source: Path | IO[bytes]) -> Iterator[tuple[int, int, int]]:
    """A file's cells, and its unpacked bytes and longest cell as far as it has been measured.

    They come step by step, so that the caller can refuse a huge file before it is unpacked.
    Parquet stores a repeated text once, in a dictionary, and its metadata gives only that size.
    So the texts are read as dictionaries, and each is counted as often as it is used.
    """
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(source)
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    chunks = [(at, group.column(at)) for group in groups for at in range(group.num_columns)]
    cells, longest = sum(chunk.num_values for _, chunk in chunks), 0
    yield cells, sum(chunk.total_uncompressed_size for _, chunk in chunks), longest
    size = sum(chunk.num_values * metadata.schema.column(at).length for at, chunk in chunks)
    yield cells, size, longest  # So far, only the values that have a fixed length.

    texts = {chunk.path_in_schema for _, chunk in chunks if chunk.physical_type == "BYTE_ARRAY"}
    # These encodings cannot be read as dictionaries, so they are unpacked a few rows at a time.
    prefixed = {c.path_in_schema for _, c in chunks if any("BYTE_ARRAY" in e for e in c.encodings)}
    reader = pq.ParquetFile(source, read_dictionary=list(texts - prefixed))
    for column in texts:
        rows = _PREFIXED_BATCH_ROWS if column in prefixed else _BATCH_ROWS
        for group in range(len(groups)):
            for batch in reader.iter_batches(rows, [group], [column], use_threads=False):
                for lengths in map(_lengths, batch.columns):
                    size += pc.sum(lengths).as_py() or 0
                    longest = max(longest, pc.max(lengths).as_py() or 0)
                    yield cells, size, longest


def _lengths(array: Any) -> pa.Array:
    """The bytes of each text in an array, at whatever depth of lists and structs they are."""
    if isinstance(array, pa.ExtensionArray):
        return _lengths(array.storage)
    if pa.types.is_dictionary(array.type):
        return _lengths(array.dictionary).take(array.indices)
    if pa.types.is_struct(array.type):
        return pa.concat_arrays([_lengths(field) for field in array.flatten()])
    if pa.types.is_nested(array.type):
        return _lengths(array.values)
    if pa.types.is_primitive(array.type) or pa.types.is_decimal(array.type):
        return pa.array([], pa.int64())
    return pc.binary_length(array.cast(pa.large_binary()))


def _sheet(name: str, table: pa.Table) -> Sheet:
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    columns = {at: pd.array(_strings(column), "str") for at, column in enumerate(table.columns)}
    sheet = Sheet(name, pd.DataFrame(), "Parquet")
    sheet.take(pd.DataFrame(columns, index=range(1, len(table) + 1)), table.column_names)
    return sheet


def frame_cells(name: str, frame: pd.DataFrame) -> pd.DataFrame:
    columns = [_array(column) for _, column in frame.items()]
    return _sheet(name, pa.table(columns, names=list(map(str, frame.columns)))).cells


def _array(column: pd.Series) -> pa.Array:
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # Its cells are of several types.
        return pa.array(column.map(str, na_action="ignore"), from_pandas=True)


def _strings(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_nested(column.type):
        texts = [None if v is None else json.dumps(v, default=str) for v in column.to_pylist()]
        column = pa.chunked_array([texts], pa.large_string())
    return column.cast(pa.large_string()).fill_null("")
