from cctk.ui import choices
from cctk.ui.annotation import (
    check_forms,
    copy_forms,
    language_forms,
    questionnaire_forms,
    setup_forms,
)
from cctk.ui.session import require_study, start_page

start_page("study_setup")
study = require_study()
setup_forms.summary(study)

SECTIONS = {
    "Assignment": setup_forms.assignment,
    "Consent and guidelines": setup_forms.consent_and_guidelines,
    "Card language": language_forms.section,
    "Questionnaire": questionnaire_forms.section,
    "Checks": check_forms.section,
    "Wellbeing": setup_forms.wellbeing,
    "Prolific": setup_forms.prolific,
    "Copy": copy_forms.copy,
    "Delete": copy_forms.delete,
}
for tab, draw in zip(choices.tabs(list(SECTIONS), key="setup_tab"), SECTIONS.values(), strict=True):
    with tab:
        draw(study)
