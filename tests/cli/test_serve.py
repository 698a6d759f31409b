import socket
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "options", [["--host", "0.0.0.0"], ["--public-url", "https://lab.example/cctk"]]
)
def test_serving_others_needs_an_account(cli, options):
    outcome = cli("serve", *options)
    assert outcome.status == 1
    assert "cctk account add" in outcome.err


@pytest.mark.parametrize("url", ["lab.example", "ftp://lab.example", "https://lab.example:x"])
def test_a_wrong_public_url_is_named(cli, url):
    assert "is not a web address" in cli("serve", "--public-url", url).err


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in cli("serve", "--port", taken.getsockname()[1]).err


HELP = "import cctk.cli; cctk.cli._build()(['--help'], standalone_mode=False)"


@pytest.mark.parametrize(
    ("statement", "absent"),
    [
        (HELP, {"pandas", "numpy", "sqlalchemy", "streamlit", "pydantic"}),
        ("import cctk.worker.__main__", {"torch", "transformers", "streamlit"}),
        ("from cctk import load_model", {"sqlalchemy", "streamlit", "starlette"}),
        ("import app", {"torch", "transformers", "sklearn"}),
    ],
)
def test_starting_imports_nothing_heavy(statement, absent):
    script = f"import sys; {statement}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not absent & set(loaded.stdout.split())
