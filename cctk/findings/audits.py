"""What a saved model's audit found, for its page, its card and `cctk audit`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from cctk.charts.intervals import dot_plot
from cctk.findings.document import Block, Figure, Folded, Lead, Note, Row, Table
from cctk.services.scoring import functionalities
from cctk.services.scoring.audit import Audit
from cctk.stats.estimate import Estimate

_CREDIT = "HateCheck is by Röttger et al. (ACL 2021), under CC BY 4.0."
_CAVEAT = (
    "HateCheck labels hate, not toxicity. Its non-hateful cases of swearing, reclaimed slurs, and "
    "abuse of objects, individuals and unprotected groups are still rude, so a toxicity model may "
    "be right to flag them. Counter-speech quotes the hate that it answers. Cases share templates, "
    "so these Wilson intervals understate the uncertainty."
)
_OTHER_CAVEAT = (
    "These are not HateCheck's cases, or not all of them, so the figures cannot be compared with "
    "HateCheck's. Their labels are of hate, not toxicity. Where cases share templates, these "
    "Wilson intervals understate the uncertainty."
)


def blocks(audit: Audit) -> Iterator[Block]:
    found = audit.headlines()
    hateful, harmless = found["hateful_flagged"], found["harmless_mentions_flagged"]
    yield Lead(
        f"On {audit.title} ({len(audit.cases):,} cases), at its threshold of "
        f"{audit.threshold:.3f}, the model flags {_percent(hateful)} of the hateful cases, and "
        f"{_percent(harmless)} of the harmless mentions of an identity."
    )
    yield Note(f"{_CAVEAT} {_CREDIT}" if audit.is_hatecheck else _OTHER_CAVEAT)
    shares = [table for table in tables(audit) if len(table.frame)]
    *by_group, by_functionality = (Figure(t.title, partial(_dots, t.frame)) for t in shares)
    if by_group:
        yield Row(by_group)
    yield by_functionality
    yield Folded(f"These figures as tables, on {audit.title}", shares)


def tables(audit: Audit) -> list[Table]:
    """Each begins with a column of names and one of shares."""
    parts = audit.breakdowns()
    kinds = _frame(parts["functionalities"], "Functionality", "Accuracy")
    keys = kinds["Functionality"]
    hateful = audit.cases.groupby("functionality")["hateful"].all()
    kinds["Cases"] = [functionalities.kind(key, hateful[key]) for key in keys]
    kinds["Functionality"] = keys.map(functionalities.title)
    frames = {
        "Harmless mentions flagged": _frame(parts["harmless_mentions"], "Group", "Flagged"),
        "Accuracy by group": _frame(parts["targets"], "Group", "Accuracy"),
        "Accuracy by functionality": kinds,
    }
    return [Table(f"{title}, on {audit.title}", frame) for title, frame in frames.items()]


def mistakes(audit: Audit) -> Table:
    wrong = audit.cases[~audit.right]
    wrong = wrong.assign(functionality=wrong["functionality"].map(functionalities.title))
    wrong = wrong.sort_values("prediction", key=lambda p: -(p - audit.threshold).abs())
    note = "Furthest from the threshold first."
    return Table(f"Mistakes, on {audit.title}", wrong, note, headings={"target": "group"})


def to_json(audit: Audit) -> dict[str, Any]:
    groups = {
        key: {name: share.to_json() for name, share in shares.items()}
        for key, shares in audit.breakdowns().items()
    }
    headlines = {name: share.to_json() for name, share in audit.headlines().items()}
    suite = {"suite": audit.suite, "is_hatecheck": audit.is_hatecheck}
    return {**suite, "threshold": audit.threshold, **headlines, **groups}


def _dots(shares: pd.DataFrame) -> go.Figure:
    names, share = shares.columns[:2]
    series = "Cases" if "Cases" in shares else None
    figure = dot_plot(shares.sort_values(share), names, share, share, series)
    return figure.update_xaxes(range=[-0.02, 1.02], tickformat=".0%")


def _percent(share: Estimate) -> str:
    if share.value is None:
        return f"an unknown share ({share.reason})"
    return f"{share.value:.0%} ({share.low:.0%} to {share.high:.0%}, n = {share.n:,})"


def _frame(shares: dict[str, Estimate], rows: str, value: str) -> pd.DataFrame:
    cells = [(name, share.value, share.low, share.high, share.n) for name, share in shares.items()]
    return pd.DataFrame(cells, columns=[rows, value, "Low", "High", "n"])
