"""A real Ray cluster of two nodes, on this machine."""

import os
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from cctk.models.config import RunConfig
from cctk.services.runs import probes, runs
from cctk.training.cluster import _remote
from tests.harness import free_port, wait_until
from tests.toy_comments import TINY_BERT, toy_study, trained

# Read as Ray is imported. Without the first it swaps 127.0.0.1 for the machine's network address.
os.environ |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_NUM_REDIS_GET_RETRIES": "2"}
cluster_utils = pytest.importorskip("ray.cluster_utils", reason="Ray is not installed")

NODE = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 100_000_000}


@pytest.fixture
def cluster(monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("CCTK_HOME", str(tmp_path / "nodes"))  # Not the workspace.
        started = cluster_utils.Cluster()
        started.add_node(include_dashboard=False, **NODE)
        started.add_node(**NODE)
    yield started
    started.shutdown()


def is_training(node):
    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
    try:
        return any("_run_on_node" in " ".join(child.cmdline()) for child in raylet.children())
    except psutil.Error:
        return False


@pytest.mark.timeout(600)  # Its nodes train at low priority, beside the other tests.
def test_a_grid_survives_a_dead_node_and_matches_a_local_run(workspace, cluster, cli):
    study = toy_study(workspace)
    [node] = cluster.worker_nodes

    def kill_mid_fold():
        wait_until(lambda: is_training(node), 60)
        cluster.remove_node(node, allow_graceful=False)

    options = ["--encoder", TINY_BERT, "--folds", 2, "--epochs", 2, "--device", "cpu"]
    with ThreadPoolExecutor() as pool:
        killing = pool.submit(kill_mid_fold)
        outcome = cli(
            "train",
            "study",
            "--model",
            "ca-tfidf",
            "--model",
            "bert",
            *options,
            "--ray",
            cluster.address,
        )
        killing.result()
    assert outcome.status == 0, outcome.err

    remote = runs.all_runs(study)
    local = trained(study, RunConfig("ca-tfidf", folds=2), remote[1].config)
    epochs = [(point["fold"], point["epoch"]) for point in remote[1].curves]
    assert epochs == [(1, 1), (1, 2), (2, 1), (2, 2)]
    assert probes.of(remote[0]).gain.value == pytest.approx(probes.of(local[0]).gain.value)
    assert probes.of(remote[0]).is_complete
    for there, here in zip(remote, local, strict=True):
        assert all("Ray" in fold.hardware for fold in there.folds)
        assert (runs.saved_model(there, 1) / "cctk_model.json").exists()
        expected, found = (runs.predictions(run)["prediction"] for run in (here, there))
        np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("address", "cause"), [("head", "not a Ray address"), ("127.0.0.1:{port}", "No Ray cluster")]
)
def test_a_wrong_address_is_refused_up_front(workspace, cli, address, cause):
    study = toy_study(workspace)
    outcome = cli("train", "study", "--model", "tfidf", "--ray", address.format(port=free_port()))
    assert cause in outcome.err
    assert runs.all_runs(study) == []


@pytest.mark.parametrize(("device", "calls"), [("auto", 1), ("cpu", 0)])
def test_only_a_gpus_worker_ends_with_its_fold(device, calls, monkeypatch):
    monkeypatch.setattr("ray.cluster_resources", lambda: {"GPU": 2})
    assert _remote(SimpleNamespace(config=RunConfig("bert"), device=device))._max_calls == calls
