"""`cctk setup` and `cctk checks`: how a study is annotated."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from cctk.cli.arguments import AsJson, StudyName, open_study, pairs
from cctk.cli.output import print_json, print_records, print_text, tell

app = typer.Typer()


def _option(help_text: str, *names: str, **options: Any) -> Any:
    return typer.Option(*names, help=help_text, show_default=False, **options)


@app.command("setup")
def set_up(
    study: StudyName,
    state: Annotated[Literal["open", "paused", "closed"] | None, _option("For rating.")] = None,
    target: Annotated[int | None, _option("Ratings of each comment in each arm.")] = None,
    cap: Annotated[int | None, _option("The most that one person rates. 0 is no cap.")] = None,
    arm: Annotated[list[str] | None, _option("An arm to use. Repeats.")] = None,
    whole_thread: Annotated[
        bool | None, _option("The context arm sees the whole thread, not only the parent.")
    ] = None,
    language: Annotated[str | None, _option("Of the comments, such as es.")] = None,
    rate_parents: Annotated[bool | None, _option("Rate parents too, without context.")] = None,
    allow_comment_and_parent: Annotated[
        bool | None, _option("Let someone without context get both a comment and its parent.")
    ] = None,
    lease_minutes: Annotated[int | None, _option("How long an idle person keeps work.")] = None,
    seconds_per_comment: Annotated[int | None, _option("For the workload shown.")] = None,
    consent: Annotated[Path | None, _option("A text file: the next version.")] = None,
    guidelines: Annotated[Path | None, _option("A text file: the next version.")] = None,
    gold_every: Annotated[int | None, _option("One comment in this many is a check.")] = None,
    pass_percent: Annotated[int | None, _option("To pass the qualification round.")] = None,
    warning: Annotated[str | None, _option("The content warning.")] = None,
    blur: Annotated[bool | None, _option("Blur comments until they are revealed.")] = None,
    break_minutes: Annotated[int | None, _option("Between reminders. 0 is none.")] = None,
    completion_code: Annotated[
        list[str] | None,
        _option(
            "Prolific's code for finished, screened_out, no_consent, no_work, stopped or "
            "interrupted. Repeats.",
            metavar="WAY=CODE",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print how a study is annotated, after changing what the options name."""
    from dataclasses import asdict

    from cctk.schemes.scheme import parse_arm
    from cctk.services.annotation import check_files, documents
    from cctk.services.study import setup, studies

    opened = open_study(study)
    paths = dict(zip(documents.KINDS, (consent, guidelines), strict=True))
    texts = documents.checked({k: check_files.read_document(p) for k, p in paths.items() if p})
    given: dict[str, Any] = {
        "target": target,
        "cap": cap,
        "arms": tuple(map(parse_arm, arm)) if arm else None,
        "whole_thread": whole_thread,
        "language": language,
        "rate_parents": rate_parents,
        "allow_comment_and_parent": allow_comment_and_parent,
        "lease_minutes": lease_minutes,
        "seconds_per_comment": seconds_per_comment,
        "gold_every": gold_every,
        "pass_percent": pass_percent,
        "warning": warning,
        "blur": blur,
        "break_minutes": break_minutes,
    }
    if codes := dict(pairs("--completion-code", "WAY=CODE", completion_code)):
        given["completion_codes"] = codes
    if changes := {name: value for name, value in given.items() if value is not None}:
        opened = setup.change(opened, **changes)
    documents.save(opened, texts)
    opened = studies.set_state(opened, state) if state else opened
    settings = {"state": opened.state, "target": opened.target, "language": opened.language}
    settings |= asdict(setup.of(opened))
    histories = {kind: documents.history(opened, kind) for kind in documents.KINDS}
    if as_json:
        print_json(settings | {kind: list(map(asdict, each)) for kind, each in histories.items()})
    else:
        versions = {kind: f"version {each[-1].version}" for kind, each in histories.items()}
        for name, value in (settings | versions).items():
            print_text(f"{name:<26}{_in_words(value)}")


@app.command("checks")
def list_checks(
    study: StudyName,
    add: Annotated[Path | None, _option("A table of checks to add first.", metavar="FILE")] = None,
    remove: Annotated[
        list[str] | None, _option("A check to remove. Repeats.", metavar="ID")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List a study's gold and qualification checks, or add or remove some."""
    from cctk.services.annotation import check_files, checks

    opened = open_study(study)
    added = check_files.read_checks(opened, add) if add else []
    checks.remove(opened, remove or ())
    if added:
        tell(checks.add(opened, added))
    table = checks.table(opened)
    if not as_json:
        table = table.filter(regex="^(id|purpose|answer)").assign(text=table["text"].str[:60])
    print_records("checks", table, as_json)


def _in_words(value: object) -> str:
    if isinstance(value, dict):
        value = tuple(f"{way}={code}" for way, code in value.items())
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(value) or "none" if isinstance(value, tuple) else str(value)
