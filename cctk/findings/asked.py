"""What `agreement` and `switches` show for their options, as a command and from Python."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from cctk.findings import agreement, annotators, features, groups, mixed, switches
from cctk.findings.document import Blocks, Caution
from cctk.findings.finding import Finding, Part
from cctk.services.study.groupings import grouping
from cctk.services.study.selection import Selected
from cctk.stats.mixed import MixedModel


@dataclass(frozen=True)
class Asked:
    selected: Selected
    parts: Sequence[Finding | Part]

    def blocks(self) -> Blocks:
        data, whole = self.selected.data, self.selected.whole
        if data.comments.empty and whole and not whole.comments.empty:
            yield Caution("No comment meets the conditions.")
        for part in self.parts:
            yield from part.blocks(self.selected)

    def to_json(self) -> dict[str, Any]:
        return {k: value for part in self.parts for k, value in part.to_json(self.selected).items()}

    def with_model(self, model: MixedModel) -> "Asked":
        part = Part("Mixed model", partial(mixed.blocks, model=model), lambda _: model.to_json())
        return Asked(self.selected, [*self.parts, part])


def of_agreement(selected: Selected, by_annotator: bool) -> Asked:
    parts: list[Finding | Part] = [agreement.FINDING, features.FINDING]
    if by_annotator:
        parts.append(Part("Annotators", partial(annotators.blocks, named=True), annotators.to_json))
    return Asked(selected, parts)


def of_switches(selected: Selected, by: Sequence[str]) -> Asked:
    parts: list[Finding | Part] = [switches.FINDING]
    for key in by:  # A wrong one is refused before anything is shown.
        grouping(selected, key)
    if by:
        parts.append(Part("By", partial(groups.blocks, by=by), partial(groups.to_json, by=by)))
    return Asked(selected, parts)
