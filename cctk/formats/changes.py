"""What a batch adds to a study: repeats are skipped, and contradictions are faults."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cctk.formats import threads
from cctk.formats.batch import PARENT_PREFIX, Batch, loose
from cctk.formats.faults import Faults, quoted
from cctk.formats.table import Table

STORED = -1
"""The `file` of a row that is in the study already."""

_DETAILS = ["level", "features"]


@dataclass(frozen=True)
class Changes:
    added: Batch
    annotators: pd.DataFrame
    """The new ones: `annotator`, and the `arm` of their first rating."""
    completed: pd.DataFrame
    """Stored comments, as they are once they gain a text, a parent, a title or other columns.

    `parts` and `extra_columns` are JSON lists of the names of what each gains.
    """
    repeats: dict[str, int]
    """Numbers of comments, ratings and labels that the study or an earlier row has."""
    warnings: list[str]


@dataclass(frozen=True)
class Comparison:
    tables: Sequence[Table]
    faults: Faults
    same_people: bool
    """Allows a person in both arms."""
    texts_withheld: bool
    """Allows a comment with no text."""

    def changes(self, new: Batch, stored: Batch, stored_annotators: pd.DataFrame) -> Changes:
        """`stored_annotators` has `annotator`, `arm`, `source` and `prolific_pid`."""
        warnings: list[str] = []
        comments = self._merged(new.comments, ("text", "parent", "parent_id", "title"))
        # A deleted comment is normally kept only as context, but not if the files rate it.
        if not comments["is_target"].all():
            rated = pd.concat([new.ratings["comment_id"], new.labels["comment_id"]]).unique()
            comments["is_target"] |= comments["comment_id"].isin(rated)
        comments = threads.link(comments, stored.comments, warnings)
        is_stored = _positions(comments["comment_id"], stored.comments["comment_id"]) >= 0
        self._check_texts(comments[~is_stored & (comments["text"] == "")], warnings)
        completed = self._completed(comments[is_stored], stored.comments)
        # A file saved again may spell a stored comment's parent otherwise. The comment keeps its
        # stored parent, so the new spelling is spare, and is not added.
        named = pd.concat([comments.loc[~is_stored, "parent_id"], completed["parent_id"]])
        is_spare = ~is_stored & comments["comment_id"].str.startswith(PARENT_PREFIX)
        is_spare &= ~comments["is_target"] & (_positions(comments["comment_id"], named) < 0)
        ratings = new.ratings
        if is_spare.any():
            ratings = ratings[~ratings["comment_id"].isin(comments.loc[is_spare, "comment_id"])]
        annotators = self._annotators(new.ratings, stored.ratings, stored_annotators)
        warnings += _alike(annotators["annotator"], stored_annotators["annotator"])
        known = pd.concat([annotators["annotator"], stored_annotators["annotator"]])
        attributes = self._of_known_people(new.attributes, known, stored_annotators, warnings)
        added = Batch(
            comments[~is_stored & ~is_spare],
            self._fresh(ratings, stored.ratings, "code"),
            self._fresh(new.labels, stored.labels, "label"),
            self._fresh(new.scores, stored.scores, "score"),
            self._fresh(attributes, stored.attributes, "value"),
        )
        repeats = {
            "comments": int(comments["is_target"][is_stored].sum()),
            "ratings": len(new.ratings) - len(added.ratings),
            "labels": len(new.labels) - len(added.labels),
        }
        return Changes(added, annotators, completed, repeats, warnings)

    def _check_texts(self, textless: pd.DataFrame, warnings: list[str]) -> None:
        if not self.texts_withheld:
            self.faults.each(
                textless,
                lambda row: (
                    f"{self._place(row, 'text')}: the comment {quoted(row.comment_id)} has no "
                    "text, here or in the study. Fill it in, or name its column "
                    "(--map text=COLUMN). If the texts are withheld, leave that column out "
                    "(--map ignore=COLUMN)."
                ),
            )
        elif len(textless):
            warnings.append(
                f"Comments with an id and no text: {len(textless):,}, such as "
                f"{quoted(textless['comment_id'].iloc[0])}. They count in statistics, but cannot "
                "be rated or trained on until a file of ids and texts is imported."
            )

    def _merged(self, comments: pd.DataFrame, agreeing: Sequence[str]) -> pd.DataFrame:
        """One row a comment, with the first thing that any of its rows says in each column."""
        repeated = comments[comments["comment_id"].duplicated(keep=False)]
        merged = comments.drop_duplicates("comment_id").set_index("comment_id")
        if repeated.empty:
            return merged.reset_index()
        for column in ("text", "parent", "parent_id", "title"):
            said = repeated[repeated[column] != ""]
            first = said.drop_duplicates("comment_id").set_index("comment_id")
            merged[column] = first[column].reindex(merged.index).fillna(merged[column])
            if column in agreeing:
                self._check_same(said, first.reindex(said["comment_id"]), column)
        extras: dict[str, dict[str, str]] = {}
        filled = repeated.loc[repeated["extra"] != "", ["comment_id", "extra"]]
        for comment_id, extra in filled.drop_duplicates().itertuples(index=False):
            known = extras.setdefault(comment_id, {})
            known |= json.loads(extra) | known
        joined = pd.Series({key: json.dumps(extra) for key, extra in extras.items()}, dtype="str")
        merged["extra"] = joined.reindex(merged.index).fillna(merged["extra"])
        targets = repeated.groupby("comment_id")["is_target"].any()
        merged["is_target"] |= targets.reindex(merged.index, fill_value=False)
        return merged.reset_index()

    def _check_same(self, said: pd.DataFrame, first: pd.DataFrame, column: str) -> None:
        is_other = said[column].array != first[column].array
        pairs = _paired(said[is_other], first[is_other])
        if pairs.empty:
            return
        differs = pairs[column].map(loose) != pairs[f"{column}_first"].map(loose)
        self.faults.each(
            pairs[differs],
            lambda row: (
                f"{self._place(row, column)}: the id {quoted(row.comment_id)} has the "
                f"{column.removesuffix('_id')} {quoted(getattr(row, column))} here, and "
                f"{quoted(getattr(row, f'{column}_first'))} {_first_place(row, self.tables)}. "
                "Correct one, or give them different ids."
            ),
        )

    def _completed(self, again: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
        if again.empty:
            return again.assign(parts="", extra_columns="")
        before = stored.iloc[_positions(again["comment_id"], stored["comment_id"])]
        after = self._merged(pd.concat([before, again]), ("text", "parent", "title"))
        parts = np.array(["text", "parent_id", "title", "is_target"])
        gains = np.column_stack([after[part].array != before[part].array for part in parts])
        changed = gains.any(axis=1) | np.asarray(after["extra"].array != before["extra"].array)
        extras = zip(before["extra"][changed], after["extra"][changed], strict=True)
        return after[changed].assign(
            parts=[json.dumps(parts[gained].tolist()) for gained in gains[changed]],
            extra_columns=[json.dumps(sorted(_keys(new) - _keys(old))) for old, new in extras],
        )

    def _fresh(self, new: pd.DataFrame, stored: pd.DataFrame, value: str) -> pd.DataFrame:
        """The rows that are no repeats. A repeat with another `value` is a fault."""
        if new.empty:
            return new
        both = pd.concat([stored, new], ignore_index=True)
        key = [column for column in both if column not in (value, *_DETAILS, "file", "row")]
        groups = both.groupby(key, sort=False).ngroup().to_numpy()
        first = np.unique(groups, return_index=True)[1][groups]
        values = both[value].to_numpy()
        clashes = {value: values != values[first]}
        # A repeat may leave out the level or the features, but not give others.
        for detail in both.columns.intersection(_DETAILS):
            said, is_given = pd.factorize(both[detail])[0], (both[detail] != "").to_numpy()
            clashes[detail] = ~clashes[value] & is_given & (said != said[first])
        for column, clash in clashes.items():
            pairs = _paired(both[clash], both.iloc[first[clash]])
            self.faults.each(pairs, partial(self._contradiction, value, column))
        return new[(first == np.arange(len(both)))[len(stored) :]]

    def _contradiction(self, value: str, column: str, row: Any) -> str:
        here, earlier = getattr(row, column), getattr(row, f"{column}_first")
        says = f"is {here} here, and {earlier}"
        if column != value:
            says = f"comes with the {column} {here} here, and with {earlier or 'none'}"
        where = _first_place(row, self.tables)
        return f"{self._place(row, column)}: {_subject(row, value)} {says} {where}. Keep one."

    def _annotators(
        self, ratings: pd.DataFrame, stored_ratings: pd.DataFrame, stored: pd.DataFrame
    ) -> pd.DataFrame:
        """The new people. A person in a second arm is a fault, unless `same_people` is set."""
        pair = ["annotator", "arm"]
        known = pd.concat([stored[pair], stored_ratings[pair].drop_duplicates()])
        named = ratings[[*pair, "file", "row"]].drop_duplicates(pair)
        crossing = second_arms(known, named)
        rule = (
            "If these are two people, give them different names. If they are one, say that the "
            "same people rated in both arms (--same-people)."
        )
        if self.same_people:
            in_browser = [row.annotator for row in stored.itertuples() if row.source == "browser"]
            crossing = crossing[crossing["annotator"].isin(in_browser)]
            rule = "They rate in the browser, where a person keeps one arm. Use another name here."
        self.faults.each(crossing, lambda row: f"{second_arm_in_words(row, self.tables)} {rule}")
        first = named.loc[named["annotator"] != "", pair].drop_duplicates("annotator")
        return first[_positions(first["annotator"], known["annotator"]) < 0]

    def _of_known_people(
        self, attributes: pd.DataFrame, known: pd.Series, stored: pd.DataFrame, warnings: list[str]
    ) -> pd.DataFrame:
        """A Prolific id stands for its pseudonym. Of a stranger nothing is kept, not even an id."""
        pseudonyms = dict(zip(stored["prolific_pid"], stored["annotator"], strict=True))
        names = attributes["annotator"]
        attributes = attributes.assign(annotator=names.map(pseudonyms).astype("str").fillna(names))
        is_known = _positions(attributes["annotator"], known) >= 0
        if len(strangers := attributes[~is_known].drop_duplicates("annotator")):
            first = self._place(next(strangers.itertuples()), "annotator")
            warnings.append(
                "The attributes of people who neither rate here nor are in the study are left out: "
                f"{len(strangers):,}, such as the one in {first}."
            )
        return attributes[is_known]

    def _place(self, row: Any, kind: str) -> str:
        return self.tables[row.file].place(row.row, kind)


def second_arms(stored: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The `new` ratings that put a person in a second arm, each beside their first."""
    pair = ["annotator", "arm"]
    places = pd.concat([stored[pair].drop_duplicates().assign(file=STORED, row=0), new])
    places = places[places["annotator"] != ""].drop_duplicates(pair)
    second = places[places["annotator"].duplicated() & (places["file"] != STORED)]
    first = places.drop_duplicates("annotator").set_index("annotator")
    return _paired(second, first.reindex(second["annotator"]))


