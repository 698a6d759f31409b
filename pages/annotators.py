"""Each annotator against the others of their arm."""

from cctk.findings import annotators
from cctk.ui.analysis import filters
from cctk.ui.analysis.blocks import show_blocks
from cctk.ui.analysis.live import live
from cctk.ui.session import require_study, start_page, stop_empty

named = start_page("annotators").sees_annotators
current = live(require_study())
if (current.data.all_ratings["annotator_pk"] < 0).all():
    advice = "Invite annotators, or import ratings with an annotator column."
    stop_empty(f"{annotators.NOBODY_KNOWN} {advice}", "invite", "import_data")

selected = current.selected(
    filters.choose(current, f"{annotators.METHOD}\n\n{annotators.FLAG_METHOD}")
)
if not annotators.groups(selected):
    stop_empty("No known annotator's rating is left. Widen the filters.")
show_blocks(annotators.blocks(selected, named=named))
