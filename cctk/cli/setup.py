"""`cctk setup`, `cctk checks` and `cctk card-strings`: how a study is annotated."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from cctk.atomic_write import replacing
from cctk.cli.arguments import AsJson, StudyName, open_study, pairs
from cctk.cli.field_options import with_options_of
from cctk.cli.output import print_json, print_records, print_text, tell
from cctk.errors import InputError
from cctk.findings import planning
from cctk.languages.catalogue import BUILT_IN
from cctk.schemes.scheme import parse_arm
from cctk.services.annotation import check_files, checks, documents, languages, questionnaire_files
from cctk.services.study import questionnaire, setup, studies

app = typer.Typer()


def _option(help_text: str, *names: str, **options: Any) -> Any:
    return typer.Option(*names, help=help_text, show_default=False, **options)


@app.command("setup")
@with_options_of(setup.Setup, show_defaults=False)
def set_up(
    study: StudyName,
    state: Annotated[studies.State | None, _option("For rating.")] = None,
    arm: Annotated[list[str] | None, _option("An arm to use. Repeats.")] = None,
    consent: Annotated[Path | None, _option("A text file: the next version.")] = None,
    guidelines: Annotated[Path | None, _option("A text file: the next version.")] = None,
    card_language: Annotated[
        str | None, _option(f"What annotators read: {', '.join(BUILT_IN)}.", metavar="CODE")
    ] = None,
    questions: Annotated[
        Path | None,
        _option('A table of all the questions, or "demographic", or "none".', metavar="FILE"),
    ] = None,
    completion_code: Annotated[
        list[str] | None,
        _option(
            "Prolific's code for finished, screened_out, no_consent, no_work, stopped or "
            "interrupted. Repeats.",
            metavar="WAY=CODE",
        ),
    ] = None,
    as_json: AsJson = False,
    **changes: Any,
) -> None:
    """Print how a study is annotated, after changing what the options name."""
    opened = open_study(study)
    paths = dict(zip(documents.KINDS, (consent, guidelines), strict=True))
    texts = documents.checked({k: check_files.read_document(p) for k, p in paths.items() if p})
    if card_language is not None:
        languages.checked(opened, card_language)
    wanted = questionnaire_files.read(questions) if questions else []
    questionnaire.check(opened, wanted)
    if arm:
        changes["arms"] = tuple(map(parse_arm, arm))
    if codes := dict(pairs("--completion-code", "WAY=CODE", completion_code)):
        changes["completion_codes"] = codes
    if changes:
        opened = setup.change(opened, **changes)
    documents.save(opened, texts)
    if card_language is not None:
        opened = languages.choose(opened, card_language)
    if card_language is not None or "language" in changes:
        tell(" ".join([languages.summary(opened), *languages.cautions(opened)]))
    if questions:
        tell(questionnaire.save(opened, wanted))
        opened = studies.get_by_pk(opened.workspace, opened.pk)
    opened = studies.set_state(opened, state) if state else opened
    for caution in planning.setup_cautions(opened):
        tell(f"Caution: {caution}")
    settings = {"state": opened.state, **asdict(setup.of(opened))}
    settings["card_language"] = languages.of(opened).language
    histories = {kind: documents.history(opened, kind) for kind in documents.KINDS}
    lists = {
        "questions": questionnaire.asked(opened),
        "retired_questions": questionnaire.retired(opened),
    }
    if as_json:
        settings |= {key: list(map(asdict, each)) for key, each in lists.items()}
        print_json(settings | {kind: list(map(asdict, each)) for kind, each in histories.items()})
    else:
        settings |= {key: tuple(one.name for one in each) for key, each in lists.items()}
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
    opened = open_study(study)
    added = check_files.read_checks(opened, add) if add else []
    checks.remove(opened, remove or ())
    if added:
        tell(checks.add(opened, added))
    table = checks.table(opened)
    if not as_json:
        table = table.filter(regex="^(id|purpose|answer)").assign(text=table["text"].str[:60])
    print_records("checks", table, as_json)


@app.command("card-strings")
def card_strings(
    study: StudyName,
    use: Annotated[
        Path | None, _option("A PO file that rewords the card or adds a language.", metavar="FILE")
    ] = None,
    remove: Annotated[bool, _option("Drop the study's file.", "--remove")] = False,
    out: Annotated[Path | None, _option("Write a template to edit.", metavar="FILE")] = None,
    language: Annotated[str, _option("The template's, if not the card's.", metavar="CODE")] = "",
) -> None:
    """Reword the card or add a language, with a gettext PO file."""
    opened = open_study(study)
    if bool(use) + remove + bool(out) > 1 or (language and not out):
        raise InputError("Give one of --use, --remove and --out. --language goes with --out.")
    if out:
        with replacing(out) as file:
            file.write(languages.template(opened, language))
        tell(f"Wrote {out}.")
        return
    if use:
        opened = languages.use_file(opened, use)
    elif remove:
        opened = languages.remove_file(opened)
    print_text(" ".join([languages.summary(opened), *languages.cautions(opened)]))


def _in_words(value: object) -> str:
    if isinstance(value, dict):
        value = tuple(f"{way}={code}" for way, code in value.items())
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return ", ".join(value) or "none"
    return str(value)
