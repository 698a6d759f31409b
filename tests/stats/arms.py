"""Arms and schemes for tests of the statistics."""

import numpy as np

from cctk.schemes.scheme import Code, Scheme, load_scheme
from cctk.stats.rated import RatedArm

CCTK = load_scheme()


def graded(codes, label_rule="median"):
    """A scheme in which nothing is clipped and every code but the first is toxic."""
    meanings = ["non_toxic", *["toxic"] * (len(codes) - 1)]
    return Scheme(
        "graded",
        "How toxic?",
        label_rule,
        tuple(
            Code(code, f"level {code}", "", meanings[place], code, place / (len(codes) - 1))
            for place, code in enumerate(codes)
        ),
    )


def arm_of(code_lists, scheme=CCTK, known=True, labels=None, first=0):
    """One list of raw codes a comment. The nth is annotator `first` + n's, and None is missing."""
    cells = [
        (row, code, person)
        for row, codes in enumerate(code_lists)
        for person, code in enumerate(codes, first)
        if code is not None
    ]
    rows, codes, people = np.array(cells, dtype=int).reshape(-1, 3).T
    return RatedArm.of(rows, codes, len(code_lists), scheme, people if known else None, labels)


def arms_of(no_context, context=None, first_in_context=1000, **options):
    """By two groups of people, unless the numbers of those in the context arm start lower."""
    context = [[] for _ in no_context] if context is None else context
    return {
        "no_context": arm_of(no_context, **options),
        "context": arm_of(context, first=first_in_context, **options),
    }


def ragged(random, comments=30, annotators=5, codes=(0, 1, 2, 3)):
    """Random code lists that lean towards each comment's own code, with gaps."""
    usual = random.choice(codes, (comments, 1))
    shape = (comments, annotators)
    given = np.where(random.random(shape) < 0.5, usual, random.choice(codes, shape))
    return np.where(random.random(shape) < 0.35, None, given).tolist()


def leaves(document, path=""):
    """A JSON document as one flat dictionary, which `pytest.approx` can compare."""
    if isinstance(document, list):
        document = dict(enumerate(document))
    if not isinstance(document, dict):
        return {path: document}
    return {
        k: v for key, part in document.items() for k, v in leaves(part, f"{path}/{key}").items()
    }
