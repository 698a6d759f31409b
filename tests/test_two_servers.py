"""Two app processes on one PostgreSQL database."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.simulated_annotator import SimulatedAnnotator
from cctk.services.annotation import invites
from cctk.services.study import dataset
from tests.crowd import stored
from tests.factories import make_study
from tests.harness import Server


@pytest.mark.parametrize("backend", ["postgresql"])
def test_each_comment_gets_exactly_its_target(workspace):
    study = make_study(workspace, texts=[f"comment {n}" for n in range(40)])
    link = invites.open_link(study).path
    with Server() as first, Server() as second:
        crowd = [SimulatedAnnotator((first, second)[n % 2].url, link, n) for n in range(24)]
        with ThreadPoolExecutor(len(crowd)) as pool:
            list(pool.map(lambda person: person.work(0.01), crowd))
    told = {(p.name, text, code) for p in crowd for text, code in p.acknowledged.items()}
    assert sorted(stored(study)) == sorted(told)
    assert len(told) == 40 * 2 * study.target
    for counts in dataset.load(study).counts.values():
        assert set(counts.sum(axis=1)) == {study.target}
