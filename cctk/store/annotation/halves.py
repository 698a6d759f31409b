"""Splitting a counterbalanced study's comments into two halves that share no thread.

A person rates one half in one arm and the other half in the other. So neither block can show them
anything of the other, however their comments are drawn.
"""

from dataclasses import dataclass
from typing import Final

import numpy as np
import pandas as pd
from sqlalchemy import bindparam, case, func, select, update

from cctk.store.counted import committed
from cctk.store.database import Transaction, frame
from cctk.store.tables.annotation import checks, enrolments, leases, needs
from cctk.store.tables.ratings import annotators
from cctk.store.tables.studies import comments, imports

HALVES: Final = (1, 2)
LEAST_SHARE = 0.25
"""A half must have this share of the comments."""
EVEN_ENOUGH = 0.4
"""Equal texts stay together unless that leaves a half with less than this share."""
_MOST_USES = (np.inf, 20, 5, 2, 0)
"""Then stock phrases are parted first, since a rare text that recurs is a sign of one thread."""


@dataclass(frozen=True)
class Split:
    sizes: list[int]
    """How many comments to rate each half has, the smaller first."""
    qualifying: int
    """How many qualification checks belong to a half, and so reach only some people."""

    @property
    def is_lopsided(self) -> bool:
        return self.sizes[0] < LEAST_SHARE * sum(self.sizes)


def other(half: int) -> int:
    return sum(HALVES) - half


def assign(tx: Transaction, study_pk: int) -> None:
    """Give each need and each check of the study its comment's half."""
    halves = split(_comments(tx, study_pk))
    for table, usual in ((needs, 1), (checks, 0)):
        of_study = table.c.study_pk == study_pk
        tx.execute(update(table).where(of_study).values(half=usual))
        its = halves[
            halves.index.isin(tx.scalars(select(table.c.comment_pk).where(of_study)).all())
        ]
        if rows := [{"comment": pk, "half": half} for pk, half in its[its != usual].items()]:
            tx.execute(update(table).where(table.c.comment_pk == bindparam("comment")), rows)


def describe(tx: Transaction, study_pk: int) -> Split:
    table = _comments(tx, study_pk)
    halves = split(table)
    qualifying = (table["purpose"] == "qualification") & (halves > 0)
    return Split(_sizes(table, halves), int(qualifying.sum()))


def version(tx: Transaction, study_pk: int) -> tuple[object, ...]:
    """Quick to read. It changes with the comments and checks, which are what `describe` is of."""
    queries = (
        select(func.count(), func.max(comments.c.pk)).where(comments.c.study_pk == study_pk),
        select(imports.c.pk).where(imports.c.study_pk == study_pk, imports.c.committed),
        select(*checks.c["comment_pk", "purpose"]).where(checks.c.study_pk == study_pk),
    )
    return tuple(frozenset(map(tuple, tx.execute(query))) for query in queries)


def split(table: pd.DataFrame) -> pd.Series:
    """Each comment's half, or 0 where its thread has no comment to rate, as most checks' have not.

    Replies always stay with their parents and their title, and checks with the comments that they
    were copied from. A thread that has had a half keeps it.
    """
    is_check = table["purpose"].notna()
    is_check |= table.index.isin(table.loc[is_check, "parent_pk"])
    replies, borrowers = table.index.get_indexer(table["parent_pk"]), _borrowers(table)
    own_replies = np.where(borrowers > 0, -1, replies)
    # From the closest tie outwards, or a later import that ties two threads would move one of them.
    had = _shared_within(table["half"], _joined([own_replies]))
    texts, titles = (_first_alike(table[name], had, is_check) for name in ("text", "title"))
    always = [own_replies, titles, np.where(is_check, texts, -1)]
    had = _shared_within(_shared_within(had, _joined([titles])), _joined(always))
    uses = table.groupby("text")["text"].transform("size")
    weights, found = table["is_target"].astype(int), {}
    for most in _MOST_USES:
        by_text = [np.where(uses <= most, texts, -1), np.where(borrowers <= most, replies, -1)]
        threads = _joined([*always, *by_text])
        halves = _evenly(threads, _shared_within(had, threads), weights)
        smaller, total = _sizes(table, halves)[0], max(weights.sum(), 1)
        twentieths = 20 * smaller // total  # A smaller gain is not worth parting texts for.
        found[twentieths, most] = halves.where(weights.groupby(threads).transform("any"), 0)
        if smaller >= EVEN_ENOUGH * total:
            break
    return found[max(found)]


