"""The pages, in the order that a study needs them, and which of them are listed."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import streamlit as st

from cctk.services.study import activity
from cctk.services.study.studies import Study
from cctk.settings import app_root

if TYPE_CHECKING:
    from cctk.ui.session import Viewer

Need = Literal["nothing", "a study", "two arms", "features"]


@dataclass(frozen=True)
class Page:
    """`pages/<name>.py`, served at `/<name>`."""

    name: str
    title: str
    icon: str
    needs: Need = "a study"
    """Without it the page is not listed, though its address and links to it still work."""
    for_visitors: bool = False


Entry = list[Page]
"""One line of the sidebar, which opens its first page. Several pages are shown as tabs."""

SIDEBAR: dict[str, list[Entry]] = {
    "": [[Page("home", "Home", "home", "nothing", for_visitors=True)]],
    "Collect": [
        [Page("planner", "Planner", "calculate", "nothing")],
        [Page("import_data", "Import", "upload_file", "nothing")],
        [Page("study_setup", "Set-up", "tune")],
        [Page("invite", "Invite", "link"), Page("access", "Access", "key", "nothing")],
        [Page("monitor", "Monitor", "monitoring")],
    ],
    "Analyse": [
        [Page("dataset", "Dataset", "table_rows", for_visitors=True)],
        [
            Page("agreement", "Agreement", "handshake", for_visitors=True),
            Page("features", "Features", "checklist", "features", for_visitors=True),
            Page("annotators", "Annotators", "groups"),
            Page("adjudicate", "Adjudicate", "gavel"),
            Page("paradox", "Paradox lab", "science", "nothing", for_visitors=True),
        ],
        [Page("switches", "Switches", "swap_vert", "two arms", for_visitors=True)],
    ],
    "Models": [
        [
            Page("training", "Training", "model_training"),
            Page("needs_context", "Needs context", "low_priority", "two arms"),
        ],
        [Page("language_models", "Language models", "smart_toy")],
        [
            Page("results", "Results", "show_chart", for_visitors=True),
            Page("audit", "Audit", "fact_check"),
            Page("leaderboard", "Leaderboard", "leaderboard", "nothing"),
        ],
        [
            Page("demo", "Demo", "chat", for_visitors=True),
            Page("scoring_api", "Scoring API", "api"),
        ],
    ],
    "Share": [
        [Page("report", "Report", "description")],
        [Page("export_data", "Export", "download")],
    ],
}
PAGES = [page for entries in SIDEBAR.values() for entry in entries for page in entry]
BY_NAME = {page.name: page for page in PAGES}


def page(name: str) -> st.Page:
    return st.Page(
        app_root() / "pages" / f"{name}.py",
        title=BY_NAME[name].title,
        icon=f":material/{BY_NAME[name].icon}:",
        url_path=name,
        default=name == "home",
    )


def allows(viewer: "Viewer", name: str) -> bool:
    return viewer.can_change or BY_NAME[name].for_visitors


def listed(viewer: "Viewer", study: Study | None) -> dict[str, list[Entry]]:
    """`SIDEBAR`, cut down to what this viewer can use with this study."""
    has: dict[Need, bool] = {
        "nothing": True,
        "a study": study is not None,
        "two arms": study is not None and activity.uses_both_arms(study),
        "features": study is not None and bool(study.scheme.features),
    }
    sections: dict[str, list[Entry]] = {}
    for section, entries in SIDEBAR.items():
        for entry in entries:
            if usable := [each for each in entry if has[each.needs] and allows(viewer, each.name)]:
                sections.setdefault(section, []).append(usable)
    return sections
