"""A whole study as one file, which restores in any workspace."""

import re
from pathlib import Path
from typing import Any, BinaryIO, get_args

from cctk.bundles import archive_file
from cctk.bundles.archive_file import Archive
from cctk.errors import ConflictError
from cctk.schemes.scheme import Scheme
from cctk.services.annotation import languages
from cctk.services.llm import annotators
from cctk.services.runs import runs
from cctk.services.study import questionnaire, studies
from cctk.services.study.studies import State, Study
from cctk.services.transfer import staging
from cctk.services.transfer.staging import Progress, Staging
from cctk.services.workspace.workspace import Workspace
from cctk.store import archive_rows
from cctk.store.archive_rows import Loader, UnsoundError
from cctk.store.run_rows import RUNS

_COUNTED = ("ratings", "annotators", "runs")
_RUN_KEY = re.compile(r"[0-9a-f]{8,64}")
_ROWS_SHARE = 0.8


def write(study: Study, file: BinaryIO) -> None:
    """The rows are those of one moment, while annotators carry on."""
    with study.db.read() as tx:
        # Only its own runs' folders: an older study with the same `pk` may have left others.
        models = [study.folder("models") / row["key"] for row in RUNS.find(tx, study_pk=study.pk)]
        archive_file.write(file, archive_rows.dump(tx, study.pk), study.folder(), models)


def restore(
    workspace: Workspace, name: str, path: Path, progress: Progress, *, dry_run: bool = False
) -> dict[str, int]:
    """Make a new study from an archive. Gives the numbers of its main kinds of row."""
    with archive_file.opened(path) as source, staging.turn(workspace, name, progress):
        if studies.find(workspace, name):
            raise ConflictError(
                f'There is already a study named "{name}", and an archive makes a new one. '
                "Choose another name."
            )
        try:
            old_pk, scheme, columns = _study_row(source)
            to_rate = sum(batch["is_target"].true_count for batch in source.batches("comments"))
            if not dry_run:
                with staging.begin(workspace, name, scheme, path.name, True, **columns) as staged:
                    _load(staged, source, Loader(old_pk, staged.study_pk), progress)
        except (ValueError, AttributeError, KeyError, TypeError, OverflowError) as error:
            raise archive_file.damaged(path.name, str(error)) from error
        return {"comments": to_rate} | {table: source.size_of(table) for table in _COUNTED}


def _study_row(source: Archive) -> tuple[int, Scheme, dict[str, Any]]:
    if unknown := source.tables.keys() - archive_rows.archived_tables().keys():
        raise UnsoundError(f"it has tables that this release does not know: {unknown}")
    if source.size_of("studies") != 1:
        raise UnsoundError("it does not hold one study")
    row = archive_rows.study_columns(next(source.batches("studies")))
    scheme = Scheme.from_json(row["scheme"])
    conditions = (
        None not in row.values(),
        row["state"] in get_args(State),
        1 <= row["target"] <= studies.MAX_TARGET,
        isinstance(row["settings"], dict),
        scheme.codes and list(scheme.raw_codes) == sorted(set(map(int, scheme.raw_codes))),
    )
    if not all(conditions):
        raise UnsoundError("the study's settings are not valid")
    languages.check_stored(row["settings"])
    questionnaire.check_stored(row["settings"])
    own = ("pk", "name", "scheme", "visible")
    columns = {name: value for name, value in row.items() if name not in own}
    # Who may see a study is for its new owner to say.
    columns["settings"].pop("visitors", None)
    return row["pk"], scheme, columns


def _load(staged: Staging, source: Archive, loader: Loader, progress: Progress) -> None:
    total, done = sum(map(source.size_of, loader.order())), 0
    for table in loader.order():
        for batch in source.batches(table):
            progress(_ROWS_SHARE * done / total, f"Restoring {table.replace('_', ' ')}")
            with staged.write() as tx:
                loader.insert(tx, table, batch)
            done += len(batch)
            staged.pause()
    while loader.has_links:
        with staged.write() as tx:
            loader.link_some(tx)
        staged.pause()
    study = studies.get_by_pk(staged.workspace, staged.study_pk)
    if not all(_RUN_KEY.fullmatch(run.key) for run in runs.all_runs(study)):
        raise UnsoundError("a run's folder leads out of the study")
    annotators.check_stored(study)
    for fraction in source.unpack_files(study.folder()):
        progress(_ROWS_SHARE + (1 - _ROWS_SHARE) * fraction, "Unpacking saved models")
        with staged.write():  # Shows that the import is still alive.
            pass
    with staged.commit({}):
        pass
