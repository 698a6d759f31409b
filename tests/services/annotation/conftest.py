import time
from types import SimpleNamespace

import pytest

from cctk.services.annotation import desk, invites
from cctk.services.study import setup
from tests.crowd import Person
from tests.factories import make_study


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Leases run out only when a test moves `clock.now`. Draws are seeded too."""
    fake = SimpleNamespace(now=time.time(), time=lambda: fake.now)
    monkeypatch.setattr(desk, "time", fake)
    desk.chance.seed(0)
    return fake


@pytest.fixture
def new_study(workspace):
    """Makes an unrated study of this many comments, with these changes to its set-up."""

    def make(size=3, name="study", **changes):
        study = make_study(workspace, name=name, texts=[f"comment {n}" for n in range(size)])
        return setup.change(study, **changes)

    return make


@pytest.fixture
def join(workspace):
    """Someone who has come to a study by a personal link, and holds their first comments."""

    def make(study, arm="no_context", **query):
        return Person(workspace, invites.personal(study, 1, arm)[0].path, **query).join()

    return make
