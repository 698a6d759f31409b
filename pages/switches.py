"""Whether context changed labels by more than noise would, and which ones."""

from cctk.findings import switches
from cctk.services.study.selection import Selection
from cctk.services.study.switched import switched
from cctk.ui.analysis import filters
from cctk.ui.analysis.blocks import show_blocks
from cctk.ui.analysis.live import live
from cctk.ui.analysis.switch_browser import browse
from cctk.ui.session import require_study, start_page, stop_empty

start_page("switches")
study = require_study()
current = live(study)
if len(current.data.arms) == 1:
    stop_empty("This study has one arm, so no label can switch. Add the other.", "study_setup")
selection = filters.choose(current, switches.method(current.data), codings=False)
selected = current.selected(selection)
show_blocks(
    switches.FINDING.blocks(selected), {"browser": lambda: browse(study, selected.once(switched))}
)
if not selected.switches.compared:
    if selection != Selection():
        stop_empty("Widen the filters.")
    stop_empty("Have both arms rate the same comments.", "invite", "import_data")
