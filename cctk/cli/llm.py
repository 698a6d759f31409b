"""`cctk llm`: a language model as an annotator."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cctk.cli.arguments import AsJson, Device, StudyName, Yes, open_study, option
from cctk.cli.output import print_blocks, print_json, print_records, print_text, save_table, tell
from cctk.cli.waiting import work_here
from cctk.errors import InputError

if TYPE_CHECKING:
    from cctk.services.llm.annotators import Annotator
    from cctk.services.llm.comparison import Comparison

commands = typer.Typer(no_args_is_help=True)
app = typer.Typer()
app.add_typer(commands, name="llm", help="Let a language model rate, and compare it with people.")

NewName = Annotated[str, typer.Option("--name", metavar="NAME", help="What to call the annotator.")]
Name = Annotated[str, typer.Argument(metavar="NAME", help="The model annotator's name.")]


@commands.command()
def rate(
    study: StudyName,
    name: NewName,
    server: Annotated[str, option("URL", "Speaks OpenAI's API. A key is in CCTK_LLM_KEY.")] = "",
    model: Annotated[str, option("M", "The server's model.")] = "",
    local: Annotated[str, option("M", "A Hugging Face name or folder, to run here.")] = "",
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="A trial, on this many comments.")
    ] = None,
    prompt: Annotated[Path | None, option("FILE", "Your edit of `cctk llm prompt`.")] = None,
    constrained: Annotated[
        bool,
        typer.Option("--constrained", help="Hold a server to the codes, with no probabilities."),
    ] = False,
    concurrency: Annotated[
        int, typer.Option(metavar="N", min=1, max=64, help="Requests to a server at once.")
    ] = 4,
    device: Device = "auto",
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be sent, and send nothing.")
    ] = False,
) -> None:
    """Ask a model about each comment in each arm. Run it again to resume."""
    from cctk.findings.llm import compared
    from cctk.schemes.scheme import ARM_NAMES
    from cctk.services.llm import annotators, prompts, rating
    from cctk.services.study import dataset

    opened = open_study(study)
    usual = text = prompts.default(opened)
    if (known := annotators.roster(opened).find(name)) and known.definition.source != "import":
        was = known.definition
        text = was.prompt if known.answers or not (server or model or local) else usual
        if not (server or model or local):
            server, model, local = (
                (was.server, was.model, "") if was.server else ("", "", was.model)
            )
            constrained = constrained or was.constrained
        if text != usual and not prompt:
            tell(f'"{known.name}" keeps its own prompt, which is not the usual one of this study.')
    text = _text_of(prompt) if prompt else text
    wanted = rating.defined(text, server=server, model=model, local=local, constrained=constrained)
    plan = rating.plan(dataset.load(opened), annotators.checked_name(name), wanted, limit)
    tell(rating.left_out(opened), plan.notice)
    if dry_run:
        for item in plan.example:
            print_text(f"==== {ARM_NAMES[item.arm]} ====\n{prompts.filled(wanted.prompt, item)}\n")
        return
    annotator, job_pk = rating.start(
        opened, name, wanted, limit=limit, concurrency=concurrency, device=device, held=True
    )
    [job] = work_here(opened.workspace, {job_pk: annotator.name})
    if (found := _comparison(annotators.get(opened, name))).annotator.answers:
        print_blocks([*compared.answers(found), *compared.cautions(found)])
    if job.status != "done":
        tell(job.error or "Cancelled.", "To resume, run the same command again.")
        raise typer.Exit(1)


@commands.command("prompt")
def print_prompt(
    study: StudyName, name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None
) -> None:
    """Print the study's usual prompt, to edit, or the one that an annotator was given."""
    from cctk.services.llm import annotators, prompts

    opened = open_study(study)
    print_text(annotators.get(opened, name).definition.prompt if name else prompts.default(opened))


@commands.command("import")
def import_answers(
    study: StudyName,
    file: Annotated[Path, typer.Argument(help="With columns comment_id, arm and code.")],
    name: NewName,
    model: Annotated[str, option("M", "The model that answered, for the record.")] = "",
    prompt: Annotated[Path | None, option("FILE", "Its prompt, for the record.")] = None,
) -> None:
    """Store answers that a model gave elsewhere."""
    from cctk.services.llm import importing

    text = _text_of(prompt) if prompt else ""
    tell(*importing.import_answers(open_study(study), file, name, model, text))


@commands.command()
def compare(
    study: StudyName,
    name: Name,
    epsilon: Annotated[
        float, option("E", "0.1 for a crowd, 0.15 if skilled, 0.2 for experts.")
    ] = 0.1,
    answers: Annotated[Path | None, option("FILE", "Also write every answer.")] = None,
    as_json: AsJson = False,
) -> None:
    """Its shift and agreement beside people's, and the alternative annotator test."""
    from cctk.findings.llm import compared
    from cctk.services.llm import annotators

    opened = open_study(study)
    found, roster = _comparison(annotators.get(opened, name)), annotators.roster(opened)
    if not found.annotator.answers:
        raise InputError(f'"{name}" has no answers yet. Ask the model first: cctk llm rate')
    if as_json:
        print_json(compared.to_json(found, roster, epsilon))
    else:
        print_blocks(list(compared.blocks(found, roster, epsilon)))
    if answers:
        save_table(found.table(), answers)


@commands.command("list")
def list_annotators(study: StudyName, as_json: AsJson = False) -> None:
    """List the study's model annotators."""
    import pandas as pd

    from cctk.services.llm import annotators

    listed = annotators.roster(open_study(study)).listed
    rows = [(of.name, of.definition.source, of.definition.model, of.answers) for of in listed]
    table = pd.DataFrame(rows, columns=["name", "source", "model", "answers"])
    print_records("annotators", table, as_json)


@commands.command()
def delete(study: StudyName, name: Name, yes: Yes = False) -> None:
    """Delete a model annotator's answers. It still counts as tried."""
    from cctk.services.llm import annotators

    annotator = annotators.get(open_study(study), name)
    if not yes:
        typer.confirm(annotator.deletion, abort=True, err=True)
    annotators.delete(annotator)
    tell(f'Deleted "{annotator.name}".')


def _comparison(annotator: "Annotator") -> "Comparison":
    from cctk.services.llm.comparison import Comparison
    from cctk.services.study import dataset
    from cctk.services.study.selection import Selected

    return Comparison(annotator, Selected(dataset.load(annotator.study)))


def _text_of(path: Path) -> str:
    from cctk.formats.decoding import encoding_of, open_text

    with open_text(path, encoding_of(path)) as file:
        return file.read()
