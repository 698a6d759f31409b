"""The options, the columns and the outcome of an import."""

import pandas as pd
import streamlit as st

from cctk.errors import InputError
from cctk.formats import archive
from cctk.formats.options import SCALES, Pairs
from cctk.formats.reader import FileReport
from cctk.formats.roles import EXTRA, IGNORE, ROLES
from cctk.scheme import ARM_NAMES, ARMS, load_scheme
from cctk.schemes.reading import BUILT_IN
from cctk.services import import_history
from cctk.services.imports import ImportOptions, ImportReport
from cctk.services.studies import MAX_NAME_LENGTH, Study
from cctk.ui.importing.draft import Draft
from cctk.ui.session import viewer, visible_studies
from cctk.ui.text import plain, show_finding

_SCALE_NAMES = {
    "": "Guess",
    "codes": "The scheme's codes",
    "normalized": "Normalised, 0 to 1",
    "binary": "Binary, 1 is toxic",
}
_ROLE_NAMES = {EXTRA: "keep for filters", IGNORE: "leave out"}
_OWN_SCHEME = "My own file"
_ROLES_IN_SIGHT = 12
_ROLES_OFFERED = 100
_WIDE_CELL = 40
# Messages name the command's options. The longer phrases come first.
_OPTIONS = {
    "Add --arm context": "Set Arm to Context",
    "--arm no_context": "to No context",
    "Leave out --arm": 'Set Arm to "As the file says"',
    "with --arm": "under Arm",
    "--arm": "Arm",
    "with --scale binary or --scale codes": "under Scale",
    "with --map text=COLUMN": "by giving it the role text",
    "with --map code=COLUMN": "by giving it the role code",
    "with --map feature:NAME=COLUMN": "by giving it that feature's role",
    " with --map ignore=COLUMN": "",
    "with --scheme": "with the Scheme",
    "with --recode ": "under Recode values, as ",
    "with --recode": "under Recode values",
    "--recode": "Recode",
    "with --encoding": "on this page",
}


def ask_options(draft: Draft) -> tuple[str, ImportOptions]:
    """The study's name, and how to read the files."""
    known = {study.name: study for study in visible_studies()}
    row = st.container(horizontal=True)
    name = row.selectbox(
        "Into the study",
        list(dict.fromkeys([draft.paths[0].stem[:MAX_NAME_LENGTH], *known])),
        accept_new_options=True,
        key=f"study {draft.key}",
        help="Choose a study to add to, or type the name of a new one.",
    )
    if any(map(archive.is_archive, draft.paths)):
        return name, ImportOptions()
    scheme = language = None
    if name in known:
        draft.feature_names = known[name].scheme.feature_names
    else:
        scheme, language = _ask_scheme(row, draft)
        draft.feature_names = load_scheme(scheme).feature_names
    arms = {path.name: _ask_arm(row, draft, path.name) for path in draft.paths}
    scale = row.selectbox(
        "Scale", ["", *SCALES], format_func=_SCALE_NAMES.__getitem__, key=f"scale {draft.key}"
    )
    with st.expander("Recode values, or name an encoding"):
        recode = st.text_area(
            "Recode, one value a line",
            placeholder="offensive=2\nfine=0\nskipped=",
            key=f"recode {draft.key}",
        )
        encoding = st.text_input("Encoding", placeholder="Such as cp1251", key=f"text {draft.key}")
    return name, ImportOptions(
        map=tuple((role, column) for column, role in draft.roles.items()),
        arm_of_file=tuple((file, arm) for file, arm in arms.items() if arm),
        scheme=scheme,
        language=language,
        scale=scale or None,
        recode=_pairs(recode),
        encoding=encoding.strip() or None,
    )


