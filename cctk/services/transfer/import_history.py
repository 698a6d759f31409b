"""A study's finished imports, and undoing one."""

import time
from dataclasses import dataclass, field

import pandas as pd

from cctk.errors import ConflictError, NotFoundError
from cctk.services.study.studies import Study
from cctk.services.transfer import staging
from cctk.services.transfer.import_report import listed
from cctk.services.workspace import versions
from cctk.store import study_rows, undoing
from cctk.store.database import Row, Transaction
from cctk.store.import_rows import IMPORTS

_WHEN = "%Y-%m-%d %H:%M UTC"
_KINDS = ["comments", "parents", "ratings", "annotators", "labels", "scores", "attributes"]


@dataclass(frozen=True)
class Undoing:
    """What undoing an import does. With any `obstacles`, it cannot be undone."""

    consequences: list[str] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)
    deletes_study: bool = False

    @property
    def version(self) -> str:
        return versions.fingerprint(self.consequences, self.obstacles)

    def raise_obstacles(self) -> None:
        if self.obstacles:
            raise ConflictError(" ".join([*self.obstacles, "Nothing was undone."]))


def table(study: Study) -> pd.DataFrame:
    """The study's imports, oldest first: `import` (its number), `files`, `when` and `added`."""
    with study.db.read() as tx:
        rows = IMPORTS.find(tx, study_pk=study.pk, committed=True)
    cells = [
        (row["pk"], row["name"], time.strftime(_WHEN, time.gmtime(row["created_at"])), _added(row))
        for row in rows
    ]
    return pd.DataFrame(cells, columns=["import", "files", "when", "added"])


def plan_undo(study: Study, number: int) -> Undoing:
    with study.db.read() as tx:
        return _plan_undo(tx, study, number)


def undo(study: Study, number: int, seen: str | None = None) -> Undoing:
    """Take back all that an import brought. `seen` is the version of the `Undoing` agreed to.

    It goes out of sight in one transaction, and is then deleted as an abandoned import is.
    """
    with staging.turn(study.workspace, study.name, _refuse_to_wait):
        with study.db.locked(study.pk) as tx:
            found = _plan_undo(tx, study, number)
            found.raise_obstacles()
            versions.require_unchanged("What rests on this import", seen, found.version)
            undoing.withdraw(tx, study.pk, number)
            if found.deletes_study:
                study_rows.change(tx, study.pk, visible=False)
        staging.sweep(study.workspace, study.name)
    return found


def _refuse_to_wait(fraction: float, stage: str) -> None:
    raise ConflictError("An import into this study is running. Try again when it is over.")


def _added(row: Row) -> str:
    summary = row["summary"]
    parts = [listed({kind: summary.get(kind, 0) for kind in _KINDS})]
    if completed := summary.get(staging.COMPLETED):
        parts.append(f"more about {listed({'comments': completed})}")
    return "; ".join(filter(None, parts))


def _plan_undo(tx: Transaction, study: Study, number: int) -> Undoing:
    history = {row["pk"]: row for row in IMPORTS.find(tx, study_pk=study.pk, committed=True)}
    if number not in history:
        raise NotFoundError(
            f'The study "{study.name}" has no import {number}. It may have been undone already. '
            "Choose one of its imports (cctk imports STUDY)."
        )
    row = history[number]
    held, completed = undoing.holdings(tx, number), undoing.completed(tx, number)
    if not (any(held.values()) or completed or row["summary"]):
        return Undoing(
            obstacles=["This restored the whole study from an archive. Delete the study."]
        )
    runs = ", ".join(map(str, undoing.runs_since(tx, study.pk, row["created_at"])))
    if obstacles := _obstacles(tx, number, history, runs):
        return Undoing(obstacles=obstacles)

    said = [f"This removes {listed(held) or 'no comment or rating'}."]
    if completed:
        said.append(f"Earlier comments that lose what it added to them: {completed:,}.")
    if staging.COMPLETED not in row["summary"] and undoing.has_earlier_comments(
        tx, study.pk, number
    ):
        said.append(
            "An earlier release made this import, and did not note what it added to earlier "
            "comments. Any title or column that it gave them stays."
        )
    if lost := listed(undoing.losses(tx, number)):
        said.append(f"With them you lose {lost}.")
    if runs:
        said.append(f"The runs made since ({runs}) keep the labels that they were trained on.")
    if number != max(history):
        said.append("Whatever a later import skipped as a repeat of this one goes too.")
    deletes_study = False
    if row["summary"].get(staging.MADE_STUDY):
        current = study_rows.get(tx, study.pk)
        is_set_up = bool(current and current["settings"])
        deletes_study = not is_set_up and undoing.is_all_there_is(tx, study.pk, number)
        said.append(
            "It made the study, which holds nothing else and goes too."
            if deletes_study
            else "The study stays, with its scheme and its set-up."
        )
    return Undoing(said, deletes_study=deletes_study)


def _obstacles(tx: Transaction, number: int, history: dict[int, Row], runs: str) -> list[str]:
    found = [
        f'Import {later}, "{history[later]["name"]}", adds to its comments or its annotators. '
        "Undo that first."
        for later in reversed(undoing.resting_imports(tx, number))
    ]
    if people := undoing.shown_to(tx, number):
        found.append(
            f"Its comments have been shown to {listed({'annotators': people})} in the browser, "
            "whose work would be lost. If that was only a trial, erase them first."
        )
    if runs and undoing.changes_texts(tx, number):
        found.append(f"Runs made since then rest on its comments. Delete them first: {runs}.")
    return found
