import os
import sys
import threading

import pytest

from cctk.services.annotation import invites
from cctk.worker import __main__, priority
from tests.crowd import Person
from tests.factories import make_study


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has an idle priority")
def test_training_takes_only_idle_cores_once_a_crowd_is_rating(workspace, monkeypatch):
    lowered = []
    monkeypatch.setattr(os, "sched_setscheduler", lambda thread_id, *_: lowered.append(thread_id))
    worker, over = __main__.Worker(["training"]), threading.Event()
    (job := threading.Thread(target=over.wait, name="training", daemon=True)).start()
    link = invites.open_link(make_study(workspace, texts=list(map(str, range(60))))).path
    for _ in range(priority.CROWD - 1):
        Person(workspace, link).join()
    worker.give_way()
    assert lowered == []
    Person(workspace, link).join()
    worker.give_way()
    over.set()
    assert job.native_id in lowered
    assert threading.get_native_id() not in lowered