def _borrowers(table: pd.DataFrame) -> pd.Series:
    """For a reply whose parent is first met under another title: how many replies that has. Or 0.

    Parents that are known by their text alone are stored once, so "[deleted]" is in many threads.
    """
    named = table[table["parent_pk"].isin(table.index[~table["is_target"]])]
    titles = named["title"].groupby(named["parent_pk"])
    sizes = titles.transform("size").where(named["title"] != titles.transform("first"), 0)
    return sizes.reindex(table.index, fill_value=0)


def _shared_within(had: pd.Series, groups: np.ndarray) -> pd.Series:
    return had.fillna(had.groupby(groups).transform("first"))


def _first_alike(words: pd.Series, had: pd.Series, is_check: pd.Series) -> np.ndarray:
    """The first row with the same words, and no check if it can be. -1 if they had both halves."""
    rows = pd.Series(np.arange(len(words)), words.index)
    first = (rows + is_check * len(rows)).groupby(words).transform("min") % max(len(rows), 1)
    is_whole = had.groupby(words).transform("nunique") < len(HALVES)
    return first.where(is_whole & (words != ""), -1).to_numpy()


def _sizes(table: pd.DataFrame, halves: pd.Series) -> list[int]:
    return sorted(int(table.loc[halves == half, "is_target"].sum()) for half in HALVES)


def _joined(links: list[np.ndarray]) -> np.ndarray:
    """A number that linked rows share. Each array has the row that each row links to, or -1."""
    from scipy.sparse import coo_array, csgraph  # Slow to import, and seldom needed.

    size, to = len(links[0]), np.concatenate(links)
    rows = np.tile(np.arange(size), len(links))
    graph = coo_array((np.ones((to >= 0).sum()), (rows[to >= 0], to[to >= 0])), (size, size))
    return np.asarray(csgraph.connected_components(graph, directed=False)[1])


def _evenly(threads: np.ndarray, kept: pd.Series, weights: pd.Series) -> pd.Series:
    """Each thread that has no half goes to the smaller one, the largest thread first."""
    totals = {half: int(weights[kept == half].sum()) for half in HALVES}
    free = weights[kept.isna()].groupby(threads[kept.isna()]).sum()
    in_order = free.sample(frac=1, random_state=0).sort_values(ascending=False, kind="stable")
    given = {}
    for thread, weight in in_order.items():
        given[thread] = half = min(totals, key=totals.__getitem__)
        totals[half] += weight
    return kept.fillna(pd.Series(threads, kept.index).map(given)).astype(int)


def _comments(tx: Transaction, study_pk: int) -> pd.DataFrame:
    """With the `purpose` of those that are checks, and the `half` of those that were handed out."""
    purpose = select(checks.c.purpose).where(checks.c.comment_pk == comments.c.pk).limit(1)
    query = select(*comments.c["pk", "parent_pk", "text", "title", "is_target"])
    query = query.add_columns(purpose.scalar_subquery().label("purpose"))
    query = query.where(comments.c.study_pk == study_pk, committed(comments))
    table = frame(tx, query.order_by(comments.c.pk)).set_index("pk").astype({"is_target": bool})
    for name in ("text", "title"):
        table[name] = table[name].astype("str").str.strip()
    # A lease tells its comment's half. That of a first block is the half that its holder has left.
    is_past = enrolments.c.second_arm != leases.c.arm
    half = case((is_past, sum(HALVES) - enrolments.c.half), else_=enrolments.c.half)
    handed = select(leases.c.comment_pk, half).join_from(annotators, enrolments)
    handed = handed.join(leases, leases.c.annotator_pk == annotators.c.pk)
    handed = handed.where(annotators.c.study_pk == study_pk)
    return table.assign(half=pd.Series(dict(tx.execute(handed.distinct()).all()), dtype=float))
