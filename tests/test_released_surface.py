"""A release may add to what programs can rely on, and removes nothing."""

from pathlib import Path

from tests.releases import surface

PRINTED = ("json ", "file ")


def released():
    files = Path(surface.__file__).parent.glob("*/surface.txt")
    return {line for file in files for line in file.read_text(encoding="utf-8").splitlines()}


def test_commands_routes_pages_and_python_names_stay():
    promised = {line for line in released() if not line.startswith(PRINTED)}
    assert len(promised) > 200
    assert sorted(promised - set(surface.declared())) == []


def test_json_keys_and_columns_stay(workspace, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    promised = {line for line in released() if line.startswith(PRINTED)}
    assert len(promised) > 200
    assert sorted(promised - set(surface.printed(workspace, cli, tmp_path))) == []
