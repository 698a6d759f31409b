"""Commands that use a run's saved model, a shared task's among them."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cctk.cli.arguments import AsJson, Fold, Roles, RunNumber, open_model, option, pairs
from cctk.cli.output import ProgressLine, print_blocks, print_json, print_text, tell
from cctk.errors import InputError

if TYPE_CHECKING:
    from cctk.services.scoring.saved_models import SavedModel

app = typer.Typer()

_WORDS_SHOWN = 10


@app.command()
def score(
    run: RunNumber,
    text: Annotated[str, typer.Argument(help="The comment.")],
    parent: Annotated[str, typer.Option(help="The comment that it replies to.")] = "",
    fold: Fold = None,
    words: Annotated[bool, typer.Option("--words", help="Show which words moved it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print the probability that a comment is toxic."""
    from cctk.models.scorer import load_model
    from cctk.stats.attribution import attribute

    if not text.strip():
        raise InputError("The comment is empty. Give some text to score.")
    model = open_model(run, fold)
    if parent and not model.reads_parent:
        tell(f"{model.run.plain_name} does not read the parent.")
        parent = ""
    scorer = load_model(model.folder)
    probability = scorer.score(text, parent)
    flagged = probability >= model.threshold
    found = {"probability": probability, "fold": model.fold, "threshold": model.threshold}
    level = scorer.levels([text], [parent])[0] if model.gives_levels else None
    found |= {} if level is None else {"level": level}
    moved = {}
    if words:
        both = attribute(lambda asked: scorer.score_many(*zip(*asked, strict=True)), text, parent)
        moved = asdict(both)
    if as_json:
        return print_json(found | {"flagged": flagged} | ({"words": moved} if words else {}))
    print_text(f"{probability:.4f}")
    verdict = "flags it" if flagged else "does not flag it"
    tell(f"{model.plain_name}, {verdict} at its threshold of {model.threshold:.3f}.")
    if level is not None:
        print_text(f"Level {model.level_name(level)}")
    pieces = [(p["effect"], p["text"].strip(), where) for where in moved for p in moved[where]]
    for effect, piece, where in sorted(pieces, key=lambda p: -abs(p[0]))[:_WORDS_SHOWN]:
        print_text(f"{effect:+z.4f}  {where:<7}  {piece}")
    return None


@app.command()
def score_file(
    run: RunNumber,
    file: Annotated[Path, typer.Argument(help="A table with a text column, and perhaps parent.")],
    out: Annotated[Path, option("FILE", "Where to write it with predictions.")],
    roles: Roles = None,
    fold: Fold = None,
) -> None:
    """Score each row of a file."""
    from cctk.services.scoring import file_scoring

    mapping = pairs("--map", "ROLE=COLUMN", roles)
    model = open_model(run, fold)
    with ProgressLine() as progress:
        said = file_scoring.score_file(model, file, out, mapping, progress)
    tell(f"{said} The predictions are in {out}.")


@app.command()
def audit(
    run: RunNumber,
    file: Annotated[
        Path | None, typer.Option(help="A copy of test_suite_cases.csv, or cases of your own.")
    ] = None,
    fold: Fold = None,
    as_json: AsJson = False,
) -> None:
    """Test a saved model on HateCheck, and add the outcome to its card."""
    from cctk.findings import audits
    from cctk.services.scoring.audit import perform, stored

    model = open_model(run, fold)
    before = stored(model)
    with ProgressLine() as progress:
        found = perform(model, file, progress)
    for earlier in before:
        fate = "is replaced" if earlier.is_hatecheck == found.is_hatecheck else "stays on its card"
        tell(f"The model's earlier audit on {earlier.title} {fate}.")
    if as_json:
        return print_json(audits.to_json(found))
    return print_blocks([model.plain_name, *audits.blocks(found)])


@app.command()
def model_card(run: RunNumber, fold: Fold = None) -> None:
    """Print a saved model's card, as Markdown."""
    from cctk.exports.model_card import markdown

    print_text(markdown(open_model(run, fold)))


@app.command()
def export_model(
    run: RunNumber,
    out: Annotated[Path, option("FOLDER", "A new or empty folder.")],
    fold: Fold = None,
) -> None:
    """Write a saved model and its card as a folder, for cctk.load_model."""
    from cctk.exports.model_card import CARD_FILE, export

    model = open_model(run, fold)
    export(model, out)
    tell(f"{model.plain_name}, is in {out}. Its {CARD_FILE} says how to load it.")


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
    tell(f"Wrote {len(entry.flagged):,} {kind} to {out}, from {model.plain_name}.")


def _predict(
    model: "SavedModel", texts: list[str], parents: list[str], levels: bool
) -> list[float]:
    with ProgressLine() as progress:
        return model.predict_here(texts, parents, progress, levels=levels)
