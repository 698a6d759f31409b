"""A study's comments and counted ratings, with all that is derived from them.

Every statistic, export and run starts here, so they all see the same ratings and labels.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cctk.formats.sheet import plain_name
from cctk.schemes.scheme import ARMS, CONTEXT, MEANINGS, NO_CONTEXT, Arm, Scheme
from cctk.services.study import setup
from cctk.services.study.ancestors import thread_places
from cctk.services.study.studies import Study
from cctk.stats import flags
from cctk.stats.labels import CodeCounts, count_codes, distributions, labels, levels, scores, ties
from cctk.stats.rated import RatedArm
from cctk.store import dataset_rows, tag_rows
from cctk.store.database import Transaction
from cctk.store.dataset_rows import UNKNOWN

__all__ = ["UNKNOWN", "Dataset", "load", "marks_of", "version"]

_ARTICLE_COLUMNS = {"article", "articleid", "topic"}


@dataclass(frozen=True)
class Dataset:
    """Every per-comment table and array here has the rows of `comments`, in that order."""

    study: Study
    comments: pd.DataFrame
    """The comments to rate: `parent_pk` (or `UNKNOWN`), indexed by `comment_pk`."""
    all_ratings: pd.DataFrame
    """`comment_pk, arm, annotator_pk, code` in order of arrival, parents' ratings included."""
    given: pd.DataFrame
    """The labels and levels that were imported or adjudicated, by comment, arm and `source`."""
    annotators: pd.DataFrame
    """`name, arm, source, excluded, blocks`, indexed by `annotator_pk`. `arm` is their first.

    `blocks` is `finished` or `unfinished` for those who began a counterbalanced study, else empty.
    """
    all_marks: pd.DataFrame
    """A 0/1 column for each feature, for the rows of `all_ratings` that were asked for them."""
    held: Mapping[str, pd.DataFrame] | None = None
    """For a study that is in no database: what each function of `dataset_rows` would give."""

    @property
    def is_stored(self) -> bool:
        return self.held is None

    def read(self, rows: Callable[[Transaction, int], pd.DataFrame]) -> pd.DataFrame:
        """More of the study. Where it is not stored and has no such rows, the table is empty."""
        if self.held is not None:
            return self.held.get(rows.__name__, pd.DataFrame())
        with self.study.db.read() as tx:
            return rows(tx, self.study.pk)

    def only(self, keep: NDArray[np.bool_]) -> "Dataset":
        """The same study, narrowed to some of its comments."""
        return replace(self, comments=self.comments[keep])

    def without(self, annotator_pks: Collection[int]) -> "Dataset":
        """The same study, less these annotators' ratings."""
        return self.less(self.all_ratings["annotator_pk"].isin(list(annotator_pks)).to_numpy())

    def less(self, dropped: NDArray[np.bool_]) -> "Dataset":
        """The same study, less these rows of `all_ratings`.

        An imported or adjudicated label rests on all of its comment's ratings in that arm. It goes
        when one of them does, and the ratings that are left decide.
        """
        lost = self.all_ratings[dropped]
        places = pd.MultiIndex.from_arrays([lost["comment_pk"], np.take(ARMS, lost["arm"])])
        outdated = pd.MultiIndex.from_frame(self.given[["comment_pk", "arm"]]).isin(places)
        return replace(self, all_ratings=self.all_ratings[~dropped], given=self.given[~outdated])

    def unadjudicated(self) -> "Dataset":
        """The same study, without its adjudicated labels."""
        settled = self.given["source"] == "adjudication"
        return replace(self, given=self.given[~settled]) if settled.any() else self

    @property
    def arms(self) -> tuple[Arm, ...]:
        """Those that the study collects ratings in, or has labels in."""
        chosen = setup.of(self.study).arms
        return tuple(arm for arm in ARMS if arm in chosen or arm in self.labelled_arms)

    @property
    def labelled_arms(self) -> tuple[Arm, ...]:
        return tuple(arm for arm in ARMS if self.labels[f"label_{arm}"].notna().any())

    @property
    def described_arms(self) -> tuple[Arm, ...]:
        """Those that a description of the study names: an arm that stayed empty is left out."""
        return self.labelled_arms or self.arms

    @cached_property
    def people_in_both_arms(self) -> int:
        """How many known annotators have ratings in both."""
        plain, context = (set(self.ratings(arm)["annotator_pk"].unique()) for arm in ARMS)
        return len((plain & context) - {UNKNOWN})

    def ratings(self, arm: Arm) -> pd.DataFrame:
        """An arm's ratings: the comment's `row`, `annotator_pk` (or `UNKNOWN`) and raw `code`."""
        return self._ratings_of(self.comments.index, arm)

    @cached_property
    def counts(self) -> dict[Arm, CodeCounts]:
        return {arm: self._counts_of(self.comments.index, arm) for arm in ARMS}

    @cached_property
    def labels(self) -> pd.DataFrame:
        """What is derived for each comment. A number that it does not have is NaN.

        For each arm, with the arm's name as a suffix: `ratings` (their number), `score`, `label`,
        `level`, `source` (of the label: ratings, import, adjudication, or empty), `tie`, and the
        shares `non_toxic`, `unsure` and `toxic`. Then `shift`, and `switch`: up, down or empty.
        """
        derived = [
            self._derive(self.comments.index, self.counts[arm], arm).add_suffix(f"_{arm}")
            for arm in ARMS
        ]
        table = pd.concat(derived, axis=1)
        table["shift"] = table[f"score_{CONTEXT}"] - table[f"score_{NO_CONTEXT}"]
        change = table[f"label_{CONTEXT}"] - table[f"label_{NO_CONTEXT}"]
        table["switch"] = np.select([change > 0, change < 0], ["up", "down"], "")
        return table

    @cached_property
    def parents(self) -> pd.DataFrame:
        """Each comment's `score_parent`, `label_parent` and `n_parent`, all without context."""
        parents = self.of_parents().comments.index
        derived = self._derive(parents, self._counts_of(parents, NO_CONTEXT), NO_CONTEXT)
        derived = derived[["score", "label", "ratings"]].rename(columns={"ratings": "n"})
        derived = derived.add_suffix("_parent").reindex(self.comments["parent_pk"])
        return derived.set_axis(self.comments.index)

    @cached_property
    def has_labelled_parents(self) -> bool:
        """Quicker than asking `parents`."""
        rated = self.all_ratings["comment_pk"].to_numpy()[self.all_ratings["arm"].to_numpy() == 0]
        given = self.given["comment_pk"].to_numpy()[self.given["arm"] == NO_CONTEXT]
        return bool(np.isin(self.comments["parent_pk"], np.append(rated, given)).any())

    def of_parents(self) -> "Dataset":
        """The same study, with the parents of these comments in their place."""
        return replace(self, comments=pd.DataFrame(index=self.comments["parent_pk"].unique()))

    @cached_property
    def texts(self) -> pd.DataFrame:
        """`comment_id, text, parent, title`. A missing parent or title is empty."""
        return self.read(dataset_rows.texts).reindex(self.comments.index)

    @cached_property
    def extras(self) -> pd.DataFrame:
        """The other columns that were imported with the comments, as strings."""
        return self.read(dataset_rows.extras).reindex(self.comments.index).fillna("")

    @cached_property
    def imported_scores(self) -> pd.DataFrame:
        """One column `score:NAME` for each imported score."""
        imported = self.read(dataset_rows.scores).reindex(self.comments.index)
        return imported.rename_axis(columns=None).add_prefix("score:")

    @cached_property
    def attributes(self) -> pd.DataFrame:
        """What is known of annotators, by `annotator_pk`: a string or NaN. It is personal data."""
        return self.read(dataset_rows.attributes)

    @property
    def imports_parent_labels(self) -> bool:
        """Whether an imported column stands for the parents' labels, as no parent has one."""
        return "label_parent" in self.extras and not self.has_labelled_parents

    @property
    def tags(self) -> pd.DataFrame:
        """`comment_pk` and `tag`, as they are now: tagging makes no new version of a dataset."""
        return self.read(tag_rows.of_study).reindex(columns=["comment_pk", "tag"])

    @cached_property
    def timings(self) -> pd.DataFrame:
        """`annotator, arm, seconds` of the timed ratings of those who have any here, in order."""
        timed = self.read(dataset_rows.timings).reindex(columns=["annotator", "arm", "seconds"])
        return timed[timed["annotator"].isin(self.all_ratings["annotator_pk"].unique())]

    @cached_property
    def flags(self) -> pd.DataFrame:
        """`annotator, flag, seen`, from all of the ratings, those of parents too."""
        rows, comments = pd.factorize(self.all_ratings["comment_pk"])
        ratings, scheme, arms = self.all_ratings.assign(row=rows), self.study.scheme, {}
        for number, arm in enumerate(ARMS):
            own = ratings[ratings["arm"] == number]
            arms[arm] = RatedArm.of(
                own["row"], own["code"], len(comments), scheme, own["annotator_pk"]
            )
        found = flags.find(arms, scheme, self.timings, self.read(dataset_rows.gold_marks))
        return found[found["annotator"].isin(self.annotators.query("~excluded").index)]

    @cached_property
    def threads(self) -> pd.DataFrame:
        """Where each comment sits: `ancestors` (their texts, oldest first), `thread`, `article`.

        A thread's id is that of its first comment. An article is a title, or else the imported
        column that names one, or else the thread.
        """
        places = thread_places(self.read(dataset_rows.links)).reindex(self.comments.index)
        article = self.texts["title"]
        for column in self.extras:
            if plain_name(column) in _ARTICLE_COLUMNS:
                article = article.where(article != "", self.extras[column])
        return places.assign(article=article.where(article != "", places["thread"]))

    def marks(self, arm: Arm) -> pd.DataFrame:
        """`ratings(arm)` less those that were not asked for features, and a 0/1 column each.

        The comment's `row` and the `annotator_pk` are the index, so no feature's name can clash.
        """
        ratings = self.ratings(arm)
        asked = ratings[ratings.index.isin(self.all_marks.index)]
        marks = self.all_marks.loc[asked.index]
        return marks.set_axis(pd.MultiIndex.from_frame(asked[["row", "annotator_pk"]]))

    def features(self, arm: Arm) -> pd.DataFrame:
        """A column for each feature: 1, 0, or NaN where nobody has said.

        Adjudicated, or else what more than half of the ratings mark. Imported features stand, as
        an imported label does, until the comment is complete and its ratings have features.
        """
        shares = self.marks(arm).groupby(level="row").mean()
        found = (shares > 0.5).astype("float64").reindex(range(len(self.comments)))
        found = found.set_axis(self.comments.index)
        is_complete = self.counts[arm].sum(axis=1) >= self.study.target
        undecided = found.index[~(is_complete & found.notna().any(axis=1))]
        for source, stands_for in (("import", undecided), ("adjudication", found.index)):
            given = self.given[(self.given["arm"] == arm) & (self.given["source"] == source)]
            said = given.set_index("comment_pk")["features"].dropna()
            said = said[said.index.isin(stands_for)]
            found.loc[said.index] = marks_of(said, self.study.scheme).astype("float64")
        return found

    def _ratings_of(self, comment_pks: pd.Index, arm: Arm) -> pd.DataFrame:
        in_arm = self.all_ratings[self.all_ratings["arm"] == ARMS.index(arm)]
        rows = comment_pks.get_indexer(in_arm["comment_pk"])
        return in_arm.assign(row=rows).loc[rows >= 0, ["row", "annotator_pk", "code"]]

    def _counts_of(self, comment_pks: pd.Index, arm: Arm) -> CodeCounts:
        ratings = self._ratings_of(comment_pks, arm)
        rows, codes = ratings["row"].to_numpy(), ratings["code"].to_numpy()
        return count_codes(rows, codes, len(comment_pks), self.study.scheme)

    def _derive(self, comment_pks: pd.Index, counts: CodeCounts, arm: Arm) -> pd.DataFrame:
        scheme, total = self.study.scheme, counts.sum(axis=1)
        label, level = labels(counts, scheme), levels(counts, scheme)
        source = np.where(total > 0, "ratings", "").astype(object)
        # An imported label stands until the comment is complete; an adjudicated one always does.
        for name, stands in (("import", total < self.study.target), ("adjudication", True)):
            given = self.given[(self.given["arm"] == arm) & (self.given["source"] == name)]
            given = given.set_index("comment_pk")[["label", "level"]].reindex(comment_pks)
            use = given["label"].notna().to_numpy() & stands
            label = np.where(use, given["label"], label)
            level = np.where(use & given["level"].notna().to_numpy(), given["level"], level)
            source[use] = name
        columns = {
            "ratings": total,
            "score": scores(counts, scheme),
            "label": label,
            "level": level,
            "source": source,
            "tie": ties(counts, scheme) & (label == 0) & (source != "adjudication"),
            **dict(zip(MEANINGS, distributions(counts, scheme).T, strict=True)),
        }
        return pd.DataFrame(columns, index=comment_pks)


