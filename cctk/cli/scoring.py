"""Commands that use a run's saved model."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cctk.cli.arguments import AsJson, Fold, Roles, RunNumber, open_model, option, pairs
from cctk.cli.output import ProgressLine, print_blocks, print_json, print_text, tell
from cctk.errors import InputError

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
        tell(f"{model.run.name} does not read the parent.")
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
    tell(f"{model.name}, {verdict} at its threshold of {model.threshold:.3f}.")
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
    return print_blocks([model.name, *audits.blocks(found)])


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
    tell(f"{model.name}, is in {out}. Its {CARD_FILE} says how to load it.")
