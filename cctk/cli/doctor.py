"""`cctk doctor`."""

import typer

from cctk.cli.output import print_text, tell

app = typer.Typer()


@app.command()
def doctor() -> None:
    """Train small models on each device, compare them with the CPU's, and say what to install.

    It downloads nothing. The exit status is 1 if a device fails.
    """
    from cctk.models.machine import survey

    tell("Checking the devices…")
    found = survey(prove=True)
    print_text(found["system"])
    for device, (passed, seen) in found["proofs"].items():
        print_text(f"{device}: {found['devices'][device]} {'works' if passed else 'FAILS'}. {seen}")
    if found["devices"]:
        print_text(f"The device auto is {next(iter(found['devices']))}.")
    for advice in found["advice"]:
        print_text(advice)
    if not all(passed for passed, _ in found["proofs"].values()):
        tell("Do not train on a device that fails. Choose another with --device.")
        raise typer.Exit(1)
