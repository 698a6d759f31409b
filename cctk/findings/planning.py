"""The planner's proposal and a study's forecast, as sentences, tables and JSON."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from cctk.charts.power_charts import power_by_cost
from cctk.findings.document import Blocks, Caution, Figure, Lead, Note, Row, Table
from cctk.services.annotation import documents
from cctk.services.planning import forecast, planner
from cctk.services.planning.applying import Fit
from cctk.services.planning.forecast import Forecast
from cctk.services.planning.planner import Plan, Proposal
from cctk.services.planning.wishes import COSTS, SPREADS, USUAL_POWER, Wish
from cctk.services.study import questionnaire, setup
from cctk.services.study.studies import Study
from cctk.wording import chance, count, stated

METHOD = (
    "With n comments, r ratings a comment in each arm and K people, the shift's variance "
    "is σc²/n + 2σe²/(nr) + σq²/K. With groups, 4σp²/K is added, since one group may be harsher "
    "than the other. σp is the spread of severity, σe the noise of a rating, σc the spread of "
    "comments' shifts and σq that of people's responses. Power is that of a two-sided t test at 5% "
    "(Westfall, Kenny and Judd, 2014). The default σp, σe and σc are from crowd ratings of Civil "
    "Comments in Context (Xenos et al., 2021), and σq is an assumption. Drop-out changes only the "
    "cost. Where the interval that Switches reports will be wider than this variance implies, the "
    "power shown is that interval's."
)
_WORDS = {
    "severity": "the spread of severity",
    "noise": "the noise of a rating",
    "comment_shift": "the spread of comments' shifts",
    "response": "the spread of people's responses",
    "seconds_per_rating": "the seconds a rating",
}


def blocks(proposal: Proposal) -> Blocks:
    yield Lead(_lead(proposal))
    yield from map(Caution, cautions(proposal))
    note = "Dots are the plans, and dashed lines the power and any budget."
    yield Row([_plans(proposal), Figure("Power against cost", partial(_plot, proposal), note)])
    if "counterbalanced" in proposal.plans:
        yield Note(
            "With groups, each person rates in one arm. Counterbalanced, each rates one block in "
            "each arm, so their severity cancels. Its risk is that having seen parents changes how "
            "they then rate without: Switches reports whether order mattered."
        )
    yield Note(" ".join(_sources(proposal)))


def assumptions(proposal: Proposal) -> Table:
    rows = []
    for name in (*COSTS, *SPREADS):
        source = {"given": "You", "assumed": "Assumed", "pilot": "The pilot"}[proposal.source(name)]
        found = proposal.pilot.estimates.get(name) if proposal.pilot else None
        if found and proposal.source(name) != "given":
            source += f": {found.reason if found.value is None else stated(found, 3)}"
        value = f"{round(getattr(proposal.wish, name), 3):,g}"
        rows.append((Wish.model_fields[name].title, value, source))
    return Table("Assumptions", pd.DataFrame(rows, columns=["Input", "Value", "From"]), wide=True)


def to_json(proposal: Proposal) -> dict[str, Any]:
    estimates = proposal.pilot.estimates if proposal.pilot else {}
    return {
        "plans": [asdict(plan) for plan in proposal.plans.values()],
        "shift": proposal.wish.shift,
        "assumptions": {
            name: {"value": getattr(proposal.wish, name), "source": proposal.source(name)}
            | ({"pilot": estimates[name].to_json()} if name in estimates else {})
            for name in (*COSTS, *SPREADS)
        },
        "cautions": cautions(proposal),
    }


def cautions(proposal: Proposal) -> list[str]:
    wish, best, plans = proposal.wish, proposal.best, proposal.plans.values()
    said = [unmet(wish, plan) for plan in plans if not plan.meets_wish]
    if proposal.pilot and proposal.pilot.study.is_sample:
        said.append("The pilot is the sample study. Its ratings are simulated, unlike a crowd's.")
    if not wish.wanted_power and best.expected_power < USUAL_POWER:
        said.append(f"That is weak: a study is usually planned for a power of {USUAL_POWER:.0%}.")
    said += [f"{text} A higher target loses less." for text in map(too_wide, plans) if text]
    if best.minutes > wish.most_minutes + 1e-6:
        said.append(
            f"Each person would work for {best.minutes:,.0f} minutes, which is over the limit of "
            f"{wish.most_minutes:g}."
        )
    if (needed := planner.people_needed(best.comments, best.target, best.cap)) != best.people:
        said.append(
            f"The work does not divide evenly among {best.people:,} people. At a cap of "
            f"{best.cap:,}, about {needed:,} will finish it."
        )
    return said


def too_wide(plan: Plan) -> str:
    """Why the power is below the formula's, if it is by enough to notice."""
    if plan.power - plan.expected_power < 0.02:
        return ""
    return (
        f"With {count(plan.target, 'rating')} a comment and these spreads, the {plan.design} "
        f"design's interval errs on the wide side: expect a power of {chance(plan.expected_power)}"
        f", where the formula alone gives {chance(plan.power)}."
    )


