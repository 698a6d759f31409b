"""What the runs show, in a sentence or two: whether they notice, the best, and any limits."""

from collections import defaultdict
from collections.abc import Sequence

from cctk.findings.document import Block, Caution, Lead, Note, Only
from cctk.findings.results import caveats, noticing
from cctk.services.runs import comparable
from cctk.services.runs.evaluation import ALL, summary, with_results
from cctk.services.runs.runs import Run, all_runs
from cctk.services.study.studies import Study
from cctk.stats.fold_means import FoldMean
from cctk.stats.metrics import ALL_METRICS


def answer(study: Study) -> list[Block]:
    """The study's answer about models. Empty until a run has finished a fold."""
    return blocks(with_results(all_runs(study)))


def blocks(runs: Sequence[Run]) -> list[Block]:
    if not runs:
        return []
    noticed, best = noticing.answer(runs), finding(runs)
    said = [*noticed, best if noticed else Lead(best), *map(Caution, caveats.notes(runs))]
    if for_visitors := caveats.lessons(runs, named=False):
        named = caveats.lessons(runs, named=True)
        said.append(Only(("page",), [*map(Note, for_visitors)]))
        said.append(Only(("terminal", "report", "paper"), named))
    return said


def finding(runs: Sequence[Run]) -> str:
    """The best contender that predicts levels, and the best that does not."""
    rivals = defaultdict(list)
    for run in comparable.contenders(runs):
        rivals[run.config.goal.ranked_by].append(run)
    said: list[str] = []
    for metric, (best, *rest) in rivals.items():
        title, measured = ALL_METRICS[metric].title, summary(best)[ALL].metrics
        found = measured[metric]
        kind = "other" if said else "comparable"
        claim = f"the highest {title} of {len(rest) + 1} {kind} runs:" if rest else title
        said.append(f"{best.plain_name} has {claim} {found.text()}, over {found.basis}.")
        if found.folds_alike:
            said.append("Its folds are equal, so that interval is too narrow.")
        if not best.config.goal.has_levels:
            said.append(_tuned_f1(measured["f1_tuned"]))
        if best.status != "done":
            said.append(f"It has finished only {len(best.folds)} of {best.config.folds} folds.")
    return " ".join(said)


def _tuned_f1(f1: FoldMean) -> str:
    caveat = f" ({f1.caveat})" if f1.caveat and not f1.reason else ""
    return f"At its tuned threshold, F1 is {f1.text()}{caveat}."
