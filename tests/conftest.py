"""Fixtures for all tests. Each test has a workspace of its own."""

import gc
import io
import json
import os
import shutil
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import Mock

import pytest
from argon2 import PasswordHasher, profiles
from sqlalchemy import create_engine, make_url
from starlette.applications import Starlette
from starlette.testclient import TestClient

from cctk.services.workspace import accounts
from cctk.services.workspace.workspace import DATABASE_FILE, Workspace, open_workspace

POSTGRES = os.environ.get("CCTK_TEST_POSTGRES_URL")
BACKENDS = ("sqlite", "postgresql")
ON_BOTH_DATABASES = {"store", "services"}
LONGEST = {"test_benchmarks.py", "test_cluster.py"}

# By default the collector goes through the libraries' objects for a tenth of the tests' time.
gc.set_threshold(50_000)


def pytest_generate_tests(metafunc):
    """Store and service tests run on PostgreSQL too, where a server for them is named."""
    folders = set(metafunc.definition.path.relative_to(metafunc.config.rootpath).parts)
    on_both = POSTGRES and folders & ON_BOTH_DATABASES
    is_rules_only = metafunc.definition.get_closest_marker("sqlite_only")
    if on_both and "workspace" in metafunc.fixturenames and not is_rules_only:
        metafunc.parametrize("backend", BACKENDS)


def pytest_collection_modifyitems(items):
    """The seeds of a property test take turns on the two databases.

    The longest files go first, so that no worker is left with one at the end.
    """

    def is_others_turn(item):
        given = getattr(getattr(item, "callspec", None), "params", {})
        return {"seed", "backend"} <= set(given) and given["backend"] != BACKENDS[given["seed"] % 2]

    items[:] = [item for item in items if not is_others_turn(item)]
    items.sort(key=lambda item: item.path.name not in LONGEST)
    gc.freeze()


@pytest.fixture(autouse=True)
def cheap_password_hashes(monkeypatch):
    """A hash names its own cost, so a test's servers check these quickly too."""
    monkeypatch.setattr(accounts, "_hasher", PasswordHasher.from_parameters(profiles.CHEAPEST))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "workspace"
    monkeypatch.setenv("CCTK_HOME", str(folder))
    monkeypatch.delenv("CCTK_DATABASE_URL", raising=False)
    monkeypatch.delenv("CCTK_PUBLIC_URL", raising=False)
    return folder


@pytest.fixture
def backend():
    return "sqlite"


@pytest.fixture
def workspace(backend, home, request, monkeypatch):
    """An empty workspace, the same one that commands, pages and servers of this test open."""
    if backend == "postgresql":
        monkeypatch.setenv("CCTK_DATABASE_URL", request.getfixturevalue("postgres_url"))
    else:
        home.mkdir(exist_ok=True)
        shutil.copy(request.getfixturevalue("migrated_sqlite"), home)
    opened = open_workspace()
    yield opened
    opened.db.close()


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    template = Workspace.at(tmp_path_factory.mktemp("template"))
    template.migrate()
    template.db.close()
    return template.home / DATABASE_FILE


@pytest.fixture
def postgres_url(migrated_postgres):
    """The address of a new PostgreSQL database, with the tables and no rows."""
    with postgres_database(template=make_url(migrated_postgres).database) as url:
        yield url


@pytest.fixture(scope="session")
def migrated_postgres(tmp_path_factory):
    if not POSTGRES:
        pytest.skip("CCTK_TEST_POSTGRES_URL names no PostgreSQL server")
    with postgres_database(template="template1") as url:
        template = Workspace.at(tmp_path_factory.mktemp("template"), url)
        template.migrate()
        template.db.close()
        yield url


@contextmanager
def postgres_database(template):
    name = f"cctk_{uuid.uuid4().hex}"
    server = create_engine(POSTGRES, isolation_level="AUTOCOMMIT")
    with server.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name} TEMPLATE {template}")
        yield make_url(POSTGRES).set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    server.dispose()


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(workspace, capsys, monkeypatch):
    """Runs `cctk` with these arguments in this process, and returns its `Outcome`."""
    from cctk.cli import main

    def run(*arguments, stdin=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(stdin))
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Outcome(ended.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def new_client(workspace):
    """Makes an HTTP client of the routes and their gate. By default it is on this machine."""
    from cctk import api

    def make(address="127.0.0.1", base_url="http://127.0.0.1", prefix=""):
        app = Starlette(routes=api.routes(prefix), middleware=api.middleware(prefix))
        return TestClient(app, base_url=base_url, client=(address, 50000))

    for endpoint in api.endpoints():
        if endpoint.rate:
            endpoint.rate._buckets.clear()
    return make


@pytest.fixture
def open_page(workspace, monkeypatch):
    """Runs a page by its name, as a researcher on this machine, and returns its `AppTest`."""
    from streamlit.components.v2.component_manager import BidiComponentManager
    from streamlit.testing.v1 import AppTest

    from cctk.services.study.access import LOCAL_HEADER
    from cctk.ui import session

    # Each `AppTest` would search every installed package for custom components. Ours are inline.
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", Mock())

    def run(name, *, local=True, cookies=None, **state):
        handshake = (cookies or {}, {LOCAL_HEADER: "1"} if local else {})
        monkeypatch.setattr(session, "_handshake", lambda: handshake)
        page = AppTest.from_string(PAGE_SCRIPT.format(name=name), default_timeout=120)
        for key, value in state.items():
            page.session_state[key] = value
        page.run()
        assert not page.exception, page.exception
        return page

    return run


PAGE_SCRIPT = """
import runpy
import streamlit as st
from cctk.settings import app_root
from cctk.ui import navigation, widgets

def run():
    with widgets.errors_shown():
        runpy.run_path(str(app_root() / "pages" / "{name}.py"))

st.navigation([navigation.page(name) for name in navigation.BY_NAME])
run()
"""
