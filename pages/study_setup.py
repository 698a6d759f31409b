from cctk.ui import choices
from cctk.ui.annotation import checks, copying, setup
from cctk.ui.session import require_study, start_page

start_page("study_setup")
study = require_study()
setup.summary(study)

SECTIONS = {
    "Assignment": setup.assignment,
    "Consent and guidelines": setup.consent_and_guidelines,
    "Checks": checks.section,
    "Wellbeing": setup.wellbeing,
    "Prolific": setup.prolific,
    "Copy": copying.copy,
    "Delete": copying.delete,
}
for tab, draw in zip(choices.tabs(list(SECTIONS), key="setup_tab"), SECTIONS.values(), strict=True):
    with tab:
        draw(study)
