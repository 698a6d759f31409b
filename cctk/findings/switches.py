"""What context did to labels and scores."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from cctk.charts import switch_charts
from cctk.findings import groups, order, robustness
from cctk.findings.contents import completeness
from cctk.findings.document import Blocks, Caution, Figure, Note, Only, Row, Slot, Table
from cctk.findings.finding import Finding, Part
from cctk.findings.switch_summary import TOO_NARROW, regression, summary
from cctk.schemes.scheme import ARM_NAMES, ARMS
from cctk.services.study.comment_lists import readable
from cctk.services.study.dataset import Dataset
from cctk.services.study.selection import Selected
from cctk.services.study.switched import switched, tag_counts
from cctk.stats.estimate import Estimate
from cctk.stats.real_share import ceiling, real_share
from cctk.stats.shift import shifts
from cctk.stats.switch_reports import SwitchReport
from cctk.wording import digits_for, p_value, percent, side_of_zero, stated

_SWITCH = (
    "A switch is a comment whose labels differ between the arms: up if it is toxic only with "
    "context, down if only without. McNemar's exact test compares up with down, and takes no "
    "account of who rated."
)
_NOISE_AND_SHIFT = (
    "Ratings differ even if context does nothing, so each comment's ratings were pooled and dealt "
    "back into groups of the original sizes in every possible way. The switches expected from "
    "that, ±1.96 standard deviations, are the noise floor. It is a reference and is not "
    "subtracted, since a real effect raises it too, and it takes no account of who rated either. "
    "The shift is the mean difference in score, context minus no context."
)
_REAL_SHARE = (
    "The real share of the comments' shifts is 1 less the sampling variance of their two scores "
    "over the variance of the shifts."
)

ONE_COMMENT_PROVES_LITTLE = (
    "A comment's p-value is the chance of a shift this large if its ratings were dealt to the arms "
    "at random. It puts the comments in order, but so few ratings prove little about any one."
)

_NAMES = {"switched": "Switched", "up": "Up", "down": "Down"}
_LISTED = 10


def method(data: Dataset) -> str:
    """It describes only the statistics that this study has the data for."""
    in_both = data.labels["shift"].notna().to_numpy()
    if not in_both.any():
        return _SWITCH
    people = pd.concat([data.only(in_both).ratings(arm)["annotator_pk"] for arm in ARMS])
    larger = "uses the larger of the variance over comments and a jackknife"
    if (people < 0).all():
        interval = "is over comments alone, as no rating names its annotator"
    elif data.people_in_both_arms:
        interval = f"{larger} that leaves out each known annotator from both arms at once"
    else:
        interval = f"{larger} over each arm's known annotators"
    caveat = f" {TOO_NARROW}" if (people < 0).any() else ""
    caveat += f" {order.METHOD}" if order.has_run(data) else ""
    return f"{_SWITCH} {_NOISE_AND_SHIFT} Its t interval {interval}.{caveat} {_REAL_SHARE}"


def _effect(selected: Selected) -> Blocks:
    report = selected.switches
    if report.shift.mean.n:
        yield Row(rating_figures(selected))
        yield how_real(selected)
    table = effect_table(report, regression(selected))
    yield replace(table, note=" ".join([table.note, *robustness.shift_doubts(selected)]))
    labels = pd.DataFrame(report.table, columns=["Non-toxic with context", "Toxic with context"])
    labels.insert(0, "Without context", ["Non-toxic", "Toxic"])
    flow = Figure("From label to label", partial(switch_charts.flow, report.table), key="flow")
    yield Row([flow, Table("Labels in the two arms", labels)])
    if report.shift.mean.n:
        yield Note(completeness(selected.data))


def how_real(selected: Selected) -> str:
    """How far any one comment's shift can be trusted."""
    share = selected.once(real_share_of)
    if share.value is None or side_of_zero(share) is None:
        return f"The real share of the differences between comments' shifts is {stated(share)}."
    if side_of_zero(share) != 1:
        text = (
            "Comments' shifts differ no more clearly than so few ratings would make them: their "
            f"real share is {stated(share)}. Put no trust in any single switch."
        )
    else:
        text = (
            f"About {percent(share.value)} of the variation between comments' shifts is real, "
            f"and the rest is noise from few ratings: the real share is {stated(share)}. "
            f"{'Any single switch may well be noise, and no' if share.value < 0.5 else 'No'} "
            f"predictor can expect a correlation with the shifts above {ceiling(share).text(2)}."
        )
    if selected.switches.shift.has_repeats:
        text += " The share is too low where one person rated the same comment in both arms."
    return text


def real_share_of(selected: Selected) -> Estimate:
    return real_share(selected.arms, selected.data.study.scheme)


def _effect_json(selected: Selected) -> dict[str, Any]:
    share = {"real_share": selected.once(real_share_of).to_json()}
    return selected.switches.to_json() | share | robustness.shift_json(selected)


