"""The sample study and the CAT download."""

import functools
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cctk.sample import simulation
from cctk.services.study import dataset, studies
from cctk.services.transfer import cat, sample
from tests.factories import make_study, shared_file
from tests.harness import free_port


def test_the_sample_has_varied_pairs_and_the_same_ratings_each_time():
    comments = simulation.comments()
    assert comments["text"].nunique() == comments["parent"].nunique() == len(comments) >= 300
    assert simulation.ratings().equals(simulation.ratings())


def test_the_sample_switches_both_ways_and_leaves_work_open(workspace):
    make_study(workspace, name="sample")
    study, queued = sample.open_sample(workspace)
    data = dataset.load(study)
    switched = data.extras.groupby(data.labels["switch"])["kind"].agg(set)
    assert (study.name, study.is_sample) == ("sample-2", True)
    assert set(data.annotators["source"]) == {"simulated"}
    assert {"sarcasm", "agreeing with abuse"} <= switched["up"]
    assert {"quotation", "banter"} <= switched["down"]
    assert (data.labels["ratings_context"] < study.target).sum() == 48
    assert [run.config.model for run in queued] == ["tfidf", "ca-tfidf"]
    assert sample.open_sample(workspace) == (study, [])


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A folder that a server on this machine offers as the CAT data's source."""
    folder = tmp_path / "mirror"
    for part in cat.PARTS:
        (folder / part.path).parent.mkdir(parents=True, exist_ok=True)
    handler = functools.partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("CCTK_CAT_URL", f"http://127.0.0.1:{server.server_port}")
        yield folder
        server.shutdown()


def test_the_cat_data_downloads_into_two_studies(cli, workspace, mirror):
    for part in cat.PARTS:
        shutil.copy(shared_file(f"cat/{part.path.split('/')[1]}"), mirror / part.path)
    assert "Pavlopoulos" in cli("download-cat").err
    listed = cli("studies", "--json").json()["studies"]
    assert [(study["name"], study["comments"], study["ratings"]) for study in listed] == [
        ("cat-small", 978, 5988),
        ("cat-large", 20_000, 0),
    ]
    large = dataset.load(studies.get(workspace, "cat-large"))
    assert large.labels[["label_context", "label_no_context"]].sum().tolist() == [151, 59]
    assert large.imported_scores["score:api"].notna().all()


@pytest.mark.parametrize(
    ("fault", "cause"), [("offline", "offline"), ("gone", "404"), ("altered", "checksum")]
)
def test_a_failed_download_names_its_cause_and_stores_nothing(
    cli, workspace, mirror, monkeypatch, fault, cause
):
    if fault == "offline":
        monkeypatch.setenv("CCTK_CAT_URL", f"http://127.0.0.1:{free_port()}")
    if fault == "altered":
        (mirror / cat.PARTS[0].path).write_text("text\nnot the real file\n")
    outcome = cli("download-cat")
    assert outcome.status == 1
    assert cause in outcome.err
    assert studies.all_studies(workspace) == []
    assert not list(workspace.folder("cache", "downloads").iterdir())
