"""Making a plan a study's settings, and saying where the two do not fit."""

from dataclasses import asdict, dataclass
from typing import Any

from cctk.schemes.scheme import ARMS
from cctk.services.planning.planner import Plan, Proposal, people_needed
from cctk.services.planning.wishes import USUAL_POWER
from cctk.services.study import setup
from cctk.services.study.studies import Study
from cctk.stats.power import Precision
from cctk.store import dataset_rows, study_rows
from cctk.store.annotation import annotator_rows, check_rows
from cctk.wording import chance, count


@dataclass(frozen=True)
class Fit:
    """What applying a plan would do to a study as it was read."""

    study: Study
    plan: Plan
    settings: dict[str, Any]
    misfits: list[str]

    @property
    def seen(self) -> dict[str, Any]:
        stored = setup.values(self.study)
        return {name: stored[name] for name in self.settings}

    def apply(self) -> Study:
        """All of the settings or none. It is refused if one of them has changed since."""
        return setup.change(self.study, seen=self.seen, **self.settings)


def comments_of(study: Study) -> int:
    """How many can be rated, which those whose text is withheld cannot."""
    with study.db.read() as tx:
        withheld, comments = dataset_rows.withheld_texts(tx, study.pk)
    return comments - withheld


def plan_for(study: Study, proposal: Proposal) -> Plan:
    """The best plan, or that of the study's own design once it can no longer change."""
    with study.db.read() as tx:
        is_fixed = annotator_rows.has_enrolled(tx, study.pk)
    return proposal.plans.get(setup.of(study).design, proposal.best) if is_fixed else proposal.best


def fit(study: Study, proposal: Proposal, plan: Plan) -> Fit:
    wish, chosen = proposal.wish, setup.of(study)
    with study.db.read() as tx:
        gold = check_rows.count(tx, study.pk, "gold")
        is_joined = annotator_rows.has_enrolled(tx, study.pk)
        is_rated = any(study_rows.has_ratings_or_labels(tx, study.pk, arm) for arm in ARMS)
    cap = plan.cap
    while cap - min(gold, cap // chosen.gold_every) < plan.cap:
        cap += 1
    aim = {"shift": wish.shift, "power": wish.power or USUAL_POWER, **asdict(wish.spreads)}
    settings: dict[str, Any] = {"design": plan.design, "target": plan.target, "cap": cap}
    settings |= {"arms": ARMS, "planned": aim}
    if proposal.source("seconds_per_rating") != "assumed":
        settings["seconds_per_comment"] = round(wish.seconds_per_rating)
    expected = settings.get("seconds_per_comment", chosen.seconds_per_comment)
    said = {
        f"People have joined, so the study must keep the {chosen.design} design.": (
            is_joined and plan.design != chosen.design
        ),
        f"The {plan.design} plan has a power of only {chance(plan.expected_power)}.": (
            plan.expected_power < aim["power"]
        ),
        f"The {plan.design} plan costs {plan.cost:,.2f}, which is over the budget.": (
            plan.cost > (wish.budget or plan.cost)
        ),
        f"The study is {study.state}, and takes no ratings until you open it.": (
            study.state != "open"
        ),
        f"People joined with {f'a cap of {chosen.cap:,}' if chosen.cap else 'no cap'}. The new cap "
        "holds for them too, so their work will differ from what they were told.": (
            is_joined and cap != chosen.cap
        ),
        f"The cap counts gold checks, so it is {cap:,}: {plan.cap:,} ratings and "
        f"{count(cap - plan.cap, 'check')}.": cap != plan.cap,
        "The study has had one arm, and the plan turns on both.": len(chosen.arms) < len(ARMS),
        "The study rates parents too. That takes more people and money than the plan counts.": (
            chosen.rate_parents
        ),
        f"The study expects {expected:,} seconds a comment, and the plan's minutes and cost "
        f"assume {wish.seconds_per_rating:g}.": expected != round(wish.seconds_per_rating),
        "The study already has ratings or labels, and the plan starts from none. Ratings count "
        "towards the target, so fewer new people will be let in.": is_rated,
        f"The target falls from {chosen.target}, so ratings made in the app beyond the first "
        f"{plan.target} of a comment stop counting.": is_rated and plan.target < chosen.target,
    }
    misfits = [text for text, applies in said.items() if applies]
    if (comments := comments_of(study)) != plan.comments:
        misfits.insert(0, _other_comments(proposal, plan, comments))
    return Fit(study, plan, settings, misfits)


def _other_comments(proposal: Proposal, plan: Plan, comments: int) -> str:
    text = f"The study has {count(comments, 'comment')} to rate, not the plan's {plan.comments:,}."
    if comments < 2:
        return f"{text} Import them."
    people = int(people_needed(comments, plan.target, plan.cap))
    text += f" As it is, it would take {people:,} people"
    if people > 2:
        precision = Precision.of(plan.design, comments, plan.target, people, proposal.wish.spreads)
        text += f" and have a power of {chance(precision.expected_power(proposal.wish.shift))}"
    if comments < plan.comments:
        advice = f"Import {plan.comments - comments:,} more"
    else:
        advice = f"Copy a sample of {plan.comments:,} to a new study"
    return f"{text}. {advice}, or plan for those that it has (--comments {comments})."
