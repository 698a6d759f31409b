"""Having a language model rate a study: what is left to ask, and the job that asks it."""

import os
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from cctk.errors import ConflictError, InputError, NotFoundError
from cctk.models import registry
from cctk.models.llm.replies import Question, Rater, Reply
from cctk.services.background import jobs
from cctk.services.background.jobs import Claim, Lane
from cctk.services.llm import annotators, prompts
from cctk.services.llm.annotators import Annotator, Definition
from cctk.services.llm.prompts import Item
from cctk.services.study import withheld
from cctk.services.study.access import is_loopback
from cctk.services.study.dataset import Dataset, load
from cctk.services.study.studies import Study
from cctk.services.workspace.versions import fingerprint
from cctk.store import llm_rows
from cctk.store.database import Row
from cctk.store.llm_rows import ANNOTATORS, ANSWERS
from cctk.wording import count

KEY_VARIABLE = "CCTK_LLM_KEY"
TRIAL = 20
CONCURRENCY, MAX_CONCURRENCY = 4, 64
_BYTES_A_TOKEN = 4
_WORK = "A language model"


@dataclass(frozen=True)
class Plan:
    """What a job would do now. Items that read the same share one request."""

    definition: Definition
    comments: int
    requests: list[list[Item]]
    copies: list[tuple[Item, Row]]
    """Items that this model has answered under this prompt, elsewhere in the study."""
    example: list[Item]
    """One comment in each arm."""
    settings: Mapping[str, Any]
    """How the earlier answers were asked for."""

    @property
    def is_done(self) -> bool:
        return not (self.requests or self.copies)

    @property
    def tokens(self) -> int:
        """Roughly, since each model has its own tokenizer."""
        texts = sum(len(same[0].text.encode()) for same in self.requests)
        size = texts + len(self.definition.prompt.encode()) * len(self.requests)
        return int(float(f"{size / _BYTES_A_TOKEN:.2g}"))

    @property
    def notice(self) -> str:
        """To be said before anything is sent."""
        server, said = self.definition.server, []
        if self.requests:
            size = f"{count(len(self.requests), 'request')} for {count(self.comments, 'comment')}"
            where = f"Comments will leave this machine: they are sent to {server}."
            if not server:
                where = "The model runs here, so no comment leaves this machine."
            elif is_loopback(urlsplit(server).hostname or ""):
                where = (
                    f"Comments are sent to {server}, and leave this machine if it passes them on."
                )
            said += [where, f"That is {size}: about {self.tokens:,} tokens to read."]
        if self.copies:
            said.append(
                f"{count(len(self.copies), 'answer')} will be copied, not asked for: this model "
                "has seen the same texts under the same prompt."
            )
        return " ".join(said) or "Everything has been answered, so nothing is asked."


def defined(
    prompt: str, *, server: str = "", model: str = "", local: str = "", constrained: bool = False
) -> Definition:
    """From what a user typed: a `server` with its `model`, or a `local` model."""
    server, model, local = server.strip().rstrip("/"), model.strip(), local.strip()
    if local and not (server or model or constrained):
        folder = Path(local).expanduser()
        name = str(folder.resolve()) if os.path.isdir(folder) else local  # noqa: PTH112
        return Definition("local", name, prompts.checked(prompt))
    if local or not (server and model):
        raise InputError(
            "Name either a server and its model (--server URL --model M), or only a model to run "
            "on this machine (--local M). There is no default server."
        )
    _check_address(server)
    return Definition("server", model, prompts.checked(prompt), server, constrained)


def plan(data: Dataset, name: str, definition: Definition, limit: int | None = None) -> Plan:
    """Comments go in a fixed random order, so a trial is a sample and a part of the whole."""
    study = data.study
    if data.comments.empty:
        raise ConflictError(f'The study "{study.name}" has no comments. Import some.')
    withheld.require_texts(study, _WORK)
    ids = data.texts.loc[data.texts["text"] != "", "comment_id"]
    items = prompts.items(study, ids.map(fingerprint).sort_values().index[:limit], data.arms)
    own, known = dict[tuple[int, str], str](), dict[str, Row]()
    settings: dict[str, Any] = {}
    with study.db.read() as tx:
        for other in annotators.roster_in(tx, study).listed:
            is_own = other.name == name.strip()
            if is_own:
                annotators.require_same(other, definition)
            # A local model costs nothing to ask again, and its folder may hold another by now.
            if other.definition == definition and (is_own or definition.server):
                settings |= other.settings
                rows = ANSWERS.find(tx, llm_pk=other.pk)
                known |= {row["shown"]: row for row in rows}
                own |= {(row["comment_pk"], row["arm"]): row["shown"] for row in rows if is_own}
    requests, copies = defaultdict(list), []
    for item in items:
        if (digest := item.digest) not in known:
            requests[digest].append(item)
        elif own.get((item.comment_pk, item.arm)) != digest:
            copies.append((item, known[digest]))
    comments = len({item.comment_pk for same in requests.values() for item in same})
    example = items[: len(data.arms)]
    return Plan(definition, comments, list(requests.values()), copies, example, settings)


def left_out(study: Study) -> str | None:
    return withheld.note(study, _WORK)


