"""A model annotator beside the people, on the comments that both have rated."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cctk.errors import InputError
from cctk.schemes.scheme import ARMS, CONTEXT, NO_CONTEXT, Arm
from cctk.services.llm import annotators
from cctk.services.llm.annotators import Annotator
from cctk.services.study.selection import Selected
from cctk.stats import paired, real_share, shift
from cctk.stats.alternative_annotator import AlternativeTest, alternative_test
from cctk.stats.between import cross_replication
from cctk.stats.coefficients import agreement
from cctk.stats.estimate import Estimate
from cctk.stats.labels import Floats
from cctk.stats.rated import RatedArm

_NO_OVERLAP = "no comment was rated by both the model and people"


@dataclass(frozen=True)
class Agreement:
    pairwise: Estimate
    beyond_chance: Estimate
    """xRR with the people, or among people Krippendorff's α. Both use interval distances."""


@dataclass(frozen=True)
class Comparison:
    """Every array has the rows of the study's comments, and NaN where there is no value."""

    annotator: Annotator
    people: Selected

    @cached_property
    def answers(self) -> pd.DataFrame:
        found = annotators.answers_now(self.annotator)
        return found[found["comment_pk"].isin(self.people.data.comments.index)]

    @property
    def arms(self) -> list[Arm]:
        """Those that it has answered in."""
        return [arm for arm in ARMS if (self.answers["arm"] == arm).any()]

    def outcomes(self, arm: Arm) -> dict[str, int]:
        found = self.answers.loc[self.answers["arm"] == arm, "outcome"]
        kinds = ("rated", "refused", "unreadable", "too_long", "outdated")
        unasked = len(self.people.data.comments) - len(found)
        return {kind: int((found == kind).sum()) for kind in kinds} | {"not_asked": unasked}

    def of(self, column: str, arm: Arm) -> Floats:
        """Its `code` or `score` for each comment."""
        own = self.answers[self.answers["arm"] == arm].set_index("comment_pk")[column]
        return own.reindex(self.people.data.comments.index).to_numpy(float, na_value=np.nan)

    @cached_property
    def shifts(self) -> Floats:
        return self.of("score", CONTEXT) - self.of("score", NO_CONTEXT)

    @cached_property
    def people_shifts(self) -> Floats:
        return shift.shifts(self._where_it_shifts, self.annotator.study.scheme)

    @cached_property
    def mean_shift(self) -> Estimate:
        return paired.mean_of(self.shifts, if_empty="it has rated no comment in both arms")

    @cached_property
    def shared_shift(self) -> Estimate:
        """Its shift on the comments that people rated in both arms too."""
        return paired.mean_of(self.shifts[~np.isnan(self.people_shifts)], if_empty=_NO_OVERLAP)

    @cached_property
    def people_shift(self) -> shift.Shift:
        return shift.mean_shift(self._where_it_shifts, self.annotator.study.scheme)

    @cached_property
    def correlation(self) -> Estimate:
        constant = "the model's shifts, or the people's, are all the same"
        return paired.correlation(self.shifts, self.people_shifts, constant)

    @cached_property
    def ceiling(self) -> Estimate:
        scheme = self.annotator.study.scheme
        return real_share.ceiling(real_share.real_share(self._where_it_shifts, scheme))

    @property
    def judged_on(self) -> Arm:
        """The arm of the labels that its ROC curves are drawn against, as a run's are."""
        return CONTEXT if CONTEXT in self.people.data.labelled_arms else NO_CONTEXT

    def ranked(self, arm: Arm) -> tuple[Floats, Floats]:
        """People's labels and its scores in this arm, for the comments that have both."""
        labels, scores = self.people.arms[self.judged_on].labels, self.of("score", arm)
        both = ~np.isnan(labels + scores)
        return labels[both], scores[both]

    def roc_auc(self, arm: Arm) -> Estimate:
        return paired.roc_auc(*self.ranked(arm))

    def commonest(self, arm: Arm) -> int | None:
        """The code that people gave most often, to the comments that it rated."""
        counts = self._beside_it(arm).counts.sum(axis=0)
        return self.annotator.study.scheme.raw_codes[counts.argmax()] if counts.any() else None

    def tests(self, arm: Arm, epsilon: float) -> tuple[AlternativeTest, AlternativeTest]:
        """The alternative annotator test of the model, and of always the commonest code."""
        if not 0 <= epsilon <= 1:
            raise InputError(
                f"ε must be from 0 to 1, not {epsilon}. The usual values are 0.1 to 0.2."
            )
        people, scheme = self.people.arms[arm], self.annotator.study.scheme
        own, constant = self.of("code", arm), self._constant(arm)
        return (
            alternative_test(people, own, scheme, epsilon),
            alternative_test(people, constant, scheme, epsilon),
        )

    @cached_property
    def agreements(self) -> dict[Arm, dict[str, Agreement]]:
        """With the people, of the `model`, of the `baseline`, and among the `people`."""
        found = {}
        for arm in ARMS:
            among = agreement(self._beside_it(arm).counts, self.people.categories).coefficients
            found[arm] = {
                "model": self._agreement(arm, self.of("code", arm)),
                "baseline": self._agreement(arm, self._constant(arm)),
                "people": Agreement(among["pairwise"], among["alpha_interval"]),
            }
        return found

    def table(self) -> pd.DataFrame:
        """Every answer, for a file. `llm import` reads its codes and outcomes."""
        answers = self.answers.sort_values(["comment_pk", "arm"], ascending=[True, False])
        table = answers.join(self.people.data.texts["comment_id"], on="comment_pk")
        table["source"] = "model-labelled"
        table["date"] = pd.to_datetime(table["created_at"], unit="s").dt.strftime("%Y-%m-%d")
        kept = ["comment_id", "arm", "code", "source", "outcome", "score", "reply", "version"]
        codes, given = self.annotator.study.scheme.raw_codes, table["probabilities"]
        shares = {
            f"probability_{code}": [each[at] if each else np.nan for each in given]
            for at, code in enumerate(codes)
        }
        return table[[*kept, "date"]].assign(**shares)

    @cached_property
    def _where_it_shifts(self) -> dict[Arm, RatedArm]:
        return {arm: rated.only(~np.isnan(self.shifts)) for arm, rated in self.people.arms.items()}

    def _beside_it(self, arm: Arm) -> RatedArm:
        return self.people.arms[arm].only(~np.isnan(self.of("code", arm)))

    def _constant(self, arm: Arm) -> Floats:
        code = self.commonest(arm)
        return self.of("code", arm) * 0 + (np.nan if code is None else code)

    def _agreement(self, arm: Arm, codes: Floats) -> Agreement:
        categories, raw = self.people.categories, self.annotator.study.scheme.raw_codes
        own = categories.fold((codes[:, None] == np.array(raw)).astype(np.int64))
        theirs = categories.fold(self.people.arms[arm].counts)
        if not (both := own.any(axis=1) & theirs.any(axis=1)).any():
            return Agreement(Estimate.undefined(_NO_OVERLAP), Estimate.undefined(_NO_OVERLAP))
        equal = (own * theirs)[both].sum(axis=1) / theirs[both].sum(axis=1)
        xrr = cross_replication(own, theirs, categories.values)["xrr_interval"]
        return Agreement(paired.mean_of(equal, bounds=(0, 1)), xrr)