def load(study: Study) -> Dataset:
    """Read the study's numbers at one moment. Its texts are read when first used."""
    with study.db.read() as tx:
        has_features = bool(study.scheme.features)
        marked = (
            dataset_rows.rating_features(tx, study.pk) if has_features else pd.Series(dtype=object)
        )
        return Dataset(
            study,
            dataset_rows.comment_keys(tx, study.pk).set_index("comment_pk"),
            dataset_rows.rating_keys(tx, study.pk),
            dataset_rows.labels_given(tx, study.pk),
            dataset_rows.annotator_rows(tx, study.pk),
            marks_of(marked.dropna(), study.scheme),
        )


def version(study: Study) -> tuple[object, ...]:
    """A key for caching what is computed from `load(study)`: it changes when that may have."""
    chosen = setup.of(study)
    with study.db.read() as tx:
        return (
            study.db.name,
            study.pk,
            chosen.arms,
            chosen.design,
            *dataset_rows.version(tx, study.pk),
        )


def marks_of(marked: pd.Series, scheme: Scheme) -> pd.DataFrame:
    """From lists of features' names to a column for each feature."""
    names = scheme.feature_names
    cells = np.array([[name in said for name in names] for said in marked], dtype=np.int8)
    return pd.DataFrame(cells.reshape(len(marked), len(names)), marked.index, list(names))
