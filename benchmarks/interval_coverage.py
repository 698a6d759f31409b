"""How often the 95% intervals of α and of the shift cover the truth, in simulated studies.

    python -m benchmarks.interval_coverage [--studies 2000]

A comment is civil, borderline or toxic, and each kind has its own chances of the four codes.
Context turns some comments into another kind. The true α and shift follow from those chances.
"""

from dataclasses import replace

import numpy as np

from benchmarks.running import as_command
from cctk.schemes.scheme import ARMS, load_scheme
from cctk.stats.categories import Categories
from cctk.stats.coefficients import agreement
from cctk.stats.rated import RatedArm
from cctk.stats.shift import mean_shift

COMMENTS = 500
SCHEME = load_scheme()
CLIPPED = Categories.of(SCHEME)

CODE_CHANCES = np.array(
    [[0.94, 0.02, 0.035, 0.005], [0.68, 0.08, 0.21, 0.03], [0.15, 0.03, 0.55, 0.27]]
)
BORDERLINE = 0.15
# People in both arms, without context only, and with context only.
SHARED_DESIGNS = ((6, 0, 0), (40, 0, 0), (10, 5, 5), (4, 10, 10), (10, 0, 3), (6, 0, 1), (1, 4, 4))
# A comment's kind with context (columns), given its kind without (rows).
CONTEXT_CHANGES = np.array([[0.95, 0.04, 0.01], [0.15, 0.65, 0.2], [0.03, 0.07, 0.9]])


def kind_shares(toxic):
    return np.array([1 - BORDERLINE - toxic, BORDERLINE, toxic])


def true_alpha(toxic, level):
    values = CLIPPED.values[CLIPPED.of_code]
    apart = (values[:, None] - values) ** 2 if level == "interval" else values[:, None] != values
    overall = kind_shares(toxic) @ CODE_CHANCES
    within = kind_shares(toxic) @ (CODE_CHANCES @ apart * CODE_CHANCES).sum(axis=1)
    return 1 - within / (overall @ apart @ overall)


def true_shift(toxic):
    shares = kind_shares(toxic)
    return (shares @ CONTEXT_CHANGES - shares) @ CODE_CHANCES @ CLIPPED.normalised


def draw(random, chances):
    """One index for each row of chances."""
    return (random.random((*chances.shape[:-1], 1)) > chances.cumsum(axis=-1)[..., :-1]).sum(-1)


def rate(random, kinds, annotators, severity=0.0):
    """Everyone rates every comment. Their log odds of a toxic code spread by `severity`."""
    tilt = np.exp(random.normal(0, severity, (annotators, 1)) * CLIPPED.normalised)
    chances = CODE_CHANCES[kinds][:, None] * tilt
    codes = draw(random, chances / chances.sum(axis=-1, keepdims=True))
    rows, people = np.indices(codes.shape)
    return RatedArm.of(rows.ravel(), codes.ravel(), len(kinds), SCHEME, people.ravel())


def covers(estimate, truth):
    return estimate.low is not None and estimate.low <= truth <= estimate.high


def shift_covered(arms, truth):
    """With the annotators known, as two groups, and with them unknown."""
    plain, context = arms
    arms = [plain, replace(context, annotators=context.annotators + plain.annotators.max() + 1)]
    unknown = [replace(arm, annotators=np.full_like(arm.annotators, -1)) for arm in arms]
    shifts = [mean_shift(dict(zip(ARMS, pair, strict=True)), SCHEME) for pair in (arms, unknown)]
    return [covers(shift.mean, truth) for shift in shifts]


def with_effect(random, toxic, annotators):
    kinds = random.choice(3, COMMENTS, p=kind_shares(toxic))
    arms = [rate(random, of, annotators) for of in (kinds, draw(random, CONTEXT_CHANGES[kinds]))]
    found = agreement(arms[0].counts, CLIPPED).coefficients
    levels = ("nominal", "interval")
    alphas = [covers(found[f"alpha_{level}"], true_alpha(toxic, level)) for level in levels]
    return [*alphas, *shift_covered(arms, true_shift(toxic))]


def unequal_annotators(random, toxic, severity):
    kinds = random.choice(3, COMMENTS, p=kind_shares(toxic))
    return shift_covered([rate(random, kinds, 5, severity) for _ in ARMS], 0)


def shared_people(random, both, only_plain, only_context, same_comments):
    """Some people rate in both arms and some in one. Context moves each by their own amount.

    Their severity and their response to context average out, so the true shift is zero.
    """
    size = both + only_plain + only_context
    severity, response = random.normal(0, 0.12, size), random.normal(0, 0.06, size)
    usual = random.uniform(0.3, 0.7, (COMMENTS, 1))
    rows, people = np.indices((COMMENTS, size))
    arms = {}
    for turn, arm in enumerate(ARMS):
        in_both = (people < both) & (same_comments | ((rows + people + turn) % 2 == 0))
        is_plain = (people >= both) & (people < both + only_plain)
        rates = in_both | (people >= both + only_plain if turn else is_plain)
        codes = 2 * (random.random(rows.shape) < usual + severity + turn * response)
        arms[arm] = RatedArm.of(rows[rates], codes[rates], COMMENTS, SCHEME, people[rates])
    return covers(mean_shift(arms, SCHEME).mean, 0)


def main(studies: int = 2000):
    random, met = np.random.default_rng(1), True

    def coverage(study, *design):
        return np.mean([study(random, *design) for _ in range(studies)], axis=0)

    print(f"{studies} studies of {COMMENTS} comments. Target: 92-98% at 5% and 20% toxic.")
    print("toxic  ratings  α nominal  α interval  shift, known  shift, unknown annotators")
    for toxic, annotators in ((0.2, 5), (0.05, 5), (0.2, 3), (0.05, 3), (0.01, 5), (0.01, 3)):
        shares = coverage(with_effect, toxic, annotators)
        met &= toxic < 0.05 or bool(((shares >= 0.92) & (shares <= 0.98)).all())
        print(f"{toxic:5.0%}  {annotators:7}", *(f"{share:11.1%}" for share in shares), flush=True)

    print("\nNo effect, five annotators of unequal severity in each arm. Target: 90% if known.")
    print("toxic  severity  shift, known  shift, unknown annotators")
    for toxic, severity in ((0.2, 0.5), (0.05, 0.5), (0.2, 1.0), (0.05, 1.0)):
        shares = coverage(unequal_annotators, toxic, severity)
        met &= bool(shares[0] >= 0.9)
        print(f"{toxic:5.0%}  {severity:8}", *(f"{share:13.1%}" for share in shares), flush=True)

    print("\nNo effect, people in both arms. Target: 90%, as above.")
    print("in both  no context only  context only  same comments  other comments")
    for design in SHARED_DESIGNS:
        shares = [coverage(shared_people, *design, same) for same in (True, False)]
        met &= min(shares) >= 0.9
        print("{:7}  {:15}  {:12}".format(*design), *(f"{s:14.1%}" for s in shares), flush=True)
    return met


if __name__ == "__main__":
    as_command(main)
