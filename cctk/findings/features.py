"""Agreement on toxic-or-not, the level and each feature, and where features occur."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from cctk.charts import agreement_charts
from cctk.findings.document import Block, Blocks, Figure, Lead, Only, Table
from cctk.findings.finding import Finding, Part
from cctk.schemes.scheme import Arm, Scheme
from cctk.services.study.selection import Selected
from cctk.stats.coefficients import COEFFICIENT_NAMES, Agreement
from cctk.stats.question_reports import QuestionReport
from cctk.wording import IN_ARM, count, percent, stated

NO_FEATURES = "No comment has its features marked yet."

AGREEMENT_METHOD = (
    "Agreement on toxic-or-not, on the level and on each feature is computed from the original "
    "ratings, never from adjudicated ones; for a question with two answers, nominal, ordinal and "
    "interval α are the same."
)
SHARES_METHOD = (
    "A comment's final level and features are the adjudicated ones, or else its median code and "
    "the features that more than half of its annotators marked. Imported ones stand until it has "
    "its target of ratings. Shares of comments have Wilson's 95% intervals."
)
METHOD = f"{AGREEMENT_METHOD} {SHARES_METHOD}"

_COEFFICIENTS = ("pairwise", "alpha_nominal", "alpha_ordinal", "gwet_ac1")


@dataclass(frozen=True)
class _InArm:
    """One arm's report, in words, tables and figures."""

    arm: Arm
    scheme: Scheme
    report: QuestionReport

    def summary(self) -> list[str]:
        sentences = [self._on_agreement(), self._on_features()]
        return [sentence for sentence in sentences if sentence]

    def agreement(self) -> list[Block]:
        if not self.report.level.n:
            return []
        questions = [("Toxic or not", self.report.toxic_or_not), ("Level", self.report.level)]
        questions += self._feature_agreement()
        rows = [
            {"Question": name, "n": found.n}
            | {COEFFICIENT_NAMES[key]: found.coefficients[key].text() for key in _COEFFICIENTS}
            for name, found in questions
        ]
        note = "With 95% intervals."
        if self._feature_agreement():
            note += (
                " People agree on a rare feature mostly by leaving it unmarked, so its α can be "
                "low while agreement is high."
            )
        title = f"Agreement on each question ({IN_ARM[self.arm]})"
        return [
            Figure(title, partial(agreement_charts.by_question, questions, self.arm), note),
            Table(f"{title}, in numbers", pd.DataFrame(rows)),
        ]

    def by_level(self) -> list[Block]:
        if not self.report.described:
            return []
        rows = {
            self._title(name): [found.share, *found.by_level.values()]
            for name, found in self.report.features.items()
        }
        names = ["All", *(f"{code.code} {code.name}" for code in self.scheme.codes)]
        sizes = [share.n for share in next(iter(rows.values()))]
        columns = [f"{name} (n = {n:,})" for name, n in zip(names, sizes, strict=True)]
        cells = [[name, *(share.text(2) for share in row)] for name, row in rows.items()]
        title = f"Features by level ({IN_ARM[self.arm]})"
        note = "The share of the comments at each level that have the feature."
        return [
            Figure(title, partial(agreement_charts.shares, rows, columns, self.arm), note),
            Table(f"{title}, in numbers", pd.DataFrame(cells, columns=["Feature", *columns])),
        ]

    def together(self) -> list[Block]:
        features = self.report.features
        if not any(share.value for found in features.values() for share in found.together.values()):
            return []
        rows = {
            self._title(name): [found.together.get(other) for other in features]
            for name, found in features.items()
        }
        pairs = [
            (self._title(name), self._title(other), round(share.value * share.n), share)
            for name, found in features.items()
            for other, share in found.together.items()
            if share.value
        ]
        pairs.sort(key=lambda pair: -(pair[3].low or 0))
        frame = pd.DataFrame(
            [(*pair, share.n, share.text(2)) for *pair, share in pairs],
            columns=["Comments with", "That also have", "Both", "n", "Share"],
        )
        title = f"Features that occur together ({IN_ARM[self.arm]})"
        note = "Of the comments that have the row's feature, the share that have the column's too."
        return [
            Figure(title, partial(agreement_charts.shares, rows, list(rows), self.arm), note),
            Table(f"{title}, in numbers", frame, "By the interval's lower end, the surest first."),
        ]

    def _feature_agreement(self) -> list[tuple[str, Agreement]]:
        features = self.report.features.items()
        return [(self._title(name), of.agreement) for name, of in features if of.agreement.n]

    def _on_agreement(self) -> str:
        binary, level = self.report.toxic_or_not.coefficients, self.report.level.coefficients
        if not self.report.level.n:
            return ""
        return (
            f"{IN_ARM[self.arm].capitalize()}, {percent(binary['pairwise'].value or 0)} of pairs "
            f"of ratings agree on toxic or not, with α {stated(binary['alpha_nominal'])}, and "
            f"{percent(level['pairwise'].value or 0)} on the level, with ordinal α "
            f"{stated(level['alpha_ordinal'])}."
        )

    def _on_features(self) -> str:
        if not self.report.described:
            return ""
        start = f"Features are known for {count(self.report.described, 'comment')}"
        name, found = max(self.report.features.items(), key=lambda of: of[1].share.value or 0)
        if not found.share.value:
            return f"{start} {IN_ARM[self.arm]}, and none has any."
        return (
            f"{start} {IN_ARM[self.arm]}. None is more common than “{self._title(name)}”, with a "
            f"share of {stated(found.share)}."
        )

    def _title(self, name: str) -> str:
        return self.scheme.features[self.scheme.feature_names.index(name)].title


def _arms(selected: Selected) -> list[_InArm]:
    scheme = selected.data.study.scheme
    return [_InArm(arm, scheme, report) for arm, report in selected.questions.items()]


def _summary(selected: Selected) -> Blocks:
    sentences = [sentence for arm in _arms(selected) for sentence in arm.summary()]
    return [*map(Lead, sentences[:2]), *sentences[2:]]


def _of_each_arm(selected: Selected, of: Callable[[_InArm], Blocks], if_none: str) -> Blocks:
    blocks = [block for arm in _arms(selected) for block in of(arm)]
    yield from blocks or [Only(("page",), [if_none])]


def _by_level(selected: Selected) -> Blocks:
    return _of_each_arm(selected, _InArm.by_level, NO_FEATURES)


def _together(selected: Selected) -> Blocks:
    blocks = _of_each_arm(selected, _InArm.together, "No comment has two features.")
    yield Only(("page", "report"), blocks)


def on_each_question(selected: Selected) -> Blocks:
    return _of_each_arm(selected, _InArm.agreement, "Agreement needs two ratings of one comment.")


def _to_json(selected: Selected) -> dict[str, Any]:
    if not selected.data.study.scheme.is_graded:
        return {}
    return {"questions": {arm: found.to_json() for arm, found in selected.questions.items()}}


FINDING = Finding(
    "features",
    _summary,
    has_details=lambda selected: bool(selected.questions),
    parts=[
        Part("By level", _by_level),
        Part("Together", _together),
        Part("Agreement", on_each_question, _to_json),
    ],
)
