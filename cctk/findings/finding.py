"""A finding about a study's ratings: what its page, its command and the report all draw."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from cctk.findings.document import Block, Blocks, Tabs
from cctk.services.study.selection import Selected


@dataclass(frozen=True)
class Part:
    """One analysis: a tab on the finding's page, and a stretch of its command and the report."""

    title: str
    blocks: Callable[[Selected], Blocks]
    """A generator function, so that a closed tab costs nothing."""
    to_json: Callable[[Selected], dict[str, Any]] = lambda selected: {}
    """The keys that it adds to the command's JSON, whether or not it `applies`."""
    applies: Callable[[Selected], bool] = lambda selected: True


@dataclass(frozen=True)
class Finding:
    name: str
    summary: Callable[[Selected], Blocks]
    """The answer in sentences, with its cautions."""
    parts: Sequence[Part]
    has_details: Callable[[Selected], bool]
    """False where the summary says all, such as why there is no answer."""
    verdict: Callable[[Selected], Blocks] = lambda selected: ()
    """Whether the answer holds, in sentences. A generator, so that the summary does not wait."""
    evidence: Callable[[Selected], Blocks] = lambda selected: ()
    """What the verdict rests on, drawn above the parts."""

    def blocks(self, selected: Selected) -> Iterator[Block]:
        yield from self.summary(selected)
        yield from self.verdict(selected)
        yield from self.details(selected)

    def details(self, selected: Selected) -> Iterator[Block]:
        if self.has_details(selected):
            yield from self.evidence(selected)
            parts = [part for part in self.parts if part.applies(selected)]
            yield Tabs(f"{self.name}_tab", {part.title: part.blocks(selected) for part in parts})

    def to_json(self, selected: Selected) -> dict[str, Any]:
        return {key: value for part in self.parts for key, value in part.to_json(selected).items()}
