"""`cctk --help`, and the list of commands behind it."""

import importlib
from pathlib import Path

import typer

import cctk.cli
from cctk.cli.stages import COMMANDS


def test_help_follows_the_stages_of_a_study(cli):
    lines = cli("--help").out.splitlines()
    first_words = [line.split()[0] for line in lines if line]
    steps = ["Start:", "import", "Collect", "invite", "Analyse", "switches", "train", "report"]
    assert [word for word in first_words if word in steps] == steps
    assert set(COMMANDS) <= set(first_words)


def test_every_command_is_listed_with_its_module():
    found = {}
    for file in Path(cctk.cli.__file__).parent.glob("[!_]*.py"):
        if app := getattr(importlib.import_module(f"cctk.cli.{file.stem}"), "app", None):
            found |= dict.fromkeys(typer.main.get_group(app).commands, file.stem)
    assert found == {name: command.module for name, command in COMMANDS.items()}


def test_a_mistyped_command_is_refused_with_a_suggestion(cli):
    outcome = cli("trian")
    assert outcome.status == 2
    assert "Did you mean 'train'" in outcome.err
