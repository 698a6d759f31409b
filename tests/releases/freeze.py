"""Write what this release stores, as fixtures that every later release must open.

    python -m tests.releases.freeze

Run it once for a release whose database, archive or saved models change. Never edit its output.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import cctk
from cctk.models.config import RunConfig
from cctk.services.annotation import invites
from cctk.services.runs import runs
from cctk.services.scoring import saved_models
from cctk.services.study import dataset, setup, studies, tags
from cctk.services.workspace import accounts
from cctk.services.workspace.workspace import open_workspace
from tests.browser.researcher import NAME, PASSWORD
from tests.crowd import Person
from tests.toy_comments import toy_study, trained

STUDY = "study"
COMMENT = {"texts": ["thanks idiot"], "parents": ["you stupid moron"]}


def facts(study):
    """What a researcher would miss if it were lost."""
    data = dataset.load(study)
    labels = data.labels.set_index(data.texts["comment_id"]).fillna(-1)
    [run] = runs.all_runs(study)
    return {
        "texts": data.texts.sort_values("comment_id").to_numpy().tolist(),
        "labels": labels.sort_index().filter(regex="^(ratings|score|label)_").to_numpy().tolist(),
        "annotators": sorted(data.annotators["name"]),
        "cap": setup.of(study).cap,
        "tags": tags.of(study)["tag"].tolist(),
        "predictions": runs.predictions(run)["prediction"].round(5).tolist(),
        "score": round(saved_models.of(run).predict_here(*COMMENT.values())[0], 4),
    }


def freeze(folder):
    workspace = open_workspace()
    accounts.add(workspace, NAME, PASSWORD)
    study = setup.change(toy_study(workspace, 40, STUDY, unrated=2), cap=3)
    Person(workspace, invites.open_link(study).path).join().finish(code=3)
    trained(study, RunConfig("ca-tfidf", folds=1))
    folder.mkdir()
    for command in (
        ["tag", STUDY, "c5", "sarcasm"],
        ["backup", str(folder / "backup.zip")],
        ["export", STUDY, "archive", "--out", str(folder / "archive.zip")],
    ):
        subprocess.run([sys.executable, "-m", "cctk", *command], check=True)
    (folder / "facts.json").write_text(json.dumps(facts(studies.get(workspace, STUDY))) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["CCTK_HOME"] = home
        freeze(Path(__file__).with_name(cctk.__version__))