def show_file(draft: Draft, file: FileReport) -> None:
    """The roles of a file's columns, open to correction, above its first rows."""
    st.subheader(plain(file.name), anchor=False)
    st.caption(plain(file.facts()))
    if not file.roles:
        return
    st.markdown(
        "Check each column's role: `text` is the comment, `code` a rating, and `label` a verdict "
        "of toxic or not."
    )
    columns = sorted(file.roles, key=lambda column: file.roles[column] in (EXTRA, IGNORE))
    if len(columns) <= _ROLES_IN_SIGHT:
        columns = list(file.roles)
    _ask_roles(draft, file, columns[:_ROLES_IN_SIGHT])
    if rest := columns[_ROLES_IN_SIGHT:_ROLES_OFFERED]:
        with st.expander(f"{len(rest)} more columns"):
            _ask_roles(draft, file, rest)
    if not viewer().presenting:
        table = pd.DataFrame(file.preview, columns=list(file.roles), dtype="str")
        wide = [column for column in table if (table[column].str.len() > _WIDE_CELL).any()]
        narrowed = {column: st.column_config.TextColumn(width=280) for column in wide}
        st.dataframe(table, hide_index=True, column_config=narrowed)


def show_outcome(report: ImportReport) -> None:
    if report.refused:
        lines = "\n".join(map(_in_the_words_of_the_page, report.refused))
        st.error(f"**Refused. Nothing is stored until this is settled.**\n\n{plain(lines)}")
    else:
        show_finding(report.sentence())
        st.caption(plain(" ".join(report.details())))
    for warning in report.warnings:
        st.warning(plain(_in_the_words_of_the_page(warning)))


def show_history(study: Study) -> None:
    if len(past := import_history.table(study)):
        st.subheader(plain(f"Imported into {study.name}"), anchor=False)
        st.dataframe(past, hide_index=True)


def _ask_scheme(row: st.delta_generator.DeltaGenerator, draft: Draft) -> tuple[str, str | None]:
    """A new study's scheme and language. Until a scheme's file is there, the page ends here."""
    scheme: str = row.selectbox(
        "Scheme",
        [*BUILT_IN, _OWN_SCHEME],
        key=f"scheme {draft.key}",
        help="cctk rates a comment with and without its parent. detoxis grades it in its thread, "
        "with features. A scheme cannot change later.",
    )
    language = row.text_input("Language", placeholder="Such as es", key=f"language {draft.key}")
    if scheme == _OWN_SCHEME:
        upload = st.file_uploader("The scheme's file", ".toml", key=f"scheme file {draft.key}")
        if upload is None:
            st.stop()
        scheme = str(draft.keep_scheme(upload))
    return scheme, language.strip() or None


def _ask_arm(row: st.delta_generator.DeltaGenerator, draft: Draft, name: str) -> str:
    return row.selectbox(
        "Arm" if len(draft.paths) == 1 else plain(f"Arm of {name}"),
        ["", *ARMS],
        format_func=lambda arm: ARM_NAMES.get(arm, "As the file says"),
        key=f"arm {name} {draft.key}",
        help="For ratings or labels: did their annotators see the parent?",
    )


def _ask_roles(draft: Draft, file: FileReport, columns: list[str]) -> None:
    def choose(column: str, key: str) -> None:
        draft.choose_role(file.roles, column, st.session_state[key])

    features = [f"feature:{name}" for name in draft.feature_names]
    with st.container(horizontal=True):
        for column in columns:
            key, role = f"role {file.name} {column} {draft.key}", file.roles[column]
            score = role if role.startswith("score:") else f"score:{column}"
            st.session_state[key] = role
            st.selectbox(
                plain(column),
                list(dict.fromkeys([*ROLES, score, *features, role])),
                format_func=lambda role: _ROLE_NAMES.get(role, role),
                key=key,
                on_change=choose,
                args=(column, key),
                width=165,
            )


def _pairs(text: str) -> Pairs:
    lines = [line.rpartition("=") for line in text.splitlines() if line.strip()]
    for _, equals, rest in lines:
        if not equals:
            raise InputError(f'Write each recoding as FROM=TO. "{rest}" has no equals sign.')
    return tuple((old, new) for old, _, new in lines)


def _in_the_words_of_the_page(message: str) -> str:
    for option, words in _OPTIONS.items():
        message = message.replace(option, words)
    return message