def start(
    study: Study,
    name: str,
    definition: Definition,
    *,
    limit: int | None = None,
    key: str = "",
    concurrency: int = CONCURRENCY,
    device: str = "auto",
    held: bool = False,
) -> tuple[Annotator, int]:
    """Queue a job for all that this annotator has not answered. Gives the job's `pk` too."""
    name = annotators.checked_name(name)
    if definition.server:
        _check_address(definition.server)
        _checked_key(key)
    else:
        registry.require_torch("A language model on this machine")
    if held and (found := annotators.roster(study).find(name)) and (job := found.job()):
        # A command takes over from a job that nobody is working on, as after a kill.
        with suppress(Timeout), _lock(study, found.pk).acquire(blocking=False):
            jobs.cancel(study.workspace, job.pk)
    lane: Lane = "cluster" if definition.server else "training"
    with study.db.locked(study.pk) as tx:
        annotator = annotators.define(tx, study, name, definition)
        if key and definition.server:
            annotator.key_file.touch(mode=0o600)
            annotator.key_file.write_text(key, encoding="utf-8")
        elif held and os.environ.get(KEY_VARIABLE):  # It replaces a key that a failed job left.
            annotator.key_file.unlink(missing_ok=True)
        options = {"limit": limit, "concurrency": concurrency, "device": device}
        options["annotator"] = annotator.pk
        job_pk = jobs.add(tx, annotators.JOB, options, lane=lane, study_pk=study.pk, held=held)
    return annotator, job_pk


def work(claim: Claim) -> None:
    study, options = claim.study, claim.arguments
    # A cancelled job still stores the answers that were on their way. The next one waits for it.
    with _lock(study, options["annotator"]):
        listed = {each.pk: each for each in annotators.roster(study).listed}
        if not (annotator := listed.get(options["annotator"])):
            raise NotFoundError("This model annotator has been deleted.")
        with _turn(claim, annotator):
            todo = plan(load(study), annotator.name, annotator.definition, options["limit"])
            annotator = replace(annotator, settings={**todo.settings, **annotator.settings})
            _store(annotator, [(item, dict(row)) for item, row in todo.copies])
            if todo.requests:
                _ask(claim, annotator, todo.requests)
        annotator.key_file.unlink(missing_ok=True)


def _lock(study: Study, name: int | str) -> FileLock:
    """Held while a job runs. It lies with the keys, so no backup has it."""
    return FileLock(study.key_file(f"llm-{name}.lock"))


def _turn(claim: Claim, annotator: Annotator) -> AbstractContextManager[object]:
    """Names for one model and prompt take turns, so the later copies what the earlier paid for."""
    lock = _lock(annotator.study, fingerprint(annotator.definition))
    while True:
        with suppress(Timeout):
            return lock.acquire(timeout=0.25)
        claim.report(0, "Waiting for another annotator with this model and prompt")


def _ask(claim: Claim, annotator: Annotator, requests: list[list[Item]]) -> None:
    study, done = annotator.study, 0
    claim.report(0, "Asking the server" if annotator.definition.server else "Loading the model")
    question = prompts.question(study, annotator.definition.prompt)
    codes = dict(zip(question.choices, study.scheme.raw_codes, strict=True))
    rater = _rater(annotator, question, claim.arguments)

    def keep(replies: Mapping[int, Reply]) -> None:
        nonlocal done
        answers = []
        for place, reply in replies.items():
            columns = {"outcome": reply.outcome, "code": codes.get(reply.digit or "")}
            said = {"probabilities": reply.probabilities, "reply": reply.text}
            made = {"version": reply.version, "created_at": time.time()}
            answers += [(item, {**columns, **said, **made}) for item in requests[place]]
        _store(annotator, answers, rater.settings)
        done += len(replies)

    def waiting() -> None:
        claim.report(done / len(requests), f"{done:,} of {count(len(requests), 'answer')}")

    rater.rate([same[0].text for same in requests], keep, waiting)


def _rater(annotator: Annotator, question: Question, options: Mapping[str, Any]) -> Rater:
    definition, settings = annotator.definition, annotator.settings
    if definition.source == "local":
        from cctk.models.llm.local import LocalRater

        return LocalRater(question, definition.model, options["device"], settings)
    from cctk.models.llm.server import ServerRater

    file = annotator.key_file
    key = _checked_key(file.read_text("utf-8") if file.exists() else os.environ.get(KEY_VARIABLE))
    server, model = definition.server, definition.model
    return ServerRater(question, server, model, key, settings, options["concurrency"])


def _store(
    annotator: Annotator,
    answers: list[tuple[Item, dict[str, Any]]],
    settings: Mapping[str, Any] | None = None,
) -> None:
    """It needs no claim, since an answer that has been paid for is kept even after a cancel."""
    study = annotator.study
    own = {"llm_pk": annotator.pk, "study_pk": study.pk}
    rows = [
        columns | own | {"comment_pk": item.comment_pk, "arm": item.arm, "shown": item.digest}
        for item, columns in answers
    ]
    if not rows:
        return
    with study.db.locked(study.pk) as tx:
        unchanged = {"name": annotator.name, "created_at": annotator.created_at}
        stored = {**annotator.settings, **(settings or {})}
        if not ANNOTATORS.change(tx, annotator.pk, unchanged, settings=stored):
            raise NotFoundError(f'"{annotator.name}" has been deleted.')
        llm_rows.put_answers(tx, rows)


def _checked_key(key: str | None) -> str:
    key = (key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError("The key holds a character that no key has. Copy it again.")
    return key


def _check_address(server: str) -> None:
    try:
        address = urlsplit(server)
        is_valid = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not server.isprintable() or " " in server:
        raise InputError(
            "Give the server's address, starting with https:// or http://, such as "
            "http://localhost:11434/v1 (--server URL)."
        )
    if address.query or address.fragment or "@" in address.netloc:
        raise InputError(
            "The server's address is stored with the answers, so it must hold no key or password. "
            f"Remove those, and give the key apart ({KEY_VARIABLE})."
        )