def rating_figures(selected: Selected) -> list[Figure]:
    """The noise floor and the shift, for a study with comments rated in both arms."""
    report = selected.switches
    on_noise = "The grey bars show what to expect if context did nothing, with its range."
    if report.noise["switched"].value is None:
        on_noise = f"The noise floor is undefined: {report.noise['switched'].reason}."
    if not report.follows_ratings:
        on_noise += " Labels here are by the ratings alone, not imported or adjudicated."
    on_shift = "Bars count comments by their shift. The line is the mean, and the band its 95% "
    on_shift += "interval, where it has one."
    if report.shift.ignores_annotators:
        on_shift += f" {TOO_NARROW}"
    on_shift = " ".join([on_shift, *regression(selected), *robustness.shift_doubts(selected)])
    by_comment = shifts(selected.arms, selected.data.study.scheme)
    against_noise = partial(switch_charts.against_noise, report)
    shift = partial(switch_charts.shift, by_comment, report.shift.mean)
    return [
        Figure("Switches against the noise floor", against_noise, on_noise),
        Figure("Shift in score", shift, on_shift),
    ]


def effect_table(report: SwitchReport, biases: Sequence[str] = ()) -> Table:
    """The shift's caveats are in its row, so that they stay with it when the table is saved."""
    rows = []
    if not report.follows_ratings:
        rows += [
            (_NAMES[kind], f"{n:,}", "", report.compared) for kind, n in report.observed.items()
        ]
    if (rated := report.of_ratings).compared:
        source = "" if report.follows_ratings else ", by ratings alone"
        rows += [
            (_NAMES[kind] + source, f"{n:,}", report.noise[kind].text(1), rated.compared)
            for kind, n in rated.observed.items()
        ]
        shift, name = report.shift.mean, "Mean shift"
        if report.shift.ignores_annotators:
            name += " (interval ignores annotators)"
        if biases:
            name += " (biased by regression to the mean)"
        rows.append((name, shift.text(digits_for(shift, 3)), "0", shift.n))
    if report.mcnemar_p is not None:
        rows.append(("McNemar's exact test", p_value(report.mcnemar_p), "", report.switched))
    frame = pd.DataFrame(rows, columns=["Statistic", "Observed", "If context did nothing", "n"])
    if not rated.compared:
        return Table("The effect of context", frame.drop(columns="If context did nothing"))
    note = "Do not subtract the noise floor from the count: a real effect raises the floor too."
    return Table("The effect of context", frame, note)


def _comments(selected: Selected) -> Blocks:
    if selected.switches.switched:
        if selected.switches.shift.mean.n:
            yield Only(("page",), [Note(how_real(selected))])
        yield Slot("browser", _listed(selected))
    else:
        none = "Every comment has the same label in both arms, so there is none to read."
        yield Only(("page",), [none])


def _listed(selected: Selected) -> Blocks:
    yield tag_table(_causes(selected))
    headings = {"parent": "Parent", "text": "Comment", "switch": "Switch"}
    headings |= {f"ratings_{arm}": ARM_NAMES[arm] for arm in ARMS} | {"p_value": "p"}
    frame = readable(selected.once(switched).head(_LISTED))[list(headings)].round(3)
    note = f"Ratings are the codes as they were given. {ONE_COMMENT_PROVES_LITTLE}"
    table = Table("Switches with the strongest evidence", frame, note, headings=headings)
    yield Only(("report",), [table])


def tag_table(counts: pd.DataFrame) -> Table:
    headings = {"tag": "Tag", "up": "Up", "down": "Down"}
    return Table("Causes of switches", counts, "As tagged by the researchers.", headings=headings)


def _causes(selected: Selected) -> pd.DataFrame:
    return tag_counts(selected.once(switched), selected.data.tags)


def _tags_json(selected: Selected) -> dict[str, Any]:
    return {"tags": _causes(selected).set_index("tag").to_dict("index")}


FINDING = Finding(
    "switches",
    lambda selected: [
        *map(Caution, regression(selected)),
        *summary(selected.switches),
        *order.summary(selected),
    ],
    has_details=lambda selected: selected.switches.compared > 0,
    verdict=robustness.shift_verdict,
    evidence=robustness.shift_evidence,
    parts=[
        Part("The effect", _effect, _effect_json),
        order.PART,
        Part(
            groups.TITLE,  # The command and the report ask for their groupings.
            lambda selected: [Only(("page",), [Slot("groups")])],
            lambda selected: {"warnings": regression(selected)},
            applies=lambda selected: selected.switches.shift.mean.n > 0,
        ),
        Part("Switched comments", _comments, _tags_json),
        Part(
            "Mixed model",  # The command has it on request, and the report once it is fitted.
            lambda selected: [Only(("page",), [Slot("mixed")])],
            applies=lambda selected: selected.switches.shift.mean.n > 0,
        ),
    ],
)
