"""Agreement on each question, features by level, and which features occur together."""

from cctk.findings import features
from cctk.ui.analysis import filters
from cctk.ui.analysis.blocks import show_blocks
from cctk.ui.analysis.live import live
from cctk.ui.session import require_study, start_page, stop_empty

start_page("features")
study = require_study()
if not study.scheme.features:
    stop_empty("This study's scheme has no features. `detoxis` is one that has.", "agreement")

current = live(study)
selected = current.selected(filters.choose(current, features.METHOD, codings=False))
if not any(report.described for report in selected.questions.values()):
    stop_empty(f"{features.NO_FEATURES} Collect some, or widen any filters.", "invite")
show_blocks(features.FINDING.blocks(selected))
