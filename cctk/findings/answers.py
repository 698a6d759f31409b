"""A study's answers so far, in the findings' own sentences, and what to do next."""

from collections.abc import Iterator
from itertools import chain

from cctk.findings import agreement, contents, switches
from cctk.findings.document import Block, Blocks, Caution, Link
from cctk.findings.finding import Finding
from cctk.services.llm import annotators
from cctk.services.study.dataset import Dataset
from cctk.services.study.selection import Selected


def headlines(selected: Selected) -> Iterator[Block]:
    """All that a reader in a hurry needs. A caution that two findings share is given once."""
    effect = [switches.FINDING] if len(selected.data.arms) > 1 else []
    said: set[Block] = set()
    for finding in (contents.FINDING, *effect, agreement.FINDING):
        for block in chain(finding.summary(selected), finding.verdict(selected)):
            if block not in said:
                said.add(block)
                yield block


def by_question(selected: Selected, runs: int) -> Iterator[tuple[Link, Blocks]]:
    """Each question that the study has data on, as a link to its page, and the answer."""
    data = selected.data
    if len(data.labelled_arms) > 1:
        yield Link("switches", "Did context matter?"), _answer(switches.FINDING, selected)
    if not data.all_ratings.empty:
        yield Link("agreement", "Do people agree?"), _answer(agreement.FINDING, selected)
    if runs:
        from cctk.findings.results.headline import answer  # Slow to import, and often not needed.

        yield Link("results", "How do models do?"), answer(data.study)
    if (roster := annotators.roster(data.study)).answering:
        from cctk.findings.llm.overview import newest

        yield Link("results", "Do language models notice?"), newest(roster, selected)


def _answer(finding: Finding, selected: Selected) -> Blocks:
    """Of the verdict, only what is in doubt."""
    yield from finding.summary(selected)
    yield from (block for block in finding.verdict(selected) if isinstance(block, Caution))


def next_step(data: Dataset, runs: int) -> tuple[str, Link]:
    if data.comments.empty:
        return contents.NO_COMMENTS, Link("import_data", "Import comments")
    if not data.labelled_arms:
        return "No comment is rated yet.", Link("invite", "Invite annotators")
    is_collecting = data.study.state == "open" and (data.annotators["source"] == "browser").any()
    if is_collecting and any(
        (data.labels[f"ratings_{arm}"] < data.study.target).any() for arm in data.arms
    ):
        return contents.completeness(data), Link("monitor", "Watch the ratings arrive")
    if data.study.is_sample:
        reason = "The sample is for looking around. Your own study starts with a file of comments."
        return reason, Link("import_data", "Start your own study")
    if not runs:
        return "No model has been trained on these labels.", Link("training", "Train a model")
    return "The report has these answers in full.", Link("report", "Get the report")
