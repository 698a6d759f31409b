"""The shift's coverage and power in both designs, and whether a planted carry-over is reported.

    python -m benchmarks.simulated_crowds [--people 40] [--comments 600] [--only-plans]

Simulated people work through the real assignment, which gives a `Layout`: who rated what, in which
arm and block. It does not depend on their codes, so many sets of codes are drawn over each layout
and go through the real statistics. The studies are one of the given size, and those that the
planner proposes for a power of 80%.
"""

import math
import random
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.running import as_command
from benchmarks.workspaces import new_workspace
from cctk.schemes.scheme import ARMS, CONTEXT, NO_CONTEXT, load_scheme
from cctk.services.annotation import desk, invites
from cctk.services.planning import planner
from cctk.services.study import dataset, setup
from cctk.stats.order import order_report
from cctk.stats.power import Spreads
from cctk.stats.rated import RatedArm
from cctk.stats.shift import mean_shift
from cctk.wording import side_of_zero
from tests.crowd import Person, answer
from tests.factories import make_study

SCHEME = load_scheme()
SHIFT, CARRY_OVERS = 0.03, (0, 0.05, 0.1)
BATCH, THREAD = 10, 3
ROUNDING_VARIANCE = 1 / 24
"""What rounding at random to 0, 0.5 or 1 adds to a rating's noise."""


@dataclass(frozen=True)
class Layout:
    comments: int
    ratings: pd.DataFrame
    """`row, person, in_context, is_second` of each rating that counts. People count from 0."""
    left: int
    """How many people stopped early."""

    @property
    def began(self):
        firsts = self.ratings[~self.ratings["is_second"]]
        return {
            arm: firsts.loc[firsts["in_context"] == (arm == CONTEXT), "person"].unique()
            for arm in ARMS
        }


def lay_out(design, people, comments, target=5, *, at_once=None, drop_out=0.1, seed=0):
    """Run a study until it is complete, with the cap that `people` need and `at_once` at work."""
    cap, chance = math.ceil(2 * comments * target / people), random.Random(seed)
    desk.chance.seed(seed)
    with new_workspace() as workspace:
        study = make_study(
            workspace,
            texts=[f"comment {n}" for n in range(comments)],
            parents=[f"parent {n // THREAD}" for n in range(comments)],
        )
        study = setup.change(study, design=design, target=target, cap=cap)
        left = _work(study, people, at_once or people, drop_out, chance)
        data = dataset.load(study)
    rated = pd.concat([data.ratings(arm).assign(arm=arm) for arm in ARMS], ignore_index=True)
    first_arms = rated["annotator_pk"].map(data.annotators["arm"])
    columns = {
        "row": rated["row"],
        "person": pd.factorize(rated["annotator_pk"])[0],
        "in_context": rated["arm"] == CONTEXT,
        "is_second": rated["arm"] != first_arms,
    }
    return Layout(comments, pd.DataFrame(columns), left)


def _work(study, people, at_once, drop_out, chance):
    """Whoever stops is replaced. More than `people` are recruited only if work is still left."""
    link, cap = invites.open_link(study).path, setup.of(study).cap
    stops_at, finished, left = {}, 0, 0
    while True:
        while len(stops_at) < max(min(at_once, people - finished), 1):
            person = Person(study.workspace, link)
            if person.welcome()["step"] == "end":
                break
            stops_at[person.join()] = chance.randrange(cap) if chance.random() < drop_out else cap
        if not stops_at:
            return left
        person = chance.choice(list(stops_at))
        stop = stops_at[person] <= person.reply["rated"] < cap
        answers = [] if stop else [answer(item, 0) for item in person.hand[:BATCH]]
        person.send(*answers, stop=stop, proceed="interlude" in person.reply)
        if person.way not in (None, "waiting"):
            del stops_at[person]
            finished, left = finished + (person.way == "finished"), left + stop


def rate(layout, generator, shift=SHIFT, carry_over=0.0, spreads=None):
    """Both arms' ratings. `carry_over` is added to the no-context blocks that come second.

    Ratings centre on 0.5, and the few that fall outside 0 to 1 are clipped. That shrinks an effect,
    so effects are stretched first: `shift` is the true shift in score.
    """
    spreads = spreads or Spreads()
    row, person, in_context, is_second = (
        layout.ratings[name].to_numpy() for name in layout.ratings
    )
    severity, response = generator.normal(
        0, [spreads.severity, spreads.response], (person.max() + 1, 2)
    ).T
    of_comment = generator.normal(0, spreads.comment_shift, layout.comments)
    noise = math.sqrt(max(spreads.noise**2 - ROUNDING_VARIANCE, 0))
    spread = math.hypot(spreads.severity, noise, spreads.comment_shift / 2, spreads.response / 2)
    unclipped = math.erf(0.5 / spread / math.sqrt(2))
    effects = (in_context - 0.5) * (shift + of_comment[row] + response[person])
    effects += carry_over * (is_second & ~in_context)
    values = 0.5 + severity[person] + effects / unclipped + generator.normal(0, noise, len(row))
    codes = np.floor(2 * values.clip(0, 1) + generator.random(len(row))).astype(int)
    return {
        arm: RatedArm.of(row[its], codes[its], layout.comments, SCHEME, person[its])
        for arm, its in ((NO_CONTEXT, ~in_context), (CONTEXT, in_context))
    }


