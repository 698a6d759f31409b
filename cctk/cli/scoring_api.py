"""`cctk api`: the run that the scoring API serves, and its keys."""

from typing import Annotated

import typer

from cctk.cli.arguments import AsJson, Fold, RunNumber, open_model
from cctk.cli.output import print_json, print_text, tell

app = typer.Typer()
api = typer.Typer(no_args_is_help=True, help="Serve a run to clients of the Perspective API.")
app.add_typer(api, name="api")

KeyName = Annotated[str, typer.Argument(help="Who or what the key is for.")]


@api.command()
def publish(
    run: RunNumber,
    fold: Fold = None,
    language: Annotated[
        list[str] | None, typer.Option(help="A language to accept (the study's). Repeats.")
    ] = None,
) -> None:
    """Serve this run in place of any other, while the app runs."""
    from cctk.services.scoring import publishing

    model = open_model(run, fold)
    publishing.publish(model, language or ())
    tell(f"{model.plain_name}, is published. Callers need a key: cctk api add-key NAME")


@api.command()
def unpublish() -> None:
    """Serve no run. The keys stay."""
    from cctk.services.scoring import publishing
    from cctk.services.workspace.workspace import open_workspace

    publishing.unpublish(open_workspace())
    tell("No run is published.")


@api.command()
def add_key(
    name: KeyName,
    per_minute: Annotated[int | None, typer.Option(help="Its quota of requests (600).")] = None,
) -> None:
    """Make a key, and print it for the only time."""
    from cctk.services.scoring import publishing
    from cctk.services.workspace.workspace import open_workspace

    quota = publishing.PER_MINUTE if per_minute is None else per_minute
    print_text(publishing.add_key(open_workspace(), name, quota))


@api.command()
def revoke_key(name: KeyName) -> None:
    """Stop a key from working, at once."""
    from cctk.services.scoring import publishing
    from cctk.services.workspace.workspace import open_workspace

    publishing.revoke_key(open_workspace(), name)
    tell("The key is revoked.")


@api.command()
def status(as_json: AsJson = False) -> None:
    """Print what is published, and the keys' names."""
    from cctk.services.scoring import publishing
    from cctk.services.workspace.workspace import open_workspace

    workspace = open_workspace()
    now, keys = publishing.published(workspace), publishing.keys(workspace)
    if as_json:
        served = now and {"run": now.run.pk, "fold": now.fold, "languages": now.languages}
        listed = [{"name": key.name, "per_minute": key.per_minute} for key in keys]
        return print_json({"published": served, "keys": listed})
    print_text(now.sentence if now else "No run is published.")
    for key in keys:
        print_text(f"{key.name}: {key.per_minute:,} requests a minute")
    return None
