"""A plan's design and analysis, as a text to register before any rating is collected."""

import cctk
from cctk.findings import order
from cctk.findings.planning import too_wide
from cctk.services.planning.planner import Plan, Proposal
from cctk.services.planning.wishes import SPREADS, Wish
from cctk.wording import chance

_DESIGNS = {
    "groups": "Each annotator will work in one arm only. The arms will be balanced at random.",
    "counterbalanced": (
        "The design is counterbalanced: each annotator will rate one block in each arm, from "
        "different threads, in an order that is balanced at random."
    ),
}
_LEAVERS = {
    "groups": "The ratings of someone who leaves early will count, and others will do the rest.",
    "counterbalanced": (
        "Whoever leaves before the end of their second block will be left out, replaced, and "
        "counted by order."
    ),
}
_JACKKNIVES = {
    "groups": "over each arm's annotators",
    "counterbalanced": "that leaves out each annotator from both arms at once",
}


def text(proposal: Proposal, plan: Plan) -> str:
    wish, is_simulated = proposal.wish, proposal.pilot and proposal.pilot.study.is_sample
    pilot = "from simulated ratings" if is_simulated else "from a pilot"
    sources = {"given": "our own figure", "pilot": pilot, "assumed": "assumed"}
    spreads = "; ".join(
        f"{str(Wish.model_fields[name].title).lower()} {getattr(wish, name):.3f} "
        f"({sources[proposal.source(name)]})"
        for name in SPREADS
    )
    sections = {
        "Question": (
            "Does seeing the conversation change how toxic people rate a comment? The outcome is "
            "the shift: a comment's mean rating with context minus that without, on a scale from 0 "
            f"to 1, averaged over comments. The smallest shift that matters is {wish.shift:g}, in "
            "either direction."
        ),
        "Design": (
            f"{plan.comments:,} comments will be rated in two arms, alone and with their context, "
            f"by {plan.target} of the annotators in each. {_DESIGNS[plan.design]} Nobody will meet "
            f"a comment twice. Each will give at most {plan.cap:,} ratings besides checks, in "
            f"about {plan.minutes:,.0f} minutes in all."
        ),
        "Sample size": (
            f"We expect to recruit {plan.recruits:,} people, for {plan.people:,} to finish. That "
            f"gives a standard error of {plan.standard_error:.4f}, and a power of "
            f"{chance(plan.expected_power)} for a two-sided t test at 5% (Westfall, Kenny and "
            f"Judd, 2014). It rests on these standard deviations: {spreads}. {too_wide(plan)}"
        ).strip(),
        "Stopping and exclusions": (
            "Collection will stop when every comment has its ratings or was set aside after many "
            "skips, whatever the shift is by then. Answers to checks, and ratings beyond a "
            f"comment's target, will not count. {_LEAVERS[plan.design]} [State any rule for "
            "excluding annotators, such as their accuracy on gold checks.]"
        ),
        "Analysis": (
            "We will report the mean shift with its 95% t interval, and conclude that context "
            "matters if that leaves out 0. Its variance will be the larger of that over comments "
            f"and a jackknife {_JACKKNIVES[plan.design]}. Secondary results are the labels that "
            "switch, beside the number expected from noise, and Krippendorff's α in each arm. "
            + (f"{order.METHOD} " if plan.design == "counterbalanced" else "")
            + f"The plan was made with CCTK {cctk.__version__}."
        ),
    }
    return "\n".join(f"{title}\n{paragraph}\n" for title, paragraph in sections.items())
