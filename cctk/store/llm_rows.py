"""Queries on language models and their answers."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import bindparam, delete, func, insert, select

from cctk.store.database import Transaction
from cctk.store.rows import Rows
from cctk.store.tables.llm import llm_annotators, llm_answers

ANNOTATORS = Rows(llm_annotators)
ANSWERS = Rows(llm_answers)
ANSWER_COLUMNS = list(llm_answers.c.keys())

_KEY = ("llm_pk", "comment_pk", "arm")


def sizes(tx: Transaction, study_pk: int) -> dict[int, tuple[int, float]]:
    """For each annotator that has answers: how many, and the time of the last."""
    llm_pk = llm_answers.c.llm_pk
    query = select(llm_pk, func.count(), func.max(llm_answers.c.created_at)).group_by(llm_pk)
    found = tx.execute(query.where(llm_answers.c.study_pk == study_pk))
    return {pk: (count, last) for pk, count, last in found}


def put_answers(tx: Transaction, rows: Sequence[dict[str, Any]]) -> None:
    """Each takes the place of any earlier answer to the same comment in the same arm."""
    if rows:
        earlier = delete(llm_answers).where(*(llm_answers.c[k] == bindparam(k) for k in _KEY))
        tx.execute(earlier, [{name: row[name] for name in _KEY} for row in rows])
        tx.execute(insert(llm_answers), rows)
