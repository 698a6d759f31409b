"""What is in a study: its comments, their classes and their ratings."""

from functools import partial

import numpy as np
import pandas as pd

from cctk.charts import dataset_charts
from cctk.findings.document import Block, Blocks, Figure, Lead, Row, Slot, Table
from cctk.findings.finding import Finding, Part
from cctk.schemes.scheme import ARM_NAMES, CONTEXT, MEANINGS, NO_CONTEXT, Arm
from cctk.services.study.dataset import Dataset
from cctk.services.study.selection import Selected
from cctk.wording import IN_ARM, count, percent

NO_COMMENTS = "This study has no comments yet."


def subject(data: Dataset) -> str:
    """What kind of study this is, in a sentence."""
    seen = {NO_CONTEXT: "alone", CONTEXT: "with the conversation"}
    ways = ", and ".join(seen[arm] for arm in data.described_arms)
    if not data.labelled_arms:
        return f"Comments to be judged for toxicity {ways}."
    return f"Comments judged for toxicity {ways}."


def summary(data: Dataset) -> str:
    if data.comments.empty:
        return NO_COMMENTS
    ratings = sum(int(counts.sum()) for counts in data.counts.values())
    sentences = [
        f"The study has {count(len(data.comments), 'comment')} and "
        f"{count(ratings, 'rating') if ratings else 'no ratings'}."
    ]
    for arm in data.arms:
        labels, start = data.labels[f"label_{arm}"].dropna(), IN_ARM[arm].capitalize()
        if labels.empty:
            sentences.append(f"{start}, no comment has a label.")
        elif not labels.any():
            sentences.append(f"{start}, none of the {len(labels):,} labelled is toxic.")
        else:
            toxic = f"{labels.sum():,.0f} of {len(labels):,} ({percent(labels.mean(), 1)})"
            sentences.append(f"{start}, {toxic} {'is' if labels.sum() == 1 else 'are'} toxic.")
    return " ".join(sentences)


def completeness(data: Dataset) -> str:
    """How many comments have their full number of ratings."""
    target = data.study.target
    complete = [
        f"{(data.counts[arm].sum(axis=1) >= target).sum():,} {IN_ARM[arm]}"
        for arm in data.described_arms
    ]
    return (
        f"Of {count(len(data.comments), 'comment')}, {' and '.join(complete)} reached the target "
        f"of {count(target, 'rating')}."
    )


def _figures(selected: Selected) -> Blocks:
    """The thesis's figures, each replaced by a reason where the study lacks its data."""
    data = selected.data
    if labelled := {arm: data.labels[f"label_{arm}"] for arm in data.labelled_arms}:
        draw = partial(dataset_charts.classes, {arm: _classes(of) for arm, of in labelled.items()})
        title = "Classes in each arm" if len(labelled) > 1 else "Classes"
        yield Row([Figure(title, draw), _lengths(data)])
        yield rating_counts(data)
        if NO_CONTEXT in data.arms:
            yield _of_parents(data, labelled)
    else:
        yield _lengths(data)
        yield "Classes cannot be drawn, because no comment has a label."
    counts = pd.DataFrame({ARM_NAMES[arm]: tally(data, arm) for arm in data.arms})
    note = "" if data.all_ratings.empty else "A tie is counted as non-toxic."
    yield Table("Counts", counts.rename_axis("Count").reset_index(), note)


def tally(data: Dataset, arm: Arm) -> dict[str, int]:
    labels, ratings = data.labels, data.ratings(arm)
    sizes, (non_toxic, toxic) = labels[f"ratings_{arm}"], _classes(labels[f"label_{arm}"])
    scheme = data.study.scheme
    by_code = zip(scheme.codes, data.counts[arm].sum(axis=0), strict=True)
    unsure = {"Comments with an unsure rating": (labels[f"unsure_{arm}"] > 0).sum()}
    by_level = {
        f"Comments at level {code.code}, {code.name}": (labels[f"level_{arm}"] == code.code).sum()
        for code in scheme.codes
    }
    return {
        "Comments with a rating": (sizes > 0).sum(),
        f"Complete, with {count(data.study.target, 'rating')}": (sizes >= data.study.target).sum(),
        "Non-toxic comments": non_toxic,
        "Toxic comments": toxic,
        "Ties": labels[f"tie_{arm}"].sum(),
        **(by_level if scheme.is_graded else {}),
        "Imported labels": (labels[f"source_{arm}"] == "import").sum(),
        "Adjudicated labels": (labels[f"source_{arm}"] == "adjudication").sum(),
        **(unsure if any(code.meaning == "unsure" for code in scheme.codes) else {}),
        "Known annotators": ratings.loc[ratings["annotator_pk"] >= 0, "annotator_pk"].nunique(),
        "Ratings": len(ratings),
        **{f"Ratings of {code.code}, {code.name}": total for code, total in by_code},
    }


def _classes(labels: pd.Series) -> tuple[int, int]:
    return int((labels == 0).sum()), int((labels == 1).sum())


def _lengths(data: Dataset) -> Block:
    parts = {"Comments": data.texts["text"], "Parents": data.texts["parent"]}
    lengths = {name: texts.str.len().to_numpy() for name, texts in parts.items()}
    present = {name: of[of > 0] for name, of in lengths.items() if of.any()}
    note = (
        "Boxes hold the middle half. Whiskers reach 1.5 boxes further; longer texts are not drawn."
    )
    if not present:
        return "Lengths cannot be drawn, because the comments' texts are withheld."
    title = f"Lengths of {' and '.join(present).lower()}"
    return Figure(title, partial(dataset_charts.lengths, present), note)


def _of_parents(data: Dataset, labelled: dict[Arm, pd.Series]) -> Block:
    parents = data.parents["label_parent"]
    if parents.isna().all():
        return "Classes of parents cannot be drawn, because no parent was rated without context."
    distinct = parents[~data.comments["parent_pk"].duplicated()]
    by_parent = {
        arm: [_classes(labels[parents == parent]) for parent in (0, 1)]
        for arm, labels in labelled.items()
    }
    note = "A parent's label comes from its ratings without context."
    figures = {
        "Classes of parents": partial(dataset_charts.classes, {NO_CONTEXT: _classes(distinct)}),
        "The comment's class by its parent's": partial(dataset_charts.classes_by_parent, by_parent),
    }
    return Row([Figure(title, draw, note) for title, draw in figures.items()])


def rating_counts(data: Dataset) -> Block:
    meanings = np.array([code.meaning for code in data.study.scheme.codes])
    tallies = {
        meaning: {
            arm: np.bincount(counts[counts.any(axis=1)][:, meanings == meaning].sum(axis=1))
            for arm, counts in data.counts.items()
            if counts.any()
        }
        for meaning in MEANINGS
        if meaning in meanings
    }
    if not any(tallies.values()):
        return "Comments cannot be drawn by their ratings, because their labels came without any."
    draw = partial(dataset_charts.rating_counts, tallies)
    return Figure("Comments by their number of each rating", draw)


FINDING = Finding(
    "dataset",
    lambda selected: [Lead(summary(selected.data))],
    has_details=lambda selected: not selected.data.comments.empty,
    parts=[Part("Figures", _figures), Part("Comments", lambda selected: [Slot("comments")])],
)
