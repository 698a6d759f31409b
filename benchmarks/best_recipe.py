"""What other studies and teachers add to a small encoder, and its CPU time beside `blend`'s.

    python -m benchmarks.best_recipe gc.csv cat_small.csv --gn gn.csv --convabuse ratings.csv

Each timed run starts from an empty cache, and `blend` takes most of the time. With `--sample N`,
embedding is timed on N of each run's texts and extrapolated, and `blend` is not fitted.
"""

import shutil
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from time import process_time
from unittest.mock import patch

import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.running import all_hold, as_command, cpu_of, timed
from benchmarks.workspaces import imported, new_workspace
from cctk.cli.output import print_table
from cctk.cli.waiting import exit_if_stopped, train_here
from cctk.models import embed, registry
from cctk.models.base import Runtime
from cctk.models.config import RunConfig
from cctk.services.runs import combining, run_queue, runs
from cctk.services.runs.comparison import compare
from cctk.services.runs.evaluation import ALL, summary

PAPER, CLOSE, SHARE_OF_TIME = 0.819, 0.01, 6 / 52
TIMED_FOLDS = 5
API = "score:api"
RECIPES = {
    "Alone": ((), ()),
    "+ cat_small": (("cat",), ()),
    "+ gc's teacher": (("cat",), (API,)),
    "+ gn's teacher": (("cat",), (API, f"gn/{API}")),
    "+ gn's and ConvAbuse's labels": (("cat", "gn", "convabuse"), (API, f"gn/{API}")),
}
"""Each one's other studies and teachers."""
FAST = "+ gc's teacher"
CONVABUSE = {
    "map": (("text", "user"), ("parent", "agent"), ("code", "severity")),
    "recode": (("1", "0"), ("0", "1"), ("-1", "2"), ("-2", "3"), ("-3", "3")),
}


def trained(study, config):
    ended = train_here(run_queue.queue(study, [config], "cpu", held=True))
    exit_if_stopped(ended)
    return ended[0]


def auc(run):
    return summary(run)[ALL].metrics["roc_auc"]


def on_validation(run):
    folds = runs.predictions(run).query("part == 'validation'").groupby("fold")
    return sum(roc_auc_score(rows["label"], rows["prediction"]) for _, rows in folds) / len(folds)


def from_empty_cache(study, config):
    shutil.rmtree(study.workspace.folder("cache"))
    return timed(trained, study, config, clock=process_time)


def embedding_seconds(study, config, sample):
    """For all of a run's distinct texts, from a seeded sample. Loading is left out."""
    [plan] = run_queue.plans_for(study, [config], run_queue.examples(study))
    texts = pd.concat([plan.examples, plan.extra])["text"].str.strip().drop_duplicates()
    drawn, runtime = texts.sample(min(sample, len(texts)), random_state=0).tolist(), Runtime()
    embedders = (each.pinned(runtime) for _, each in registry.build(plan.config, runtime).sources())
    seconds = sum(cpu_of(each.embed, drawn, runtime) for each in embedders)
    return seconds * texts.str.len().clip(upper=500).sum() / sum(min(len(t), 500) for t in drawn)


def speed(study, fast, sample):
    """Print both recipes' times, and give the claims about them."""
    fast = replace(fast, folds=min(fast.folds, TIMED_FOLDS))
    blend, claims = RunConfig("blend", folds=fast.folds), {}
    if sample:
        slow, reading = (embedding_seconds(study, each, sample) for each in (blend, fast))
        fitting, ours = timed(trained, study, fast, clock=process_time)
        quick = reading + fitting
        print(f"Extrapolated from {sample:,} texts. The fast recipe's folds add {fitting:.0f} s.")
    else:
        (slow, theirs), (quick, ours) = (from_empty_cache(study, each) for each in (blend, fast))
        print(
            f"blend: {auc(theirs).text()}. Gain over it: {compare(ours, theirs).difference.text()}"
        )
        claims[f"It is within {CLOSE} of blend"] = auc(ours).value >= auc(theirs).value - CLOSE
    print(f"The fast recipe: {auc(ours).text()}, over {auc(ours).basis}")
    print(f"CPU seconds: {quick:,.0f} against blend's {slow:,.0f}, a ratio of {quick / slow:.3f}")
    return claims | {"It takes at most 6/52 of blend's time": quick / slow <= SHARE_OF_TIME}


def accuracy(study, configs, folds):
    """Print each recipe's figures, and give the claim about the one that validation chooses."""
    perspective = trained(study, RunConfig(API, folds=folds))
    done = {name: trained(study, config) for name, config in configs.items()}
    best = max(done, key=lambda name: on_validation(done[name]))
    rows = {
        **done,
        f"{best}, combined with Perspective": combining.combine([done[best], perspective]),
    }
    table = [
        (
            name,
            f"{on_validation(run):.3f}",
            auc(run).text(),
            compare(run, perspective).difference.text(),
        )
        for name, run in rows.items()
    ]
    table.append(("Perspective", f"{on_validation(perspective):.3f}", auc(perspective).text(), ""))
    print(f"ROC AUC over {auc(perspective).basis}")
    print_table(pd.DataFrame(table, columns=["Recipe", "Validation", "Test", "Less Perspective's"]))
    return {f"The best on validation passes {PAPER}": auc(done[best]).value > PAPER}


def main(
    gc: Path,
    cat_small: Path,
    gn: Path | None = None,
    convabuse: Path | None = None,
    folds: int = 25,
    sample: int = 0,
    cache: Path | None = None,
    encoder: str | None = None,
    score: str = "api",
):
    """`cache` is a workspace's, to start the table from. `encoder` stands in for every one."""
    stand_ins = patch.multiple(embed, LARGE_ENCODERS=(encoder,), SMALL_ENCODER=encoder)
    with new_workspace() as workspace, stand_ins if encoder else nullcontext():
        scored = {"map": ((API, score),)}
        files = {
            "gc": (gc, {"arm": "context", **scored}),
            "cat": (cat_small, {}),
            "gn": (gn, {"arm": "no_context", **scored}),
            "convabuse": (convabuse, {"arm": "context", **CONVABUSE}),
        }
        there = {n: imported(workspace, path, n, **how) for n, (path, how) in files.items() if path}
        small = RunConfig("embed", folds=folds, encoder=encoder or registry.E5, deep=True)
        configs = {
            name: replace(small, also_learn=others, teacher=teachers)
            for name, (others, teachers) in RECIPES.items()
            if {*others, *(each.split("/")[0] for each in teachers)} <= {*there, API}
        }
        if cache:
            shutil.copytree(cache, workspace.folder("cache"), dirs_exist_ok=True)
        claims = accuracy(there["gc"], configs, folds)
        return all_hold(claims | speed(there["gc"], configs[FAST], sample))


if __name__ == "__main__":
    as_command(main)
