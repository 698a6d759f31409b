"""The best recipe on the CAT files, beside a frozen RoBERTa and other models on the same folds.

    CCTK_HOME=/tmp/recipe python -m benchmarks.best_recipe gc.csv cat_small.csv

The first run embeds every text, which takes about half an hour of one CPU core. The embeddings
stay in the workspace's cache.
"""

import sys
import uuid
from pathlib import Path

import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

from cctk.cli.output import print_table
from cctk.cli.waiting import exit_if_stopped, train_here
from cctk.models.base import Runtime
from cctk.models.config import RunConfig
from cctk.models.embed import Blend
from cctk.services.runs import run_queue
from cctk.services.runs.evaluation import ALL, summary
from cctk.services.study import studies
from cctk.services.transfer import imports
from cctk.services.workspace.workspace import open_workspace
from cctk.stats.fold_means import over_folds
from cctk.training.folds import make_task

LAST_LAYER_MEAN = 6
PEER_PENALTIES = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30)


def frozen_roberta(run):
    """Each fold's ROC AUC for scikit-learn's ridge on the last layer's mean."""
    plan, runtime = run_queue.plan_of(run), Runtime(run.device, run.study.workspace.folder("cache"))
    _, roberta = Blend(run.config, runtime).sources()[0]
    vectors = roberta.embed(plan.examples["text"].tolist(), runtime)[:, LAST_LAYER_MEAN].copy()

    def auc(ridge, part):
        return roc_auc_score(part["label"], ridge.predict(vectors[part.index]))

    for fold in plan.parts:
        task = make_task(plan, fold, "cpu")
        ridges = [
            Ridge(penalty).fit(vectors[task.train.index], task.train["label"])
            for penalty in PEER_PENALTIES
        ]
        yield auc(max(ridges, key=lambda ridge: auc(ridge, task.validation)), task.test)


def compare(path):
    workspace, name, models = open_workspace(), uuid.uuid4().hex, ["ca-blend", "blend", "tfidf"]
    options = imports.ImportOptions()
    if "api" in pd.read_csv(path, nrows=0):
        options = imports.ImportOptions(map=(("score:api", "api"),), arm="context")
        models.append("score:api")
    imports.import_files(workspace, name, [path], options)
    study = studies.get(workspace, name)
    try:
        done = train_here(run_queue.queue(study, list(map(RunConfig, models)), held=True))
        exit_if_stopped(done)
        aucs = {run.config.model: summary(run)[ALL].metrics["roc_auc"] for run in done}
        best = aucs["ca-blend"]
        sizes = [best.n] * len(best.folds)
        aucs["frozen RoBERTa"] = over_folds(list(frozen_roberta(done[0])), sizes, "", (0, 1))
    finally:
        studies.delete(study)
    rows = []
    for model, auc in aucs.items():
        gains = [ours - theirs for ours, theirs in zip(best.folds, auc.folds, strict=True)]
        rows.append((model, auc.text(), "" if auc is best else over_folds(gains, sizes, "").text()))
    print(f"\n{path.name}: {best.basis}")
    print_table(pd.DataFrame(rows, columns=["Model", "ROC AUC", "ca-blend's gain"]))


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        compare(Path(argument))
