"""How far annotators agree."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from cctk.charts import agreement_charts
from cctk.findings import features, robustness
from cctk.findings.contents import completeness
from cctk.findings.document import Blocks, Caution, Figure, Folded, Lead, Link, Note, Only, Table
from cctk.findings.finding import Finding, Part
from cctk.schemes.scheme import ARM_NAMES, Arm
from cctk.services.study.comment_lists import most_disputed, readable
from cctk.services.study.dataset import Dataset
from cctk.services.study.selection import Selected
from cctk.stats.agreement_reports import ENOUGH_TOXIC, SUBSET_NAMES, AgreementReport
from cctk.stats.alpha import DISTANCES
from cctk.stats.coefficients import COEFFICIENT_NAMES
from cctk.stats.estimate import Estimate
from cctk.wording import IN_ARM, count, digits_for, percent, side_of_zero, stated

NO_RATINGS = "Agreement is undefined, because there are no ratings to compare."

_WITHIN_AN_ARM = (
    "Agreement is computed on comments with two ratings or more. Pairwise agreement is the share "
    "of a comment's pairs of ratings that are equal, and variance is the sample variance of its "
    "normalised ratings; both are averaged over comments. Krippendorff's α, Fleiss' κ (in Gwet's "
    "form for uneven numbers of ratings), Gwet's AC1 and the Brennan–Prediger coefficient correct "
    "agreement for chance: 1 is perfect and 0 is what chance gives. Intervals are 95% percentile "
    "intervals from 2,000 seeded resamples of comments."
)
_BETWEEN_ARMS = (
    "Cross-replication reliability (xRR; Wong et al., 2021) is agreement beyond chance between "
    "one rating from each arm. For it and for differences in α, resamples are paired across arms."
)

_BARS = "Bars are 95% intervals. A statistic that is undefined has no mark."
_WITHIN_A_CLASS = (
    "Expect α and κ near or below 0 here: choosing comments by their own label takes away the "
    "differences between comments that these coefficients measure agreement against."
)

_HIGH_AGREEMENT = 0.75
_LOW_ALPHA = 0.667  # Krippendorff's lowest value for even tentative conclusions.


def method(data: Dataset) -> str:
    return f"{_WITHIN_AN_ARM} {_BETWEEN_ARMS}" if has_two_arms(data) else _WITHIN_AN_ARM


def has_two_arms(data: Dataset) -> bool:
    """Whether both have ratings, so that their agreement can be compared."""
    return all(counts.any() for counts in data.counts.values())


def summary(selected: Selected) -> Blocks:
    """The finding, why it may look odd, and what limits it."""
    report = selected.agreement
    if not report.rated_arms:
        return [Lead(NO_RATINGS)]
    sentences = [*(_of_arm(report, arm) for arm in selected.data.arms), _difference(report)]
    explanations = [text for arm in report.rated_arms if (text := _paradox(report, arm))]
    lead = Lead(" ".join(sentences).strip())
    return [*map(Caution, _chosen(selected)), lead, *explanations[:1], *_few_toxic(report)]


def _chosen(selected: Selected) -> list[str]:
    if not selected.by_one_arm:
        return []
    names = ", ".join(f"“{name}”" for name in selected.by_one_arm)
    return [
        f"The filter on {names} chooses comments by the ratings of one arm, which distorts "
        "agreement there. A difference between the arms is then no evidence of an effect."
    ]


def _noted(selected: Selected, note: str) -> str:
    """With the caveats that a table or figure must keep when it is copied."""
    return " ".join([note, *_chosen(selected), *robustness.alpha_doubts(selected)])


def _coefficients(selected: Selected) -> Blocks:
    report = selected.agreement
    first, *others = report.rated_arms
    title = "Agreement in each arm" if others else f"Agreement {IN_ARM[first]}"
    draw = partial(agreement_charts.coefficients, report, ["all"])
    yield Figure(title, draw, _noted(selected, _BARS))
    note = (
        "On all comments, with 95% intervals; n counts comments. The answers compared are: "
        f"{'; '.join(report.categories.names)}."
    )
    frame = _table(report, ["all"]).drop(columns="Comments")
    yield Table("Agreement table", frame, _noted(selected, note))
    yield Note(completeness(selected.data))
    yield Folded("Non-toxic and toxic comments apart", _subsets(report))
    yield Link("paradox", "See how agreement can be high while α is low")


def _subsets(report: AgreementReport) -> Blocks:
    subsets = ["non_toxic", "toxic"]
    draw = partial(agreement_charts.coefficients, report, subsets)
    yield Figure("Agreement within each class", draw, f"{_BARS} {_WITHIN_A_CLASS}", key="by_class")
    frame = _table(report, subsets)
    yield Table("Agreement within each class, in numbers", frame, _WITHIN_A_CLASS, key="by_class")


def _table(report: AgreementReport, subsets: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {"Comments": SUBSET_NAMES[subset], "Statistic": name}
        | _side_by_side(
            {arm: of.subsets[subset].coefficients[key] for arm, of in report.rated_arms.items()}
        )
        for subset in subsets
        for key, name in COEFFICIENT_NAMES.items()
    )


def _between(selected: Selected) -> Blocks:
    names = {
        **{f"alpha_{each}_difference": f"Difference in α {each}" for each in DISTANCES},
        "xrr_nominal": "xRR nominal",
        "xrr_interval": "xRR interval",
    }
    found = {name: selected.agreement.between[key] for key, name in names.items()}
    rows = [(name, each.text(digits_for(each, 3)), each.n) for name, each in found.items()]
    note = (
        "A difference is context minus no context. xRR is agreement between one rating from each "
        "arm, beyond chance: if it is well below both arms' α, the arms judge different things."
    )
    if selected.data.people_in_both_arms:
        note += " Where one person rated a comment in both arms, xRR counts that pair too."
    frame = pd.DataFrame(rows, columns=["Statistic", "Value", "n"])
    yield Table("Between the arms", frame, _noted(selected, note))


def _codes(selected: Selected) -> Blocks:
    report = selected.agreement
    names = report.categories.names
    arms = {arm: found.subsets["all"] for arm, found in report.rated_arms.items()}
    note = (
        "How often two ratings of one comment had these codes, weighted so that each rating counts "
        "once. Agreement is on the diagonal. Colour shows the share of the row."
    )
    draw = partial(agreement_charts.coincidences, report)
    yield Figure("Coincidence matrix", draw, note, key="coincidences")
    cells = [
        (ARM_NAMES[arm], name, *row.round(2))
        for arm, found in arms.items()
        for name, row in zip(names, found.coincidences, strict=True)
    ]
    frame = pd.DataFrame(cells, columns=["Arm", "Code", *names])
    matrix = Table("Coincidences", frame, key="coincidences")
    yield Folded("The matrix in numbers", [matrix])
    rows = [
        {"Code": name} | _side_by_side({arm: found.specific[name] for arm, found in arms.items()})
        for name in names
    ]
    note = (
        "When one annotator gives this code, the share of the others who give it too. Each pair of "
        "ratings counts once, so a few comments with very many ratings can decide it."
    )
    yield Table("Agreement on each code", pd.DataFrame(rows), note)


def _disputed(selected: Selected) -> Blocks:
    columns = ["ratings", "variance", "pairwise", "text", "parent", "comment_id"]
    note = "Ratings are the codes as they were given. Double-click a text to read it whole."
    for arm in selected.agreement.rated_arms:
        disputed = readable(most_disputed(selected, arm))[columns]
        if disputed.empty:
            yield f"{IN_ARM[arm].capitalize()}, no two ratings of one comment differ."
        yield Table(f"The most disputed comments {IN_ARM[arm]}", disputed, note)
    yield Link("adjudicate", "Settle the disagreements")


def _side_by_side(estimates: dict[Arm, Estimate]) -> dict[str, object]:
    cells: dict[str, object] = {}
    for arm, estimate in estimates.items():
        cells |= {ARM_NAMES[arm]: estimate.text(), f"n ({ARM_NAMES[arm].lower()})": estimate.n}
    return cells


def _of_arm(report: AgreementReport, arm: Arm) -> str:
    start, found = IN_ARM[arm].capitalize(), report.arms[arm].subsets["all"].coefficients
    if not report.arms[arm].ratings:
        return f"There are no ratings {IN_ARM[arm]}."
    if (share := found["pairwise"].value) is None:
        return f"{start}, agreement is {stated(found['pairwise'])}."
    return (
        f"{start}, {percent(share)} of pairs of ratings agree, "
        f"and interval α is {stated(found['alpha_interval'])}."
    )


def _difference(report: AgreementReport) -> str:
    difference = report.between["alpha_interval_difference"]
    if (side := side_of_zero(difference)) is None:
        return ""
    verdict = {
        1: "Agreement is higher with context",
        0: "Agreement is not clearly higher in either arm",
        -1: "Agreement is lower with context",
    }
    return f"{verdict[side]}: the difference in interval α is {stated(difference)}."


def _paradox(report: AgreementReport, arm: Arm) -> str | None:
    found = report.arms[arm].subsets["all"]
    observed, alpha = (found.coefficients[key].value for key in ("pairwise", "alpha_nominal"))
    if observed is None or alpha is None or observed < _HIGH_AGREEMENT or alpha >= _LOW_ALPHA:
        return None
    shares = found.coincidences.sum(axis=0) / found.coincidences.sum()
    if shares.max() <= 0.5:
        return None
    by_chance = shares @ shares
    credit = "only for the step from there to" if observed > by_chance else "for none of the"
    return (
        f"Agreement is high and nominal α is low because one answer dominates: {IN_ARM[arm]}, "
        f"{percent(shares.max())} of ratings are “{report.categories.names[shares.argmax()]}”, so "
        f"two ratings picked at random would agree {percent(by_chance)} of the time, and α gives "
        f"credit {credit} {percent(observed)}."
    )


def _few_toxic(report: AgreementReport) -> list[Caution]:
    toxic = {
        arm: found.subsets["toxic"].n
        for arm, found in report.arms.items()
        if found.subsets["all"].n
    }
    return too_few_toxic(toxic)


def too_few_toxic(toxic: dict[Arm, int]) -> list[Caution]:
    """A caution if an arm has too few toxic comments for its intervals to be trusted."""
    few = [
        f"{count(n, 'toxic comment') if n else 'no toxic comments'} {IN_ARM[arm]}"
        for arm, n in toxic.items()
        if n < ENOUGH_TOXIC
    ]
    text = (
        f"These figures rest on {' and '.join(few)}. With fewer than {ENOUGH_TOXIC}, a 95% "
        "interval may miss the truth more often than it should. Rate more comments that are "
        "likely to be toxic before you draw a conclusion."
    )
    return [Caution(text)] if few else []


FINDING = Finding(
    "agreement",
    summary,
    has_details=lambda selected: selected.agreement.has_overlap,
    verdict=robustness.alpha_verdict,
    evidence=robustness.alpha_evidence,
    parts=[
        Part("Coefficients", _coefficients, lambda selected: selected.agreement.to_json()),
        Part(
            "Between the arms",
            _between,
            robustness.alpha_json,
            applies=lambda selected: has_two_arms(selected.data),
        ),
        Part(
            "Each question",  # The command and the report have it from `features.FINDING`.
            lambda selected: [Only(("page",), features.on_each_question(selected))],
            applies=lambda selected: selected.data.study.scheme.is_graded,
        ),
        Part("Code by code", _codes),
        Part("Disputed comments", lambda selected: [Only(("page",), _disputed(selected))]),
    ],
)
