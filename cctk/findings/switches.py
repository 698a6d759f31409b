"""What context did to labels and scores: the method, figures and tables."""

import pandas as pd

from cctk.charts import switch_charts
from cctk.findings.document import Figure, Table
from cctk.findings.switch_summary import TOO_NARROW
from cctk.schemes.scheme import ARM_NAMES, ARMS
from cctk.services.study.comment_lists import readable
from cctk.services.study.dataset import Dataset
from cctk.services.study.selection import Selected
from cctk.stats.shift import shifts
from cctk.stats.switch_reports import SwitchReport
from cctk.wording import digits_for, p_value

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

ONE_COMMENT_PROVES_LITTLE = (
    "A comment's p-value is the chance of a shift this large if its ratings were dealt to the arms "
    "at random. It puts the comments in order, but so few ratings prove little about any one."
)

_NAMES = {"switched": "Switched", "up": "Up", "down": "Down"}


def method(data: Dataset) -> str:
    """Of what this study has the data for."""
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
    return f"{_SWITCH} {_NOISE_AND_SHIFT} Its t interval {interval}.{caveat}"


def rating_figures(selected: Selected) -> list[Figure]:
    """The noise floor and the shift. There are none unless a comment is rated in both arms."""
    report = selected.switches
    if not report.shift.mean.n:
        return []
    on_noise = "The grey bars show what to expect if context did nothing, with its range."
    if report.noise["switched"].value is None:
        on_noise = f"The noise floor is undefined: {report.noise['switched'].reason}."
    if not report.follows_ratings:
        on_noise += " Labels here are by the ratings alone, not imported or adjudicated."
    on_shift = "Bars count comments by their shift. The line is the mean, and the band its 95% "
    on_shift += "interval, where it has one."
    if report.shift.ignores_annotators:
        on_shift += f" {TOO_NARROW}"
    by_comment = shifts(selected.arms, selected.data.study.scheme)
    return [
        Figure("Switches against the noise floor", switch_charts.against_noise(report), on_noise),
        Figure("Shift in score", switch_charts.shift(by_comment, report.shift.mean), on_shift),
    ]


def flow_figure(report: SwitchReport) -> Figure:
    return Figure("From label to label", switch_charts.flow(report.table))


def label_table(report: SwitchReport) -> Table:
    frame = pd.DataFrame(report.table, columns=["Non-toxic with context", "Toxic with context"])
    frame.insert(0, "Without context", ["Non-toxic", "Toxic"])
    return Table("Labels in the two arms", frame)


def effect_table(report: SwitchReport) -> Table:
    """The shift's caveat is in its row, so that it stays with it when the table is saved."""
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
        rows.append((name, shift.text(digits_for(shift, 3)), "0", shift.n))
    if report.mcnemar_p is not None:
        rows.append(("McNemar's exact test", p_value(report.mcnemar_p), "", report.switched))
    frame = pd.DataFrame(rows, columns=["Statistic", "Observed", "If context did nothing", "n"])
    if not rated.compared:
        return Table("The effect of context", frame.drop(columns="If context did nothing"))
    note = "Do not subtract the noise floor from the count: a real effect raises the floor too."
    return Table("The effect of context", frame, note)


def tag_table(counts: pd.DataFrame) -> Table:
    frame = counts.rename(columns=str.capitalize)
    return Table("Causes of switches", frame, "As tagged by the researchers.")


def strongest_table(switches: pd.DataFrame, limit: int = 10) -> Table:
    names = {"parent": "Parent", "text": "Comment", "switch": "Switch"}
    names |= {f"ratings_{arm}": ARM_NAMES[arm] for arm in ARMS} | {"p_value": "p"}
    frame = readable(switches.head(limit))[list(names)].round(3).rename(columns=names)
    note = f"Ratings are raw codes. {ONE_COMMENT_PROVES_LITTLE}"
    return Table("Switches with the strongest evidence", frame, note)
