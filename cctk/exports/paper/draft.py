"""A study's paper before it is set: its topics, macros and floats, and every number in them."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import plotly.graph_objects as go

from cctk.charts import printed
from cctk.errors import ConflictError, InputError
from cctk.exports import small_groups
from cctk.exports.paper import floats, topics, unreleased
from cctk.exports.paper.material import Material, short_runs
from cctk.exports.paper.topics import Topic
from cctk.findings.document import Caution, Figure, Table
from cctk.formats import latex
from cctk.services.background import mixed_model
from cctk.services.study.dataset import Dataset
from cctk.services.study.selection import Selection, select
from cctk.services.transfer.staging import Progress

_LONGEST_NAME = 60


@dataclass(frozen=True)
class Float:
    name: str
    """Of its file and its label. It follows from the title, so a rerun keeps it."""
    block: Table | Figure

    @property
    def path(self) -> str:
        return f"{'tables' if isinstance(self.block, Table) else 'figures'}/{self.name}"

    @cached_property
    def drawing(self) -> go.Figure:
        assert isinstance(self.block, Figure)
        return self.block.draw()

    @cached_property
    def lines(self) -> list[str]:
        """What it shows, to compare. A figure's many points are one checksum."""
        if isinstance(self.block, Table):
            return [*map(" | ".join, floats.cells(self.block)), self.block.note]
        points = " ".join(f"{value:z.6f}" for value in printed.values(self.drawing))
        digest = int(hashlib.sha256(points.encode()).hexdigest()[:12], 16)
        return [f"The points have the checksum {digest}.", self.block.note]


@dataclass(frozen=True)
class Draft:
    material: Material
    methods: Topic
    results: list[Topic]

    @classmethod
    def of(
        cls,
        data: Dataset,
        selection: Selection,
        by: Sequence[str],
        has_mixed: bool,
        progress: Progress = lambda fraction, stage: None,
    ) -> "Draft":
        """It may fit the mixed model, so it is not for the server's process."""
        if data.comments.empty:
            raise ConflictError(f'The study "{data.study.name}" has no comments. Import some.')
        selected = replace(select(data, selection), fewest_people=small_groups.SMALLEST)
        model = None
        if selected.data.comments.empty:
            raise InputError("No comment meets the conditions, so there is no paper. Loosen them.")
        if has_mixed and selected.switches.shift.mean.n:
            progress(0.05, "Fitting the mixed model")
            model = mixed_model.fitted(selected) or mixed_model.fit_here(selected)
        material = Material(selected, selection, by, short_runs(data.study), model)
        results = []
        for done, topic in enumerate(topics.TOPICS):
            progress(0.3 + 0.4 * done / len(topics.TOPICS), "Gathering the findings")
            results.append(topic(material))
        return cls(material, topics.of_methods(material), _each_caution_once(results))

    @cached_property
    def floats(self) -> dict[str, list[Float]]:
        """By their topic's key."""
        found: dict[str, list[Float]] = {topic.key: [] for topic in self.results}
        taken = set()
        for topic in self.results:
            for block in topic.blocks:
                if isinstance(block, Table | Figure):
                    words = latex.spelled(block.title.replace("α", "alpha")).lower()
                    name = "-".join(re.findall("[a-z0-9]+", words))[:_LONGEST_NAME]
                    while Float(name, block).path in taken:
                        name += "-more"
                    found[topic.key].append(Float(name, block))
                    taken.add(found[topic.key][-1].path)
        return found

    def numbers(self) -> dict[str, Any]:
        """Every macro, paragraph, row and figure, by topic: what a rebuild compares."""
        everywhere = unreleased.of_filters(self.material)
        return {
            topic.key: {
                "release_lacks": "; ".join(filter(None, [everywhere, topic.release_lacks])),
                "macros": dict(topic.numbers),
                "text": list(sentences(topic)),
                "floats": {each.path: each.lines for each in self.floats.get(topic.key, ())},
            }
            for topic in (self.methods, *self.results)
        }


def sentences(topic: Topic) -> Iterator[str]:
    for block in topic.blocks:
        if not isinstance(block, Table | Figure):
            yield block if isinstance(block, str) else block.text


def _each_caution_once(results: list[Topic]) -> list[Topic]:
    said: set[Caution] = set()
    found = []
    for topic in results:
        blocks = [of for of in topic.blocks if not (isinstance(of, Caution) and of in said)]
        said |= {of for of in blocks if isinstance(of, Caution)}
        found.append(replace(topic, blocks=blocks))
    return found