def second_arm_in_words(row: Any, tables: Sequence[Table]) -> str:
    return (
        f"{tables[row.file].place(row.row, 'annotator')}: the annotator {quoted(row.annotator)} is "
        f"in the {row.arm} arm here, and in the {row.arm_first} arm {_first_place(row, tables)}."
    )


def _first_place(row: Any, tables: Sequence[Table]) -> str:
    if row.file_first == STORED:
        return "in the study"
    sheet = tables[row.file_first].sheet
    where = sheet.spot if row.file_first == row.file else sheet.place
    return f"in {where(row.row_first)}"


def _alike(new: pd.Series, stored: pd.Series) -> list[str]:
    """A warning if a new annotator's name is another's but for its case."""
    seen = {name.casefold(): name for name in stored}
    for name in new:
        if (other := seen.setdefault(name.casefold(), name)) != name:
            return [
                f"{quoted(other)} and {quoted(name)} are two annotators. If they are one person, "
                "spell the name one way."
            ]
    return []


def _subject(row: Any, value: str) -> str:
    """What the row's column `value` is said of."""
    if value == "value":
        return f"the attribute {quoted(row.name)} of the annotator {quoted(row.annotator)}"
    comment = quoted(row.comment_id)
    if value == "label":
        return f"the {row.arm} label of the comment {comment}"
    if value == "score":
        return f"the score {quoted(row.name)} of the comment {comment}"
    if row.annotator:
        return f"the code that {quoted(row.annotator)} gave the comment {comment}"
    return f"with no annotator to tell them apart, rating {row.position + 1} of {comment}"


def _keys(extra: str) -> set[str]:
    return set(json.loads(extra or "{}"))


def _positions(wanted: pd.Series, among: pd.Series) -> np.ndarray:
    return pd.Index(among.unique()).get_indexer(wanted)


def _paired(rows: pd.DataFrame, firsts: pd.DataFrame) -> pd.DataFrame:
    """Each row beside the earlier row that it is compared with."""
    sides = [rows, firsts.add_suffix("_first")]
    return pd.concat([side.reset_index(drop=True) for side in sides], axis=1)
