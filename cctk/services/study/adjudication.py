"""Settling disagreements. The ratings stay as they are, and the final word is kept beside them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cctk.errors import InputError, NotFoundError
from cctk.formats.sheet import plain_name
from cctk.schemes.scheme import ARMS, CONTEXT, Arm, Scheme
from cctk.services.study import studies
from cctk.services.study.comment_lists import readable
from cctk.services.study.dataset import Dataset
from cctk.services.study.studies import Study
from cctk.services.workspace.versions import fingerprint, require_unchanged
from cctk.store.adjudication_rows import FINAL_WORDS, ratings_of
from cctk.store.database import Row, Transaction
from cctk.wording import IN_ARM, count

LABEL_NAMES = ("non-toxic", "toxic")


@dataclass(frozen=True)
class Rating:
    annotator: str
    """Empty where unknown."""
    code: int
    features: list[str] | None
    note: str


@dataclass(frozen=True)
class Case:
    """A comment as its arm could read it, with its ratings and what stands for it now."""

    comment_id: str
    article: str
    thread: str
    title: str
    ancestors: tuple[str, ...]
    text: str
    ratings: list[Rating]
    level: int
    features: list[str]
    adjudicated: bool
    label: int
    version: str
    """Of its ratings and its final word."""


def rated_arms(data: Dataset) -> list[Arm]:
    """The arms that there is something to settle in, the one with context first."""
    return [arm for arm in reversed(ARMS) if data.counts[arm].any()]


def docket(data: Dataset, arm: Arm) -> pd.DataFrame:
    """The rated comments: `thread`, `article`, and whether they are disputed or `adjudicated`.

    `on_level` is where the codes differ, and `disputed` where those or the features do.
    """
    on_level = np.count_nonzero(data.counts[arm], axis=1) > 1
    shares = data.marks(arm).groupby(level="row").mean()
    on_features = shares.index[((shares > 0) & (shares < 1)).any(axis=1)]
    table = data.threads[["thread", "article"]].assign(
        on_level=on_level,
        disputed=on_level | np.isin(np.arange(len(on_level)), on_features),
        adjudicated=data.labels[f"source_{arm}"] == "adjudication",
    )
    return table[data.counts[arm].any(axis=1) | table["adjudicated"]]


def summary(listed: pd.DataFrame, arm: Arm) -> str:
    if listed.empty:
        return f"{IN_ARM[arm].capitalize()}, no comment is rated yet."
    disputed = listed[listed["disputed"]]
    start = f"{IN_ARM[arm].capitalize()}, annotators differ on"
    if disputed.empty:
        return f"{start} none of the {count(len(listed), 'rated comment')}."
    left = int((~disputed["adjudicated"]).sum())
    return (
        f"{start} {len(disputed):,} of {count(len(listed), 'rated comment')}. "
        f"Settled: {len(disputed) - left:,}. Open: {left:,}."
    )


def cases(data: Dataset, arm: Arm, comment_pks: pd.Index) -> list[Case]:
    with data.study.db.read() as tx:
        said = _ratings(tx, data.study, arm, comment_pks.tolist())
    given = data.given[(data.given["source"] == "adjudication") & (data.given["arm"] == arm)]
    recorded = given.set_index("comment_pk")[["level", "features"]].to_dict("index")
    has = data.features(arm).loc[comment_pks] == 1
    own = [f"{column}_{arm}" for column in ("level", "label", "source")]
    found = readable(data.texts.loc[comment_pks]).join(data.threads).join(data.labels[own])

    return [
        Case(
            comment_id=comment["comment_id"],
            article=comment["article"],
            thread=comment["thread"],
            title=comment["title"] if arm == CONTEXT else "",
            ancestors=comment["ancestors"] if arm == CONTEXT else (),
            text=comment["text"],
            ratings=said[pk],
            level=int(comment[f"level_{arm}"]),
            features=list(has.columns[marked]),
            adjudicated=comment[f"source_{arm}"] == "adjudication",
            label=int(comment[f"label_{arm}"]),
            version=_version(said[pk], recorded.get(pk)),
        )
        for (pk, comment), marked in zip(
            found.to_dict("index").items(), has.to_numpy(bool), strict=True
        )
    ]


def settle(
    study: Study,
    comment_id: str,
    arm: Arm,
    level: int,
    features: Iterable[str] | None = None,
    *,
    seen: str | None = None,
) -> str:
    """Record the final level, and say what stands. Without `features`, they stay as they are."""
    scheme = study.scheme
    if level not in scheme.raw_codes:
        codes = ", ".join(f"{code.code} ({code.name})" for code in scheme.codes)
        raise InputError(f"{level} is not a code of this study. Use one of {codes}.")
    marked = None if features is None else _named(scheme, features)
    with study.db.locked(study.pk) as tx:
        key = _unchanged(tx, study, comment_id, arm, seen)
        if marked is None and (before := FINAL_WORDS.first(tx, **key)):
            marked = before["features"]
        FINAL_WORDS.remove(tx, **key)
        FINAL_WORDS.add(tx, **key, label=scheme.label_of(level), level=level, features=marked)
    name, label = scheme.code(level).name, LABEL_NAMES[scheme.label_of(level)]
    return f"The level of {comment_id} is {level}, {name}, so its label is {label}."


def reopen(study: Study, comment_id: str, arm: Arm, *, seen: str | None = None) -> None:
    """Take the final word back, so that the ratings decide again."""
    with study.db.locked(study.pk) as tx:
        if not FINAL_WORDS.remove(tx, **_unchanged(tx, study, comment_id, arm, seen)):
            raise NotFoundError(f'The comment "{comment_id}" is not adjudicated {IN_ARM[arm]}.')


def _unchanged(tx: Transaction, study: Study, comment_id: str, arm: Arm, seen: str | None) -> Row:
    """The key of the comment's final word, if its case still has the version that was `seen`."""
    pk = studies.comment(tx, study, comment_id)["comment_pk"]
    key = {"comment_pk": pk, "arm": arm}
    version = _version(_ratings(tx, study, arm, [pk])[pk], FINAL_WORDS.first(tx, **key))
    require_unchanged(f'The ratings or the final word of "{comment_id}"', seen, version)
    return key


def _ratings(
    tx: Transaction, study: Study, arm: Arm, comment_pks: list[int]
) -> dict[int, list[Rating]]:
    said = defaultdict(list)
    for comment_pk, annotator, code, features, note in ratings_of(tx, study.pk, arm, comment_pks):
        said[comment_pk].append(Rating(annotator or "", code, features, note or ""))
    return said


def _version(ratings: list[Rating], recorded: Row | None) -> str:
    final = recorded and (int(recorded["level"]), recorded["features"])
    return fingerprint([(rating.code, rating.features) for rating in ratings], final)


def _named(scheme: Scheme, features: Iterable[str]) -> list[str]:
    known = {plain_name(name) or name: name for name in scheme.feature_names}
    chosen = set()
    for feature in features:
        if (name := known.get(plain_name(feature) or feature)) is None:
            advice = f"Use {', '.join(known.values())}." if known else "It has none."
            raise InputError(f'"{feature}" is not a feature of this study. {advice}')
        chosen.add(name)
    return [name for name in scheme.feature_names if name in chosen]
