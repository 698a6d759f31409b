"""What context did, in sentences, with all that limits them."""

import math

from cctk.findings.agreement import too_few_toxic
from cctk.findings.document import Block, Caution, Lead
from cctk.schemes.scheme import CONTEXT, NO_CONTEXT, Arm
from cctk.services.study.selection import Selected
from cctk.stats.estimate import Estimate
from cctk.stats.switch_reports import NOT_COMPARED, SwitchReport
from cctk.wording import IN_ARM, count, p_value, side_of_zero, stated

TOO_NARROW = (
    "Where annotators are unknown, the shift's interval ignores that one group may simply be "
    "harsher. With a few people of unequal severity, it can hold the truth under half the time."
)
REGRESSES = (
    "chooses comments by the ratings of one arm. Regression to the mean then gives a shift and "
    "switches even if context does nothing, so these are no evidence of an effect. The score "
    "pooled over both arms, score_pooled, is safe to use instead."
)


def summary(report: SwitchReport) -> list[Block]:
    """The two main findings first, and cautions last."""
    if not report.compared:
        return [Lead(f"The effect of context is undefined, because {NOT_COMPARED}.")]
    if not report.shift.mean.n:
        return [Lead(_labels(report)), *_without_ratings()]
    findings: list[Block] = [Lead(_shift(report))]
    if report.follows_ratings:
        findings.append(Lead(_against_noise(report)))
    else:
        by_ratings = f"By the ratings alone, {_against_noise(report.of_ratings)}"
        findings += [Lead(_labels(report)), by_ratings]
    toxic: dict[Arm, int] = {
        NO_CONTEXT: int(report.by_ratings[1].sum()),
        CONTEXT: int(report.by_ratings[:, 1].sum()),
    }
    return [*findings, *_cautions(report), *too_few_toxic(toxic)]


def regression(selected: Selected) -> list[str]:
    """The warning that goes with every shift of comments that one arm's ratings chose, if any."""
    if not selected.by_one_arm:
        return []
    return [f"The filter on {', '.join(f'“{name}”' for name in selected.by_one_arm)} {REGRESSES}"]


def _shift(report: SwitchReport) -> str:
    shift = report.shift.mean
    if (side := side_of_zero(shift)) is None:
        return f"The mean shift in score, context minus no context, is {stated(shift, 3)}."
    verdict = {
        1: "Comments were rated more toxic with context",
        0: "The ratings show no clear difference with context",
        -1: "Comments were rated less toxic with context",
    }
    return f"{verdict[side]}: the mean shift in score is {stated(shift, 3)}."


def _labels(report: SwitchReport) -> str:
    """For imported or adjudicated labels, which have no noise floor: McNemar's test is used."""
    if not report.switched:
        return f"{_counted(report)}."
    verdict = {
        1: "More comments were labelled toxic with context",
        0: "Labels did not clearly switch more one way than the other",
        -1: "Fewer comments were labelled toxic with context",
    }
    return (
        f"{verdict[_leaning(report)]}: {_counted(report)}, {_directions(report)} "
        f"(McNemar's exact test, {p_value(report.mcnemar_p or 0)})."
    )


def _without_ratings() -> list[Block]:
    undefined = "No comment has ratings in both arms, so there is no mean shift and no noise floor."
    caution = (
        "Labels alone cannot tell an effect of context from one group's being harsher, nor say "
        "how many would switch if context did nothing."
    )
    return [undefined, Caution(caution)]


def _against_noise(report: SwitchReport) -> str:
    floor, up, down = (report.noise[kind] for kind in ("switched", "up", "down"))
    if floor.value is None or up.value is None or down.value is None:
        return f"{_counted(report)}, {_directions(report)}. The noise floor is {stated(floor)}."
    if not report.switched and not floor.value:
        return f"{_counted(report)}, and noise could switch none."
    link = "but" if 0 < report.switched <= 2 * floor.value else "and"
    value, low, high = (about(each or 0) for each in (floor.value, floor.low, floor.high))
    sentences = [
        f"{_counted(report)}, {link} about {value} ({low} to {high}) would if context did nothing.",
        _verdict(report, floor),
    ]
    if abs(up.value - down.value) <= 0.05 * floor.value:
        expected = f"about {about(floor.value / 2)} each way"
    else:
        expected = f"about {about(up.value)} up and {about(down.value)} down"
    went = f"{_directions(report)}, against {expected} from noise."
    if _leaning(report) and _leaning(report) == side_of_zero(report.shift.mean):
        sentences.append(f"They lean in one direction: {went}")
    elif report.switched:
        sentences.append(f"They went {went}")
    return " ".join(sentences)


def _verdict(report: SwitchReport, floor: Estimate) -> str:
    """A count is a whole number, so it has to pass the range by half a switch."""
    if report.switched + 0.5 < (floor.low or 0):
        return "The count is below that range: fewer than noise alone would give."
    if report.switched and math.isclose(floor.low or 0, floor.high or 0, abs_tol=0.01):
        return (
            "Noise alone could give that many: any way of dealing these ratings between the arms "
            "would, so the count says nothing about context."
        )
    if report.switched - 0.5 <= (floor.high or 0):
        return "Noise alone could give that many."
    more = "The count is above that range, so it is more than noise"
    if side_of_zero(report.shift.mean):
        return f"{more}."
    return f"{more}, though differences between annotators can do that too."


def _leaning(report: SwitchReport) -> int:
    """1 if clearly more switches go up than down, −1 if clearly fewer, and otherwise 0."""
    if (report.mcnemar_p or 0) >= 0.05:
        return 0
    return 1 if report.up > report.down else -1


def _counted(report: SwitchReport) -> str:
    return f"{report.switched:,} of {count(report.compared, 'label')} switched"


def _directions(report: SwitchReport) -> str:
    return f"{report.up:,} up and {report.down:,} down"


def about(expected: float) -> str:
    """Half a switch must not read as none."""
    return f"{expected:,.0f}" if expected >= 10 else f"{expected:.1f}".removesuffix(".0")


def _cautions(report: SwitchReport) -> list[Caution]:
    notes = []
    if unknown := report.shift.ignores_annotators:
        where = f" {IN_ARM[unknown[0]]}" if len(unknown) == 1 else ""
        notes.append(f"Some or all ratings{where} name no annotator. {TOO_NARROW}")
    if report.shift.has_repeats:
        people = report.shift.people_in_both
        notes.append(
            f"{count(people, 'annotator')} rated in both arms. The shift's interval allows for "
            "that, but the noise floor does not: it is too high where one person rated the same "
            "comment in both, as people tend to agree with themselves."
        )
    if report.uneven:
        notes.append(
            f"The arms have unequal numbers of ratings on {count(report.uneven, 'comment')}. "
            "That biases McNemar's test through the tie rule, but not the mean shift."
        )
    if report.given:
        notes.append(
            f"For {count(report.given, 'comment')} a label is imported or adjudicated and does "
            "not follow from ratings. The noise floor and the shift use ratings only."
        )
    return [Caution(" ".join(notes))] if notes else []
