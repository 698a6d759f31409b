"""How runs stand to each other: which are comparable, which leads, and what each is called.

Runs made on the same data and splits form a set. Headlines are about one set, the main one.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from cctk.errors import ConflictError
from cctk.models.config import RunConfig
from cctk.services.runs.evaluation import ALL, summary
from cctk.services.runs.runs import Run

MAX_RUNS = 8
"""How many are shown side by side."""


def sets(runs: Iterable[Run]) -> list[list[Run]]:
    """The sets, the main one first, each without its repeated runs.

    The main set has a finished run with the usual number of folds, or as near to it as any. Among
    such sets it is on the newest data, and among those it has the most finished runs.
    """
    grouped = defaultdict(list)
    for run in without_repeats(runs):
        grouped[run.data_fingerprint, run.splits_fingerprint].append(run)
    first_run_on: dict[str, int] = {}
    for run in sorted((run for peers in grouped.values() for run in peers), key=lambda r: r.pk):
        first_run_on.setdefault(run.data_fingerprint, run.pk)

    def weight(peers: list[Run]) -> tuple[int, ...]:
        finished = sum(run.status == "done" for run in peers)
        folds = min(peers[0].config.folds, RunConfig.folds) if finished else 0
        data_age = first_run_on[peers[0].data_fingerprint]
        return folds, data_age, finished, max(run.pk for run in peers)

    return sorted(grouped.values(), key=weight, reverse=True)


def without_repeats(runs: Iterable[Run]) -> list[Run]:
    """Of runs with the same options, data and splits, the newest of those that got furthest."""
    runs = list(runs)
    kept = {}
    for run in sorted(runs, key=lambda run: (len(run.folds), run.pk)):
        # Imported predictions may differ under one name, so they are never repeats.
        kept[run.pk if run.is_imported else (run.config, run.data_fingerprint)] = run.pk
    return [run for run in runs if run.pk in kept.values()]


def contenders(runs: Iterable[Run]) -> list[Run]:
    """The main set's finished runs, best first. An unfinished run could lead by one easy fold."""
    peers = sets(runs)[0]
    return sorted([run for run in peers if run.status == "done"] or peers, key=_place)


def best_first(runs: Iterable[Run]) -> list[Run]:
    """All of these runs: the contenders, and then the rest."""
    runs = list(runs)
    leading = {run.pk for run in contenders(runs)} if runs else set()
    return sorted(runs, key=lambda run: (run.pk not in leading, _place(run)))


def names(runs: Sequence[Run], *, plain: bool = False) -> dict[int, str]:
    """Each run's name, marked if it is unfinished, a repeat or not comparable with the others."""
    originals, mixed = {run.pk for run in without_repeats(runs)}, are_mixed(runs)
    named = {}
    for run in runs:
        parts = [run.plain_name if plain else run.name]
        if run.status != "done":
            parts.append(f"{len(run.folds)} of {run.config.folds} folds")
        elif run.pk not in originals:
            parts.append("repeated later")
        if mixed:
            parts.append(set_name(run))
        named[run.pk] = " · ".join(parts)
    return named


def require_comparable(run: Run, other: Run) -> None:
    if not run.comparable_with(other):
        raise ConflictError(
            f"{run.plain_name} and {other.plain_name} are not comparable: they were made on "
            "different data or splits. Train both again, with the same seed and number of folds."
        )


def are_mixed(runs: Sequence[Run]) -> bool:
    return not all(run.comparable_with(runs[0]) for run in runs)


def set_name(run: Run) -> str:
    return f"set {run.data_fingerprint[:3]}{run.splits_fingerprint[:3]}"


def _place(run: Run) -> tuple[bool, float]:
    """The key to sort by. Level runs come first, since CEM cannot be set against ROC AUC."""
    goal = run.config.goal
    return not goal.has_levels, -(summary(run)[ALL].metrics[goal.ranked_by].value or 0)
