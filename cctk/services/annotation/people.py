"""A study's annotators: their work, excluding them, and their Prolific ids."""

from dataclasses import replace

import pandas as pd

from cctk.errors import NotFoundError
from cctk.services.annotation import standing
from cctk.services.annotation.desk import read_desk
from cctk.services.study import setup
from cctk.services.study.dataset import Dataset
from cctk.services.study.studies import Study
from cctk.services.workspace.versions import require_unchanged
from cctk.stats.proportion import wilson
from cctk.store import dataset_rows
from cctk.store.annotation import annotator_rows, check_rows, leases, needs, progress


def table(study: Study) -> pd.DataFrame:
    """A row for each annotator, by pseudonym. `ratings` includes gold checks, as the cap does."""
    rows = _people(study)
    with study.db.read() as tx:
        medians = progress.median_seconds(tx, study.pk)
        gold = check_rows.answers(tx, study.pk, "gold")
    right = pd.Series([a["code"] in a["right_codes"] for a in gold], dtype="int64")
    marks = right.groupby([answer["annotator_pk"] for answer in gold]).agg(["sum", "size"])
    marks = marks.reindex(rows.index, fill_value=0)
    accuracy = [wilson(*mark) if mark[1] else None for mark in marks.itertuples(index=False)]
    columns = {
        "annotator": rows["name"],
        "arm": rows["arm"],
        "status": _status(rows),
        "ratings": rows["ratings"],
        "median_seconds": pd.Series(medians, rows.index, float),
        "skips": rows["skips"],
        "gold_answered": marks["size"],
        **{
            f"gold_{name}": pd.Series(
                [estimate and getattr(estimate, part) for estimate in accuracy], rows.index, float
            )
            for name, part in (("accuracy", "value"), ("low", "low"), ("high", "high"))
        },
        "consent_version": rows["consent_version"].astype("Int64"),
        "guidelines_version": rows["guidelines_version"].astype("Int64"),
        "consented": pd.to_datetime(rows["consented_at"].astype(float), unit="s").dt.strftime(
            "%Y-%m-%d %H:%M UTC"
        ),
    }
    if setup.of(study).has_blocks:
        columns |= {
            name: rows[name].where(rows["blocks"].notna()) for name in ("first_arm", "blocks")
        }
    return pd.DataFrame(columns, index=rows.index).reset_index(drop=True)


def flags(data: Dataset) -> pd.DataFrame:
    """`annotator, flag, seen`: as in the analysis, and for ratings that have yet to count."""
    if len(unfinished := data.read(dataset_rows.unfinished_rating_keys)):
        data = replace(data, all_ratings=pd.concat([data.all_ratings, unfinished]))
    return data.flags.assign(annotator=data.flags["annotator"].map(data.annotators["name"]))


def with_flags(people: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """A `table`, with a list of each person's `flags`."""
    lists = found.groupby("annotator")["flag"].agg(list)
    return people.assign(flags=[lists.get(name, []) for name in people["annotator"]])


def skips(study: Study) -> pd.DataFrame:
    """`annotator, arm, comment_id, text, note` of every skipped comment."""
    with study.db.read() as tx:
        return progress.skips(tx, study.pk)


def prolific_mapping(study: Study) -> pd.DataFrame:
    """The only place where a pseudonym meets a Prolific id. `approve` is whether to pay."""
    rows = _people(study)
    status = _status(rows)
    rows = rows.assign(annotator=rows["name"], status=status, approve=status == "finished")
    ids = ["prolific_pid", "prolific_study_id", "prolific_session_id"]
    columns = ["annotator", *ids, "status", "ratings", "approve"]
    return rows.loc[rows["prolific_pid"].notna(), columns].reset_index(drop=True)


def to_approve(study: Study) -> list[str]:
    """The Prolific ids of those who finished and are not excluded."""
    standing.settle(study)
    with study.db.read() as tx:
        return annotator_rows.finished_pids(tx, study.pk)


def unpaid_note(mapping: pd.DataFrame) -> str | None:
    """About those in a `prolific_mapping` who made ratings and are not listed for approval."""
    unpaid = mapping[~mapping["approve"] & (mapping["ratings"] > 0)]
    if unpaid.empty:
        return None
    counts = unpaid["status"].str.replace("_", " ").value_counts(sort=False)
    listed = ", ".join(f"{count:,} {status}" for status, count in counts.items())
    return (
        f"Not listed for approval, though they made ratings: {listed}. "
        "The pseudonym mapping has each one's number of ratings, for a partial payment."
    )


def set_excluded(study: Study, name: str, excluded: bool, *, seen: bool | None = None) -> None:
    """An excluded annotator's ratings count nowhere, and their comments go to others.

    `seen` is whether a page showed them as excluded.
    """
    with study.db.locked(study.pk) as tx:
        annotator = annotator_rows.named(tx, study.pk, name)
        if annotator is None:
            raise NotFoundError(f'This study has no annotator "{name}". The monitor lists them.')
        require_unchanged(f'Whether "{name}" is excluded', seen, annotator["excluded"])
        # Their ratings leave the needs before the change, and those that then count come back.
        needs.fill_from(tx, study.pk, annotator["pk"], by=-1)
        annotator_rows.set_excluded(tx, annotator["pk"], excluded)
        needs.fill_from(tx, study.pk, annotator["pk"], by=1)
        if excluded:
            leases.give_back(tx, annotator["pk"])


def _people(study: Study) -> pd.DataFrame:
    standing.settle(study)
    with read_desk(study) as desk:
        return progress.people(desk.tx, study.pk, desk.in_use)


def _status(rows: pd.DataFrame) -> pd.Series:
    """Excluded, or else finished, working, another stored status, imported, simulated or away."""
    elsewhere = rows["source"].map({"import": "imported", "simulated": "simulated"})
    status = rows["outcome"].astype(object).fillna(elsewhere).fillna("away")
    status = status.mask(rows["working"] & (status != "finished"), "working")
    return status.mask(rows["excluded"], "excluded").astype("str")