def unmet(wish: Wish, plan: Plan) -> str:
    """Why this plan, the nearest of its design, does not meet the wish."""
    design = f"The {plan.design} design cannot"
    if wish.budget and plan.cost > wish.budget:
        which = "this study" if wish.is_sized else "its smallest study"
        return f"{design} keep to {wish.budget:,.0f}: {which} costs {plan.cost:,.2f}."
    text = f"{design} reach a power of {100 * (wish.wanted_power or 0):g}%"
    unbounded = planner.plan(wish.model_copy(update={"budget": None}), plan.design)
    if wish.budget and unbounded.expected_power >= (wish.wanted_power or 0):
        return f"{text} for {wish.budget:,.0f}. That would cost {unbounded.cost:,.0f}."
    ratings = "rating a comment" if wish.target == 1 else "ratings a comment"
    nouns = {"people": "people", "comments": "comments", "target": ratings}
    fixed = [f"{getattr(wish, name):,} {nouns[name]}" for name in nouns if getattr(wish, name)]
    if not fixed:
        fixed = [f"up to {planner.MOST_PEOPLE:,} people"]
    if not wish.is_sized:
        fixed.append(f"{wish.most_minutes:g} minutes a person")
    return f"{text} with {_listed(fixed)}. The nearest has {chance(plan.expected_power)}."


def applied(fit: Fit) -> str:
    pace = fit.settings.get("seconds_per_comment")
    return (
        f"“{fit.study.name}” now has the {fit.plan.design} design, a target of {fit.plan.target} "
        f"and a cap of {fit.settings['cap']:,}."
    ) + (f" It expects {count(pace, 'second')} a comment." if pace else "")


def setup_cautions(study: Study) -> list[str]:
    """What Set-up warns of."""
    said, ahead = setup.design_cautions(study), forecast.of(study)
    if questionnaire.asked(study) and not documents.history(study, "consent")[-1].version:
        said.append(
            "The built-in consent text does not say that answers to questions are stored. Write "
            "one that does (cctk setup --consent FILE)."
        )
    if ahead and ahead.is_weak:
        said.append(
            f"These settings leave the study weak. {_finished(ahead)}, its chance of finding a "
            f"shift of {ahead.aim.shift:g} is {chance(ahead.power)}, given {_usual(ahead)} "
            f"spreads. Plan a stronger study (cctk plan --shift {ahead.aim.shift:g})."
        )
    return said


def precision(ahead: Forecast) -> str:
    """What the Monitor says."""
    if len(ahead.measured) == len(SPREADS):
        basis = "the spreads of the ratings so far"
    elif ahead.measured:
        rest = _listed(_WORDS[name] for name in SPREADS if name not in ahead.measured)
        basis = f"the ratings so far, and on {_usual(ahead)} value for {rest}"
    else:
        basis = f"{_usual(ahead)} spreads"
    return (
        f"{_finished(ahead)}, the study should measure the shift to within "
        f"±{ahead.precision.margin:.3f} (95% interval). Its chance of finding a shift of "
        f"{ahead.aim.shift:g} is {chance(ahead.power)}. This rests on {basis}, and says "
        "nothing of the effect itself."
    )


