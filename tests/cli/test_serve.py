import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import httpx
import pytest

from tests.harness import Server
from tests.toy_comments import toy_study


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
STUDIES = "import cctk.cli; cctk.cli._build()(['studies'], standalone_mode=False)"


@pytest.mark.parametrize(
    ("statement", "absent"),
    [
        (HELP, {"pandas", "numpy", "sqlalchemy", "streamlit", "pydantic"}),
        (STUDIES, {"pandas", "numpy", "alembic"}),
        ("import cctk.findings.asked", {"scipy.special", "scipy.linalg", "plotly.basedatatypes"}),
        ("import cctk.worker.__main__", {"torch", "transformers", "streamlit"}),
        ("from cctk import load_model", {"sqlalchemy", "streamlit", "starlette"}),
        ("import app", {"torch", "transformers", "sklearn"}),
    ],
)
def test_starting_imports_nothing_heavy(workspace, statement, absent):
    toy_study(workspace, 10)
    script = f"import sys; {statement}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not absent & set(loaded.stdout.split())


def test_where_a_process_cannot_be_replaced_the_command_itself_serves_a_crowd(workspace):
    script = (
        "import os, cctk.cli.serve; cctk.cli.serve._CAN_REPLACE_PROCESS = False; del os.execve;"
        "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (256, 1000));"  # As a Mac's.
        "cctk.cli.main()"
    )
    with Server(command=(sys.executable, "-c", script)) as server, ExitStack() as crowd:
        for _ in range(300):
            crowd.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=10))
        assert httpx.get(server.url, trust_env=False).is_success


def test_redirected_output_is_utf_8_whatever_the_code_page():
    script = "import cctk, cctk.cli; cctk.__version__ = '\\u03b1'; cctk.cli.main(['--version'])"
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert printed.decode().strip() == "α"


def test_a_worker_waits_on_its_pipe_and_never_on_standard_input():
    script = (
        "import os; from cctk.worker import lifeline; pipe = lifeline.take();"
        "print(os.read(0, 9), pipe.read())"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], input=b"sent")
    assert printed.strip() == b"b'' b'sent'"
