"""Queries on runs and folds."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from sqlalchemy import select, update

from cctk.store.database import Transaction
from cctk.store.rows import Rows
from cctk.store.tables.jobs import jobs
from cctk.store.tables.runs import folds, runs

RUNS = Rows(runs)
FOLDS = Rows(folds)

_PREDICTIONS = pa.schema(
    {
        "part": pa.string(),
        "comment_id": pa.string(),
        "label": pa.int8(),
        "switch": pa.string(),
        "compared": pa.bool_(),
        "shift": pa.float64(),
        "prediction": pa.float64(),
        "level": pa.float64(),
        "predicted_level": pa.float64(),
    }
)
_PROBE = ("swaps", "score", "own", "no_parent", "swapped", "swapped_variance")
"""More columns of a fold's predictions, once it has been probed. They are for its test comments."""


def add(tx: Transaction, snapshot: pd.DataFrame, **columns: Any) -> int:
    packed = _pack(pa.Table.from_pandas(snapshot, preserve_index=False))
    return RUNS.add(tx, snapshot=packed, **columns)


def waiting_configs(tx: Transaction, study_pk: int) -> list[dict[str, Any]]:
    """The configurations of the runs that are queued or running."""
    query = select(runs.c.config).join(jobs, jobs.c.pk == runs.c.job_pk)
    waiting = jobs.c.status.in_(["queued", "running"]) & runs.c.finished_at.is_(None)
    return list(tx.scalars(query.where(runs.c.study_pk == study_pk, waiting)))


def snapshot(tx: Transaction, run_pk: int) -> pd.DataFrame:
    packed = tx.execute(select(runs.c.snapshot).where(runs.c.pk == run_pk)).scalar_one()
    return _unpack(packed).to_pandas()


def add_fold(tx: Transaction, predictions: pd.DataFrame, **columns: Any) -> None:
    table = pa.Table.from_pandas(predictions, _PREDICTIONS, preserve_index=False)
    FOLDS.add(tx, predictions=_pack(table), **columns)


def add_probe(tx: Transaction, run_pk: int, fold: int, probe: pd.DataFrame, seconds: float) -> None:
    """Put a probe, indexed by `comment_id`, beside the fold's predictions."""
    this = {"run_pk": run_pk, "fold": fold}
    table = _unpack(tx.execute(select(folds.c.predictions).filter_by(**this)).scalar_one())
    table = table.select([name for name in table.column_names if name not in _PROBE])
    beside = probe.reindex(table["comment_id"].to_pylist(), columns=_PROBE).astype(float)
    for name in _PROBE:
        table = table.append_column(name, pa.array(beside[name]))
    tx.execute(update(folds).filter_by(**this).values(predictions=_pack(table), seconds=seconds))


def predictions(tx: Transaction, run_pk: int) -> pd.DataFrame:
    return _of_folds(tx, run_pk).drop(columns=list(_PROBE), errors="ignore")


def probes(tx: Transaction, run_pk: int) -> pd.DataFrame:
    """The test comments of every fold. `swaps` is NaN in a fold that has not been probed."""
    rows = _of_folds(tx, run_pk)
    return rows[rows["part"] == "test"].reindex(columns=["fold", "comment_id", "shift", *_PROBE])


def _of_folds(tx: Transaction, run_pk: int) -> pd.DataFrame:
    query = select(folds.c.fold, folds.c.predictions).where(folds.c.run_pk == run_pk)
    stored = [(fold, _unpack(packed)) for fold, packed in tx.execute(query.order_by(folds.c.fold))]
    numbered = [
        table.add_column(0, "fold", pa.repeat(fold, len(table)))
        for fold, table in stored or [(0, _PREDICTIONS.empty_table())]
    ]
    return pa.concat_tables(numbered, promote_options="default").to_pandas(use_threads=False)


def _pack(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table.replace_schema_metadata(), sink, compression="zstd")
    return sink.getvalue().to_pybytes()


def _unpack(packed: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(packed)).read(use_threads=False)
