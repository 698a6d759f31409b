"""Findings for a notebook: sentences, tables and figures that display themselves."""

from functools import cached_property
from html import escape
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from cctk.findings.asked import Asked
from cctk.findings.document import Caution, Content, Figure, Table, in_order


class Analysis:
    """What `cctk.agreement` and `cctk.switches` give. Each part is computed when first used."""

    def __init__(self, asked: Asked, report: str) -> None:
        self._asked, self._report = asked, report

    def to_json(self) -> dict[str, Any]:
        """Every number, as the command prints it with `--json`."""
        return self._asked.to_json()

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """By title."""
        return {each.title: each.flat for each in self._blocks if isinstance(each, Table)}

    @property
    def figures(self) -> dict[str, go.Figure]:
        """Plotly figures, by title."""
        return {each.title: each.draw() for each in self._blocks if isinstance(each, Figure)}

    def __getattr__(self, name: str) -> Any:
        """The attributes of the bare report, which these functions gave in earlier releases."""
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(getattr(self._asked.selected, self._report), name)

    def __repr__(self) -> str:
        return "\n\n".join(_text(each) for each in self._blocks if not isinstance(each, Figure))

    def _repr_html_(self) -> str:
        return "".join(_html(each) for each in self._blocks if not isinstance(each, Figure))

    def _ipython_display_(self) -> None:
        """A figure needs an output of its own, which Plotly fits to the kind of notebook."""
        from IPython import get_ipython
        from IPython.display import display

        if not hasattr(get_ipython(), "kernel"):  # In a terminal each would open a browser.
            print(self)
            return
        for block in self._blocks:
            display({"text/html": _html(block), "text/plain": _text(block)}, raw=True)
            if isinstance(block, Figure):
                display(block.draw())

    @cached_property
    def _blocks(self) -> list[Content]:
        return list(in_order(self._asked.blocks(), "report"))


def _text(block: Content) -> str:
    match block:
        case Table():
            rows = block.flat.round(3).to_string(index=False)
            return f"{block.title}\n{rows}\n{block.note}".strip()
        case Figure():
            return f"{block.title}. {block.note}"
        case Caution():
            return f"Caution: {block.text}"
    return block if isinstance(block, str) else block.text


def _html(block: Content) -> str:
    if isinstance(block, Table | Figure):
        rows = block.flat.to_html(index=False, na_rep="–") if isinstance(block, Table) else ""
        inner = f"<h4>{escape(block.title)}</h4>{rows}<p><small>{escape(block.note)}</small></p>"
    else:
        inner = f"<p>{escape(_text(block))}</p>"
    # Notebooks would read users' text between dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{inner}</div>'
