"""What a paper is written from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from cctk.services.runs import comparable, evaluation
from cctk.services.runs.runs import Run, all_runs
from cctk.services.study.selection import Selected, Selection
from cctk.services.study.studies import SAMPLE_NOTICE, Study
from cctk.stats.mixed import MixedModel
from cctk.training.options import ARM_MARKS, learns_from_an_arm

_LONGEST_MODEL = 24


@dataclass(frozen=True)
class ShortRun(Run):
    """A run without its number, which is another in each workspace."""

    short: str

    @property
    def name(self) -> str:
        return self.short

    plain_name = name


def short_runs(study: Study) -> list[ShortRun]:
    """Those with results, best first. Where two would have one name, the later gets a number."""
    runs, taken = [], Counter[str]()
    for run in sorted(evaluation.with_results(all_runs(study)), key=lambda run: run.pk):
        kind, colon, rest = run.config.model.partition(":")
        name = kind + colon + (rest.rpartition("/")[2] if kind.endswith("hf") else rest)
        name = name if len(name) <= _LONGEST_MODEL else f"{name[: _LONGEST_MODEL - 1]}…"
        name += f" {ARM_MARKS[run.config.labels]}" if learns_from_an_arm(run.config) else ""
        name += " + extra" * bool(run.lessons)
        taken[name] += 1
        name += f" ({taken[name]})" if taken[name] > 1 else ""
        runs.append(ShortRun(**vars(run), short=name))
    places = [run.pk for run in comparable.best_first(runs)]
    return sorted(runs, key=lambda run: places.index(run.pk))


@dataclass(frozen=True)
class Material:
    selected: Selected
    selection: Selection
    by: Sequence[str]
    runs: Sequence[ShortRun]
    mixed: MixedModel | None

    @property
    def notices(self) -> list[str]:
        """What must be known of every number."""
        simulated = SAMPLE_NOTICE if self.selected.data.study.is_sample else ""
        return [each for each in (simulated, self.selection.described()) if each]
