"""`cctk evaluate` and `cctk write-submission`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cctk.cli.arguments import AsJson, Fold, Roles, RunNumber, open_model, option, pairs
from cctk.cli.output import ProgressLine, print_blocks, print_json, tell
from cctk.errors import InputError

if TYPE_CHECKING:
    from cctk.services.scoring.saved_models import SavedModel

app = typer.Typer()


@app.command()
def evaluate(
    gold: Annotated[Path, option("FILE", "A table with the gold labels.")],
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="SUBMISSION...", help="Lines of row index, tab, label."),
    ] = None,
    run: Annotated[list[int] | None, option("N", "Also score this run. Repeats.")] = None,
    fold: Fold = None,
    scheme: Annotated[str, typer.Option(help="What the codes mean: a name or a file.")] = "detoxis",
    scale: Annotated[
        str | None, typer.Option(help="Of the submissions: codes, or binary for toxic-or-not.")
    ] = None,
    rank_by: Annotated[str, option("METRIC", "Such as f1 or cem.")] = "f1",
    as_json: AsJson = False,
) -> None:
    """Score submissions and runs against gold labels, and rank the teams."""
    from cctk.findings import leaderboard
    from cctk.formats.gold import read
    from cctk.schemes.scheme import load_scheme
    from cctk.services.scoring import entries
    from cctk.services.scoring.board import Board

    if not files and not run:
        raise InputError("There is nothing to score. Name a submission file, or a --run.")
    labels = read(gold, load_scheme(scheme))
    entered = entries.of_files(files or [], labels, scale)
    for number in dict.fromkeys(run or ()):
        entered.append(entries.of_run_on_gold(open_model(number, fold), labels, _predict))
    board = Board(labels, entered)
    tell(*board.warnings)
    if as_json:
        return print_json(leaderboard.to_json(board, rank_by.lower()))
    return print_blocks(leaderboard.blocks(board, rank_by.lower()))


@app.command()
def write_submission(
    run: RunNumber,
    file: Annotated[Path, typer.Argument(help="A table of comments. It needs no labels.")],
    out: Annotated[Path, option("FILE.tsv", "Where to write it.")],
    binary: Annotated[bool, typer.Option("--binary", help="Toxic-or-not, not levels.")] = False,
    roles: Roles = None,
    fold: Fold = None,
) -> None:
    """Write a run's answer for each row of a file, as a submission."""
    from cctk.atomic_write import replacing
    from cctk.services.scoring import entries

    if out.resolve() == file.resolve():
        raise InputError(f"The submission would overwrite {file.name}. Write it to another file.")
    mapping = pairs("--map", "ROLE=COLUMN", roles)
    model, sheet = open_model(run, fold), entries.read_comments(file, mapping)
    with replacing(out) as written:
        entry = entries.of_run(model, sheet, _predict, mapping)
        written.write(entry.to_text(binary).encode())
    tell(*entry.warnings)
    kind = "toxic-or-not labels" if binary or entry.levels is None else "levels"
    tell(f"Wrote {len(entry.flagged):,} {kind} to {out}, from {model.name}.")


def _predict(
    model: "SavedModel", texts: list[str], parents: list[str], levels: bool
) -> list[float]:
    with ProgressLine() as progress:
        return model.predict_here(texts, parents, progress, levels=levels)
