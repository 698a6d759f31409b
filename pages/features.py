"""Agreement on each question, features by level, and which features occur together."""

from cctk.findings import features
from cctk.ui import choices
from cctk.ui.analysis import filters
from cctk.ui.analysis.blocks import show, show_summary
from cctk.ui.analysis.live import live
from cctk.ui.session import require_study, start_page, stop_empty

start_page("features")
study = require_study()
if not study.scheme.features:
    stop_empty("This study's scheme has no features. `detoxis` is one that has.", "agreement")

current = live(study)
selected = current.selected(filters.choose(current, features.METHOD, codings=False))
arms = [arm for arm in features.of(selected) if arm.report.described]
if not arms:
    stop_empty(f"{features.NO_FEATURES} Collect some, or widen any filters.", "invite")

show_summary([sentence for arm in arms for sentence in arm.summary()], leading=2)
TABS = {
    "By level": (features.Findings.by_level, ""),
    "Together": (features.Findings.together, "No comment has two features."),
    "Agreement": (features.Findings.agreement, "Agreement needs two ratings of one comment."),
}
tabs = choices.tabs(list(TABS), key="features_tab")
for tab, (part, if_empty) in zip(tabs, TABS.values(), strict=True):
    with tab:
        show(*([block for arm in arms for block in part(arm)] or [if_empty]))
