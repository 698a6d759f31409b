"""All of a study's model annotators, for Home, Results, the report and the paper."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from cctk.charts import result_charts
from cctk.findings.document import Block, Figure, Note, Only, Table
from cctk.findings.llm import compared
from cctk.schemes.scheme import ARM_NAMES
from cctk.services.llm import annotators
from cctk.services.llm.annotators import Roster
from cctk.services.llm.comparison import Comparison
from cctk.services.study import dataset
from cctk.services.study.selection import Selected
from cctk.services.study.studies import Study
from cctk.stats import curves
from cctk.stats.alternative_annotator import EPSILON
from cctk.stats.roc import Ranking
from cctk.wording import IN_ARM

TITLE = "Language models as annotators"
_MOST_DRAWN = 4


def blocks(found: Sequence[Comparison], roster: Roster) -> Iterator[Block]:
    yield from _curves(found)
    yield _table(found)
    for each in found:
        yield from compared.cautions(each)
    yield from compared.tried(roster)


def newest(roster: Roster, people: Selected) -> Iterator[Block]:
    """The answer in short. Showing the best annotator would flatter them."""
    yield from compared.summary(Comparison(roster.answering[-1], people), EPSILON)
    yield from compared.tried(roster)


def whole(study: Study) -> Iterator[Block]:
    """Each annotator in full, and then all together. Nothing where none was tried."""
    roster = annotators.roster(study)
    if roster.tried:
        yield from compared.tried(roster)
    if roster.answering:
        people = Selected(dataset.load(study))
        found = [Comparison(each, people) for each in roster.answering]
        for each in found:
            yield from compared.summary(each, EPSILON)
            for part in compared.details(each, EPSILON).values():
                yield from part
        yield from _curves(found)
        yield _table(found)
        yield Only(("report",), [Note(compared.METHOD)])


def _curves(found: Sequence[Comparison]) -> Iterator[Block]:
    drawn = {}
    for each in found[-_MOST_DRAWN:]:
        for arm in each.arms:
            if curve := curves.curve({1: Ranking.of(*each.ranked(arm))}, curves.roc):
                drawn[f"{each.annotator.name}, {IN_ARM[arm]}: {each.roc_auc(arm).value:.3f}"] = (
                    curve
                )
    note = (
        f"Model-labelled scores against people's labels given {IN_ARM[found[0].judged_on]}, on all "
        "the comments that the model rated: it has no folds. Each name ends with the area under "
        "its curve, and chance is dashed."
    )
    if len(found) > _MOST_DRAWN:
        note += f" The {_MOST_DRAWN} newest annotators are drawn."
    if drawn:
        yield Figure("ROC curves of language models", partial(result_charts.roc, drawn), note)
    else:
        yield Note("There is no ROC curve: it needs comments that people found toxic, and others.")


def _table(found: Sequence[Comparison]) -> Table:
    rows = []
    for each in found:
        figures = {f"ROC AUC, {ARM_NAMES[arm].lower()}": each.roc_auc(arm) for arm in each.arms}
        figures |= {"Shift": each.mean_shift, "Correlation with people's shift": each.correlation}
        rows += [
            (each.annotator.name, name, compared.cell(of), of.n) for name, of in figures.items()
        ]
    frame = pd.DataFrame(rows, columns=["Annotator", "Figure", "Value", "n"])
    note = "With 95% intervals over comments. ROC AUC is against the same labels in both arms."
    return Table("Model-labelled scores beside people's", frame, note, wide=True)