def precision_json(ahead: Forecast) -> dict[str, Any]:
    return {
        "people": ahead.people,
        "standard_error": float(ahead.precision.standard_error),
        "margin": float(ahead.precision.margin),
        "shift": ahead.aim.shift,
        "power": ahead.power,
        "measured": list(ahead.measured),
    }


def _finished(ahead: Forecast) -> str:
    size = f"{ahead.comments:,} comments and"
    if ahead.is_collecting and not ahead.has_cap:
        return f"With {size} no cap, as few as {ahead.people:,} people may do the work. Then"
    return f"Finished with {size} about {ahead.people:,} people"


def _usual(ahead: Forecast) -> str:
    return "the applied plan's" if ahead.is_planned else "a typical crowd's"


def _lead(proposal: Proposal) -> str:
    best = proposal.best
    text = (
        f"In the {best.design} design, {best.people:,} people who each give {best.cap:,} ratings "
        f"have a power of {chance(best.expected_power)} to find a shift of "
        f"{proposal.wish.shift:g}, {_price(best)}."
    )
    for other in proposal.plans.values():
        if other is not best:
            text += (
                f" In the {other.design} design, {other.people:,} people have "
                f"{chance(other.expected_power)}, {_price(other)}."
            )
    return text


def _price(plan: Plan) -> str:
    return f"at a cost of {plan.cost:,.0f}" if plan.cost else f"in {plan.hours:,.0f} hours of work"


def _plans(proposal: Proposal) -> Table:
    columns = {
        plan.design.title(): {
            "People who finish": f"{plan.people:,}",
            "People to recruit": f"{plan.recruits:,}",
            "Comments": f"{plan.comments:,}",
            "Ratings a comment, in each arm": f"{plan.target}",
            "Cap for one person": f"{plan.cap:,}",
            "Minutes a person": f"{plan.minutes:,.1f}",
            "Cost": f"{plan.cost:,.2f}",
            "Standard error": f"{plan.standard_error:.4f}",
            "Power": chance(plan.expected_power),
        }
        for plan in proposal.plans.values()
    }
    return Table("Plans", pd.DataFrame(columns).reset_index(names="Design"), wide=True)


def _plot(proposal: Proposal) -> go.Figure:
    wish, curves = proposal.wish, {}
    for design, plan in proposal.plans.items():
        curve = planner.neighbours(wish, plan)
        curves[str(design)] = curve[curve["expected_power"].shift(fill_value=0) < 0.995]
    plans = pd.DataFrame(map(asdict, proposal.plans.values()))
    return power_by_cost(curves, plans, wish.wanted_power or USUAL_POWER, wish.budget)


def _sources(proposal: Proposal) -> Iterator[str]:
    wish, pilot, best = proposal.wish, proposal.pilot, proposal.best
    yield (
        f"Costs are at {wish.pay_per_hour:,g} an hour plus a fee of {wish.fee_percent:g}%, with "
        f"{wish.seconds_per_rating:,.1f} s a rating and {wish.drop_out_percent:g}% dropping out. "
        "The last comments may take a few more people, since nobody rates one twice."
    )
    taken, assumed = (
        [name for name in _WORDS if proposal.source(name) == source]
        for source in ("pilot", "assumed")
    )
    if pilot is None:
        if set(assumed) & set(SPREADS):
            yield "Power rests on a typical crowd's spreads. A pilot's ratings can replace them."
        return
    yield f"The pilot “{pilot.study.name}” gave {_listed(map(_WORDS.get, taken)) or 'no input'}."
    if assumed:
        yield f"The planner had to assume {_listed(map(_WORDS.get, assumed))}."
    if "noise" in taken and "severity" not in pilot.values:
        yield "Its noise includes any differences between its people, so it errs on the high side."
    if highs := {name: pilot.estimates[name].high for name in taken if name in SPREADS}:
        spreads = replace(wish.spreads, **highs)  # type: ignore[arg-type]
        yield (
            f"At the top of the pilot's intervals, the {best.design} plan's power would be "
            f"{chance(best.precision(spreads).expected_power(wish.shift))}."
        )


def _listed(words: Iterable[Any]) -> str:
    *first, last = list(words) or [""]
    return f"{', '.join(first)} and {last}" if first else last
