"""The run that the scoring API serves, and the keys that may call it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from cctk.errors import ConflictError, InputError, NotFoundError
from cctk.services.runs import runs
from cctk.services.scoring import saved_models
from cctk.services.scoring.saved_models import SavedModel
from cctk.services.workspace import tokens
from cctk.services.workspace.names import one_line
from cctk.services.workspace.versions import require_unchanged
from cctk.services.workspace.workspace import Workspace
from cctk.store import scoring_rows
from cctk.store.database import Transaction
from cctk.store.scoring_rows import KEYS, PUBLICATION

PER_MINUTE = 600
MAX_PER_MINUTE = 60_000
MAX_NAME_LENGTH = 80
_KEY_PREFIX = "cctk_"

Version = tuple[object, ...]
"""What a page showed as published. It is empty where nothing was."""


@dataclass(frozen=True)
class Publication:
    run: runs.Run
    fold: int
    languages: list[str]

    @property
    def version(self) -> Version:
        return (self.run.pk, self.fold, *self.languages)

    @property
    def sentence(self) -> str:
        return (
            f'The API serves {self.run.plain_name}, fold {self.fold}, of "{self.run.study.name}"'
            f", for comments in {', '.join(self.languages)}."
        )


@dataclass(frozen=True)
class Key:
    name: str
    per_minute: int
    created_at: float


@dataclass(frozen=True)
class Grant:
    """What a valid key may do."""

    key_hash: str
    per_minute: int
    folder: Path | None
    """Of the published model, if there is one."""
    languages: list[str]


def publish(model: SavedModel, languages: Sequence[str] = (), seen: Version | None = None) -> None:
    """Serve this model in place of any other. By default it takes its study's language."""
    study = model.run.study
    codes = [language_of(code) for code in languages or [study.language]]
    for code in codes:
        if not re.fullmatch("[a-z]{2,3}", code):
            raise InputError(f'"{code}" is not a language code. Use one such as en or es.')
    with study.db.locked(study.pk) as tx:
        runs.require_stored(tx, model.run)
        _require_published(tx, seen)
        PUBLICATION.remove(tx)
        PUBLICATION.add(tx, run_pk=model.run.pk, fold=model.fold, languages=[*dict.fromkeys(codes)])


def unpublish(workspace: Workspace, seen: Version | None = None) -> None:
    with workspace.db.write() as tx:
        _require_published(tx, seen)
        PUBLICATION.remove(tx)


def published(workspace: Workspace) -> Publication | None:
    with workspace.db.read() as tx:
        row = PUBLICATION.first(tx)
    if row is None:
        return None
    return Publication(runs.get(workspace, row["run_pk"]), row["fold"], row["languages"])


def language_of(tag: str) -> str:
    """`en` for `en-GB`."""
    return re.split("[-_]", tag.strip().lower())[0]


def add_key(workspace: Workspace, name: str, per_minute: int = PER_MINUTE) -> str:
    """A new key. Only its hash is kept, so it cannot be shown again."""
    refusal = f"Name the key, in one line of at most {MAX_NAME_LENGTH} characters."
    name = one_line(name, MAX_NAME_LENGTH, refusal)
    if not 1 <= per_minute <= MAX_PER_MINUTE:
        raise InputError(f"A quota is 1 to {MAX_PER_MINUTE:,} requests a minute, not {per_minute}.")
    key = _KEY_PREFIX + tokens.new_token()
    with workspace.db.write() as tx:
        if KEYS.first(tx, name=name):
            raise ConflictError(f'There is already a key named "{name}". Choose another name.')
        KEYS.add(tx, name=name, token_hash=tokens.hash_token(key), per_minute=per_minute)
    return key


def revoke_key(workspace: Workspace, name: str, made_at: float | None = None) -> None:
    """`made_at` tells the key that a page showed from a later one with its name."""
    with workspace.db.write() as tx:
        made = {row["name"]: row["created_at"] for row in KEYS.find(tx)}
        if name.strip() not in made:
            raise NotFoundError(f'There is no key named "{name}". See the list (cctk api status).')
        require_unchanged(f'The key "{name}"', made_at, made[name.strip()])
        KEYS.remove(tx, name=name.strip())


def keys(workspace: Workspace) -> list[Key]:
    with workspace.db.read() as tx:
        return [Key(row["name"], row["per_minute"], row["created_at"]) for row in KEYS.find(tx)]


def grant(workspace: Workspace, key: str) -> Grant | None:
    """Read for each request, so that revoking a key or publishing a run takes effect at once."""
    with workspace.db.read() as tx:
        row = scoring_rows.grant(tx, tokens.hash_token(key))
    if row is None:
        return None
    folder = row["run_pk"] and _folder(workspace, row["run_pk"], row["run_key"], row["fold"])
    return Grant(row["token_hash"], row["per_minute"], folder, row["languages"] or [])


def _require_published(tx: Transaction, seen: Version | None) -> None:
    row = PUBLICATION.first(tx)
    stored = (row["run_pk"], row["fold"], *row["languages"]) if row else ()
    require_unchanged("What the API serves", seen, stored)


@lru_cache(maxsize=4)
def _folder(workspace: Workspace, run_pk: int, _run_key: str, fold: int) -> Path:
    return saved_models.of(runs.get(workspace, run_pk), fold).folder
