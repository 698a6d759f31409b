"""How far annotators agree."""

from collections.abc import Sequence

import pandas as pd

from cctk.charts import agreement_charts
from cctk.findings.document import Block, Caution, Figure, Table
from cctk.schemes.scheme import ARM_NAMES, ARMS, Arm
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

_HIGH_AGREEMENT = 0.75
_LOW_ALPHA = 0.667  # Krippendorff's lowest value for even tentative conclusions.


def method(data: Dataset) -> str:
    return f"{_WITHIN_AN_ARM} {_BETWEEN_ARMS}" if has_two_arms(data) else _WITHIN_AN_ARM


def has_two_arms(data: Dataset) -> bool:
    """Whether both have ratings, so that their agreement can be compared."""
    return all(counts.any() for counts in data.counts.values())


def summary(report: AgreementReport, arms: Sequence[Arm] = ARMS) -> list[Block]:
    """The finding, why it may look odd, and what limits it."""
    if not report.rated_arms:
        return [NO_RATINGS]
    headline = " ".join([*(_of_arm(report, arm) for arm in arms), _difference(report)])
    explanations = [text for arm in report.rated_arms if (text := _paradox(report, arm))]
    return [headline.strip(), *explanations[:1], *_few_toxic(report)]


def figure(report: AgreementReport) -> Figure:
    note = "Bars are 95% intervals. A statistic that is undefined has no mark."
    first, *others = report.rated_arms
    title = "Agreement in each arm" if others else f"Agreement {IN_ARM[first]}"
    return Figure(title, agreement_charts.coefficients(report), note)


def table(report: AgreementReport) -> Table:
    rows = [
        {"Comments": subset_name, "Statistic": name}
        | _side_by_side(
            {arm: of.subsets[subset].coefficients[key] for arm, of in report.rated_arms.items()}
        )
        for subset, subset_name in SUBSET_NAMES.items()
        for key, name in COEFFICIENT_NAMES.items()
    ]
    merges = len(report.categories.values) < len(report.categories.of_code)
    codings = {"clipped": "clipped codes", "raw": "raw codes", "binary": "toxic or not"}
    codes = codings[report.coding if merges else "raw"]
    note = (
        f"On {codes}, with 95% intervals; n counts comments. Expect α and κ near or "
        "below 0 in the non-toxic and toxic rows: choosing comments by their own label takes away "
        "the differences between comments that these coefficients measure agreement against."
    )
    return Table("Agreement table", pd.DataFrame(rows), note)


def between_table(selected: Selected) -> Table:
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
    return Table("Between the arms", pd.DataFrame(rows, columns=["Statistic", "Value", "n"]), note)


def tables(selected: Selected) -> list[Table]:
    between = [between_table(selected)] if has_two_arms(selected.data) else []
    return [table(selected.agreement), *between, specific_table(selected.agreement)]


def specific_table(report: AgreementReport) -> Table:
    rows = [
        {"Code": name}
        | _side_by_side(
            {arm: found.subsets["all"].specific[name] for arm, found in report.rated_arms.items()}
        )
        for name in report.categories.names
    ]
    note = "When one annotator gives this code, the share of the others who give it too."
    return Table("Agreement on each code", pd.DataFrame(rows), note)


def coincidence_figure(report: AgreementReport) -> Figure:
    note = (
        "How often two ratings of one comment had these codes, weighted so that each rating counts "
        "once. Agreement is on the diagonal. Colour shows the share of the row."
    )
    return Figure("Coincidence matrix", agreement_charts.coincidences(report), note)


def coincidence_table(report: AgreementReport) -> Table:
    names = report.categories.names
    rows = [
        (ARM_NAMES[arm], name, *row.round(2))
        for arm, found in report.rated_arms.items()
        for name, row in zip(names, found.subsets["all"].coincidences, strict=True)
    ]
    return Table("Coincidences", pd.DataFrame(rows, columns=["Arm", "Code", *names]))


def disputed_table(selected: Selected, arm: Arm) -> Block:
    disputed = readable(most_disputed(selected, arm))
    if disputed.empty:
        return f"{IN_ARM[arm].capitalize()}, no two ratings of one comment differ."
    frame = disputed[["ratings", "variance", "pairwise", "text", "parent", "comment_id"]].round(2)
    note = "Ratings are raw codes. Double-click a text to read it whole."
    return Table(f"The most disputed comments {IN_ARM[arm]}", frame, note)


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
