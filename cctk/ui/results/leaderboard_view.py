"""The parts of the Leaderboard page: what enters, the standings, and writing a submission."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from cctk.errors import for_page
from cctk.findings import leaderboard
from cctk.formats import gold, submissions
from cctk.formats.files import READABLE
from cctk.schemes.scheme import Scheme, load_scheme
from cctk.services.runs.comparable import MAX_RUNS
from cctk.services.runs.runs import Run
from cctk.services.scoring import entries, inference_client, saved_models
from cctk.services.scoring.board import Board
from cctk.services.scoring.entries import Entry
from cctk.services.scoring.saved_models import SavedModel
from cctk.services.study.studies import Study
from cctk.stats.scorecard import DETECTION_METRICS, SCORECARD
from cctk.ui import choices, uploads
from cctk.ui.analysis.blocks import show_blocks
from cctk.ui.results import controls
from cctk.ui.text import plain, show_finding
from cctk.ui.widgets import file_stem, offer_file

Kept = TypeVar("Kept")

_TABLE_MB, _SUBMISSION_MB = 20, 2
"""The server reads these files itself, so a large one would hold up annotators."""
_SCALES = {"": "Decide by the file", entries.CODES: "Levels", entries.BINARY: "Toxic or not"}


def ask(study: Study | None, runs: list[Run]) -> Board | None:
    """The board, once there is a gold file and something to score."""
    left, right = st.columns(2)
    with left:
        given = uploads.kept("Gold labels", key="gold", type=READABLE, max_upload_size=_TABLE_MB)
    with right:
        submitted = uploads.kept(
            "Submissions",
            key="submissions",
            accept_multiple_files=True,
            max_upload_size=_SUBMISSION_MB,
        )
    with st.container(horizontal=True):
        schemes = _schemes(study)
        name = choices.kept(st.selectbox, "Scheme", list(schemes), key="scheme", width=180)
        held = choices.kept(st.selectbox, "Submissions hold", _SCALES, key="scale", width=200)
        chosen = controls.pick_runs(runs, [], "Our own runs", "leaderboard") if runs else []
        fold = controls.pick_fold(chosen, "leaderboard_fold") if chosen else None
    if not given or not (submitted or chosen):
        return None

    def board() -> Board:
        with uploads.saved(*given) as [gold_path], uploads.saved(*submitted) as paths:
            labels = gold.read(gold_path, schemes[name])
            entered = entries.of_files(paths, labels, held or None)
        ours = [
            entries.of_run_on_gold(saved_models.of(run, fold), labels, _predict) for run in chosen
        ]
        return Board(labels, entered + ours)

    files, run_keys = [each.file_id for each in given + submitted], [run.key for run in chosen]
    return _kept("leaderboard", (files, schemes[name], held, run_keys, fold), board)


@st.fragment
def show_standings(board: Board) -> None:
    for warning in board.warnings:
        st.warning(plain(for_page(warning)))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        offered = controls.metric_titles(SCORECARD if board.has_levels else DETECTION_METRICS)
        metric = choices.kept(st.selectbox, "Rank by", offered, key="rank_by", width=180)
        every_run = choices.kept(
            st.toggle, "Every run, not only each team's best", key="every_run", default=False
        )
    slots = {"features": lambda: _features(board, metric, teams=not every_run)}
    show_blocks(leaderboard.blocks(board, metric, teams=not every_run), slots)


def write_submission(runs: list[Run]) -> None:
    model = controls.pick_model(runs, "submission")
    label = "A table of comments. It needs no labels"
    given = uploads.kept(label, key="comments to label", type=READABLE, max_upload_size=_TABLE_MB)
    with st.container(horizontal=True):
        mapping = controls.ask_columns("submission")
    binary = model.gives_levels and choices.kept(
        st.toggle, "Only toxic or not", key="only_flags", default=False
    )
    if not given:
        return
    [upload] = given

    def answers() -> Entry:
        with uploads.saved(upload) as [path]:
            return entries.of_run(model, entries.read_comments(path, mapping), _predict, mapping)

    entry = _kept("submission entry", (upload.file_id, model.folder, mapping), answers)
    show_finding(
        f"{model.plain_name}, finds {entry.flagged.sum():,} of {len(entry.flagged):,} toxic."
    )
    for warning in entry.warnings:
        st.warning(plain(for_page(warning)))
    task = submissions.DETECTION if binary or entry.levels is None else submissions.GRADING
    name = f"{file_stem(model.run.config.model)}_run{model.run.pk}_task{task}.tsv"
    offer_file("Download the submission", entry.to_text(binary), name, type="primary")


def _schemes(study: Study | None) -> dict[str, Scheme]:
    """The open study's comes first if its labels are levels."""
    offered = [load_scheme("detoxis"), *([study.scheme] if study else [])]
    if study and study.scheme.label_rule == "median":
        offered.reverse()
    return {scheme.name: next(s for s in offered if s.name == scheme.name) for scheme in offered}


def _kept(key: str, asked: object, make: Callable[[], Kept]) -> Kept:
    """What `make` gives, made again only when something else is asked."""
    if st.session_state.get(key, [None])[0] != asked:
        with st.spinner("Scoring", show_time=True):
            st.session_state[key] = (asked, make())
    return st.session_state[key][1]


def _predict(model: SavedModel, texts: list[str], parents: list[str], levels: bool) -> list[float]:
    return inference_client.predict(model.folder, list(zip(texts, parents, strict=True)), levels)


def _features(board: Board, metric: str, *, teams: bool) -> None:
    by_name = {each.entry.name: each for each in board.ranking(metric, teams=teams)}
    chosen = list(by_name)[: leaderboard.LEADERS]
    if not board.gold.features.empty:
        chosen = st.multiselect("Runs", by_name, chosen, max_selections=MAX_RUNS)
    if chosen:
        show_blocks(leaderboard.by_feature(board, [by_name[name] for name in chosen], metric))
    else:
        st.info("Choose a run.")