def reached(layouts, sets, generator, shift=SHIFT, spreads=None):
    """Coverage and power: how often the interval holds the true shift, and leaves out zero."""
    found = [
        mean_shift(rate(layout, generator, shift, spreads=spreads), SCHEME).mean
        for layout in layouts
        for _ in range(sets)
    ]
    return np.mean([(_covers(each, shift), bool(side_of_zero(each))) for each in found], axis=0)


def _order_found(layouts, sets, generator, carry_over):
    """How often Switches would say that order mattered, and the first blocks hold the shift."""
    reports = [
        order_report(rate(layout, generator, SHIFT, carry_over), SCHEME, layout.began)
        for layout in layouts
        for _ in range(sets)
    ]
    found = [(bool(side_of_zero(r.difference)), _covers(r.first_blocks, SHIFT)) for r in reports]
    return np.mean(found, axis=0)


def _covers(estimate, truth):
    return estimate.low is not None and estimate.low <= truth <= estimate.high


def _is_as_planned(plan, power):
    print(f"power {power:.1%}, where the planner says {plan.expected_power:.1%}", flush=True)
    return abs(power - plan.expected_power) <= 0.1


def _own_plans(wish, at_once, crowds, sets, generator):
    """Whether the studies that the planner itself proposes reach their power."""
    met, proposal, shift = True, planner.propose(wish), wish["shift"]
    for plan in proposal.plans.values():
        size = plan.design, plan.people, plan.comments, plan.target
        layouts = [lay_out(*size, at_once=at_once, seed=n) for n in range(crowds)]
        print(
            f"\n{plan.design}, as planned for a shift of {shift}: {plan.people} people, "
            f"{plan.comments} comments. Count: {[it.ratings['person'].nunique() for it in layouts]}"
        )
        spreads = proposal.wish.spreads
        coverage, power = reached(layouts, sets, generator, shift, spreads)
        print(f"coverage {coverage:.1%}, formula {plan.power:.1%}", end=", ")
        met &= _is_as_planned(plan, power)
    return met


def main(
    people: int = 40,
    comments: int = 600,
    crowds: int = 2,
    sets: int = 500,
    plan_shift: float = SHIFT,
    plan_target: int = 5,
    plan_severity: float = Spreads.severity,
    only_plans: bool = False,
):
    generator, met = np.random.default_rng(1), True
    print(f"A true shift of {SHIFT}. Targets, if counterbalanced: coverage of 92-98%, and order")
    print("reported in at most 8% of studies with no carry-over, and at least 80% with 0.1.")
    print("In both designs: power within 10 points of the planner's.")
    given = planner.propose({"shift": SHIFT, "people": people, "comments": comments})
    few = max(people // 8, 1)
    runs = (("groups", people), ("counterbalanced", people), ("counterbalanced", few))
    for design, at_once in () if only_plans else runs:
        layouts = [
            lay_out(design, people, comments, at_once=at_once, seed=seed) for seed in range(crowds)
        ]
        arms = [layout.ratings.groupby("person")["in_context"].nunique() for layout in layouts]
        print(
            f"\n{design}, {at_once} at once: people who count {[len(each) for each in arms]}, "
            f"in one arm {[int((each == 1).sum()) for each in arms]}, "
            f"stopped early {[layout.left for layout in layouts]}"
        )
        coverage, power = reached(layouts, sets, generator)
        print(f"coverage {coverage:.1%}", end=", ")
        met &= _is_as_planned(given.plans[design], power)
        if design == "counterbalanced":
            met &= 0.92 <= coverage <= 0.98
            for planted in CARRY_OVERS:
                told, first = _order_found(layouts, math.ceil(sets / 2), generator, planted)
                met &= {0: told <= 0.08, 0.1: told >= 0.8}.get(planted, True)
                print(f"carry-over {planted}: reported {told:.1%}, first blocks cover {first:.1%}")
    wish = {"shift": plan_shift, "target": plan_target, "severity": plan_severity}
    return _own_plans(wish, people, crowds, sets, np.random.default_rng(2)) and met


if __name__ == "__main__":
    as_command(main)
