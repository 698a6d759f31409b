"""`cctk serve`."""

import os
import runpy
import socket
import sys
from typing import Annotated
from urllib.parse import urlsplit

import typer

from cctk import settings
from cctk.errors import ConflictError, InputError

app = typer.Typer()

# Each rerun of a page is a new thread. By default the allocators give threads heaps of their own,
# and every heap keeps what its largest rerun once needed.
_ONE_HEAP = {"MALLOC_ARENA_MAX": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
# On Windows `execve` starts a second process and returns the prompt, or crashes (cpython#137934).
_CAN_REPLACE_PROCESS = os.name == "posix"
_OPEN_FILES = 10_240  # The most that every Mac allows.


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8501,
    public_url: Annotated[
        str | None,
        typer.Option(help="The address that others use, such as https://example.org/cctk."),
    ] = None,
) -> None:
    """Start the app and its workers."""
    from cctk.services.study.access import is_loopback
    from cctk.services.workspace import accounts
    from cctk.services.workspace.workspace import open_workspace

    public_url = public_url or settings.public_url()
    options = {"server.address": host, "server.port": str(port)}
    # Named, so that Streamlit does not ask an outside service for this machine's address.
    options["browser.serverAddress"] = "localhost" if host in ("0.0.0.0", "::") else host
    if public_url:
        options |= _public_options(public_url)
    workspace = open_workspace()
    if (public_url or not is_loopback(host)) and not accounts.names(workspace):
        raise ConflictError(
            "Serving other machines needs a researcher account. "
            "Make one first with: cctk account add NAME"
        )
    workspace.db.close()
    _check_free(host, port)
    _allow_many_connections()
    script = str(settings.app_root() / "app.py")
    flags = [f"--{name}={value}" for name, value in options.items()]
    environment = {**_ONE_HEAP, **os.environ, "CCTK_PUBLIC_URL": public_url or ""}
    command = ["streamlit", "run", script, *flags]
    if _CAN_REPLACE_PROCESS:
        os.execve(sys.executable, [sys.executable, "-P", "-m", *command], environment)
    os.environ.update(environment)
    sys.argv = command
    runpy.run_module("streamlit", run_name="__main__")


def _public_options(public_url: str) -> dict[str, str]:
    try:
        url = urlsplit(public_url)
        port = url.port or {"http": 80, "https": 443}[url.scheme]
    except (KeyError, ValueError):
        url = None
    if url is None or not url.hostname or url.query or url.fragment:
        raise InputError(
            f'--public-url "{public_url}" is not a web address. '
            "Write it like https://example.org or https://example.org/cctk."
        )
    return {
        "server.baseUrlPath": url.path.strip("/"),
        "server.headless": "true",
        "browser.serverAddress": url.hostname,
        "browser.serverPort": str(port),
    }


def _check_free(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise ConflictError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            "Choose another with --host or --port."
        ) from error


def _allow_many_connections() -> None:
    """Each is an open file, and a Mac starts with 256: too few for a class opening its links."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
