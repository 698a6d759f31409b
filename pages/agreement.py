"""How far annotators agree, in each arm and between them."""

from cctk.findings import agreement
from cctk.findings.contents import completeness
from cctk.ui.analysis import filters
from cctk.ui.analysis.blocks import show_blocks
from cctk.ui.analysis.live import live
from cctk.ui.session import require_study, start_page, stop_empty

start_page("agreement")
current = live(require_study())
if current.data.all_ratings.empty:
    stop_empty(
        f"{agreement.NO_RATINGS} Invite annotators, or import some.", "invite", "import_data"
    )

selected = current.selected(filters.choose(current, agreement.method(current.data)))
show_blocks(agreement.FINDING.blocks(selected))
if not selected.agreement.has_overlap:
    stop_empty(
        f"Agreement needs two ratings of one comment. {completeness(selected.data)} "
        "Collect more, or widen any filters."
    )
