"""A study's model annotators. Each is one model under one prompt, and never changes."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

import numpy as np
import pandas as pd

from cctk.errors import ConflictError, NotFoundError
from cctk.services.background import jobs
from cctk.services.background.jobs import Job
from cctk.services.llm import prompts
from cctk.services.study.studies import MAX_NAME_LENGTH, Study
from cctk.services.workspace.names import one_line
from cctk.services.workspace.versions import fingerprint, require_unchanged
from cctk.store import llm_rows
from cctk.store.annotation import texts
from cctk.store.database import Row, Transaction
from cctk.store.job_rows import JOBS
from cctk.store.llm_rows import ANNOTATORS, ANSWERS
from cctk.wording import count

JOB = "llm_rate"


@dataclass(frozen=True)
class Definition:
    """What makes an annotator. With any of it changed, it is another."""

    source: Literal["server", "local", "import"]
    model: str
    prompt: str
    server: str = ""
    constrained: bool = False
    """Whether a server is held to the codes from the start, and asked for no probabilities."""


@dataclass(frozen=True)
class Annotator:
    study: Study
    pk: int
    name: str
    definition: Definition
    settings: Mapping[str, Any]
    created_at: float
    answers: int = 0
    answered_at: float | None = None

    @property
    def title(self) -> str:
        return f"{self.name} (model-labelled)"

    @property
    def model(self) -> str:
        """For readers: a folder is named without its path."""
        model = self.definition.model
        path = PureWindowsPath(model)  # It reads both kinds of slash.
        return path.name if self.definition.source == "local" and path.anchor else model

    @property
    def version(self) -> tuple[object, ...]:
        return self.pk, self.created_at, self.answers, self.answered_at

    @property
    def key_file(self) -> Path:
        """Its name is not given again, even where a restored backup gives the `pk` again."""
        return self.study.key_file(f"llm-{fingerprint(self.pk, self.created_at)}")

    @property
    def deletion(self) -> str:
        tried = " It will still count as tried." if self.answers else ""
        return f'Delete "{self.name}" and its {count(self.answers, "answer")}?{tried}'

    def job(self) -> Job | None:
        return jobs.latest(self.study.workspace, JOB, self.study.pk, annotator=self.pk)


@dataclass(frozen=True)
class Roster:
    listed: list[Annotator] = field(default_factory=list)
    deleted: int = 0
    """How many more gave answers, and were deleted."""

    @property
    def answering(self) -> list[Annotator]:
        return [each for each in self.listed if each.answers]

    @property
    def tried(self) -> int:
        return len(self.answering) + self.deleted

    def find(self, name: str) -> Annotator | None:
        return next((each for each in self.listed if each.name == name.strip()), None)


def roster(study: Study) -> Roster:
    with study.db.read() as tx:
        return roster_in(tx, study)


def roster_in(tx: Transaction, study: Study) -> Roster:
    rows, sizes = ANNOTATORS.find(tx, study_pk=study.pk), llm_rows.sizes(tx, study.pk)
    listed = [_from_row(study, row, *sizes.get(row["pk"], ())) for row in rows if row["name"]]
    return Roster(listed, len(rows) - len(listed))


def get(study: Study, name: str) -> Annotator:
    known = roster(study)
    if found := known.find(name):
        return found
    names = ", ".join(f'"{each.name}"' for each in known.listed)
    advice = f"It has {names}." if names else "Ask a model first (cctk llm rate)."
    raise NotFoundError(f'The study "{study.name}" has no model annotator "{name}". {advice}')


def checked_name(name: str) -> str:
    refusal = f"Give the annotator a name: one line of 1 to {MAX_NAME_LENGTH} characters."
    return one_line(name, MAX_NAME_LENGTH, refusal)


def require_same(annotator: Annotator, definition: Definition) -> None:
    """One that has no answer yet may still be corrected."""
    was, now = asdict(annotator.definition), asdict(definition)
    if annotator.answers and (changed := [part for part in was if was[part] != now[part]]):
        what = changed[0].replace("constrained", "way of answering")
        raise ConflictError(
            f'"{annotator.name}" has answers from another {what}. A changed {what} makes a new '
            "annotator, so give this one another name (--name NAME)."
        )


def define(tx: Transaction, study: Study, name: str, definition: Definition) -> Annotator:
    """The annotator of this name, which is added if it is new. Call it with the study locked."""
    if found := roster_in(tx, study).find(name):
        require_same(found, definition)
        earlier = JOBS.find(tx, kind=JOB, study_pk=study.pk)
        waiting = [
            Job.from_row(row) for row in earlier if row["arguments"]["annotator"] == found.pk
        ]
        if not all(job.is_over for job in waiting):
            raise ConflictError(f'"{name}" is rating already. Wait for it, or cancel it.')
        if found.definition == definition:
            return found
        _remove(tx, found)
    columns = asdict(definition)
    settings = {"constrained": True} if columns.pop("constrained") else {}
    pk = ANNOTATORS.add(tx, study_pk=study.pk, name=name, settings=settings, **columns)
    return _from_row(study, ANNOTATORS.among(tx, [pk])[0])


def answers(annotator: Annotator, **equal: Any) -> pd.DataFrame:
    """The columns of `llm_answers`, and `score`: NaN unless rated.

    A score is the mean normalised rating under the probabilities, or else that of the code.
    """
    with annotator.study.db.read() as tx:
        rows = ANSWERS.find(tx, llm_pk=annotator.pk, **equal)
    scheme = annotator.study.scheme
    values = np.array([code.normalised for code in scheme.codes])
    scores = [
        np.dot(row["probabilities"], values)
        if row["probabilities"] and row["code"] is not None
        else (np.nan if row["code"] is None else scheme.code(row["code"]).normalised)
        for row in rows
    ]
    table = pd.DataFrame(map(dict, rows), columns=llm_rows.ANSWER_COLUMNS)
    return table.assign(code=table["code"].astype("Int64"), score=np.array(scores, float))


def answers_now(annotator: Annotator, **equal: Any) -> pd.DataFrame:
    """Those to comments whose texts have changed since have the outcome `outdated`."""
    found = answers(annotator, **equal)
    asked = found.loc[found["shown"] != "", "comment_pk"].unique()
    now = {(of.comment_pk, of.arm): of.digest for of in prompts.items(annotator.study, asked)}
    places = zip(found["comment_pk"], found["arm"], found["shown"], strict=True)
    is_old = np.array([shown not in ("", now.get((pk, arm))) for pk, arm, shown in places], bool)
    found.loc[is_old, ["outcome", "code", "score"]] = ["outdated", pd.NA, np.nan]
    return found


def comment_answered(study: Study, text: str, parent: str) -> int | None:
    """The `pk` of a comment with this text and parent, for which some model has an answer."""
    with study.db.read() as tx:
        same = texts.with_text(tx, study.pk, text, parent) if "\0" not in text + parent else []
        return next((pk for pk in same if ANSWERS.first(tx, comment_pk=pk)), None)


def delete(annotator: Annotator, *, if_unchanged: bool = False) -> None:
    """Delete its answers and free its name. If it had any, it still counts as tried."""
    study = annotator.study
    with study.db.locked(study.pk) as tx:
        now = next((of for of in roster_in(tx, study).listed if of.pk == annotator.pk), None)
        if now is None:
            raise NotFoundError(f'"{annotator.name}" has been deleted already.')
        require_unchanged(f'"{now.name}"', annotator.version if if_unchanged else None, now.version)
        _remove(tx, now)
    if job := annotator.job():
        jobs.cancel(study.workspace, job.pk)


def check_stored(study: Study) -> None:
    """Raises `ValueError` or `TypeError` for what an archive should not have held."""
    for annotator in roster(study).listed:
        if not answers(annotator)["score"].dropna().between(-1e-6, 1 + 1e-6).all():
            raise ValueError("a language model's probabilities are not valid")


def _remove(tx: Transaction, annotator: Annotator) -> None:
    if ANSWERS.remove(tx, llm_pk=annotator.pk):
        ANNOTATORS.change(tx, annotator.pk, name=None)
    else:
        ANNOTATORS.remove(tx, pk=annotator.pk)
    annotator.key_file.unlink(missing_ok=True)


def _from_row(study: Study, row: Row, size: int = 0, last: float | None = None) -> Annotator:
    settings = row["settings"]
    parts = (row[name] for name in ("source", "model", "prompt", "server"))
    definition = Definition(*parts, constrained=bool(settings.get("constrained")))  # type: ignore[misc]
    return Annotator(
        study, row["pk"], row["name"], definition, settings, row["created_at"], size, last
    )
