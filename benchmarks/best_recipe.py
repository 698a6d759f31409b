"""What other studies and teachers add to a small encoder, and its CPU time beside `blend`'s.

    python -m benchmarks.best_recipe gc.csv cat_small.csv --gn gn.csv --convabuse ratings.csv

Every choice between recipes is made on validation. The timed runs start from an empty cache.
"""

import shutil
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import process_time
from unittest.mock import patch

from sklearn.metrics import roc_auc_score

from benchmarks.running import all_hold, as_command, timed
from benchmarks.workspaces import imported, new_workspace
from cctk.cli.waiting import exit_if_stopped, train_here
from cctk.models import embed, registry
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
FAST = tuple(RECIPES)[:3]
"""Those that embed few texts beside the study's own. They are also tried on shortened comments."""
SHORT_TOKENS = 64
SHORT = {f"{name}, {SHORT_TOKENS} tokens": name for name in FAST}
LARGE = "blend + cat_small + gc's teacher"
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


def reported(name, run, perspective):
    gain = compare(run, perspective).difference.text() if run is not perspective else ""
    print(f"{name:36}{on_validation(run):<12.4f}{auc(run).text():26}{gain}", flush=True)
    return run


def speed(study, recipes, folds):
    """Print each recipe's time and ROC AUC beside `blend`'s. True if one meets both targets."""
    quick = {
        name: from_empty_cache(study, replace(of, folds=folds)) for name, of in recipes.items()
    }
    slow, theirs = from_empty_cache(study, RunConfig("blend", folds=folds))
    print(f"blend, over {auc(theirs).basis}: {auc(theirs).text()} in {slow:,.0f} s of CPU")
    for name, (seconds, ours) in quick.items():
        gain, ratio = compare(ours, theirs).difference.text(), seconds / slow
        print(f"{name}: {auc(ours).text()}, a gain of {gain}", end=" ")
        print(f"in {seconds:,.0f} s, a ratio of {ratio:.3f}", flush=True)
    return any(
        auc(ours).value >= auc(theirs).value - CLOSE and seconds / slow <= SHARE_OF_TIME
        for seconds, ours in quick.values()
    )


def measure(study, configs, folds):
    print(f"{f'ROC AUC over {folds} folds':36}{'Validation':12}{'Test':26}Less Perspective's")
    perspective = trained(study, RunConfig(API, folds=folds))
    report = partial(reported, perspective=perspective)
    report("Perspective", perspective)
    done = {name: report(name, trained(study, config)) for name, config in configs.items()}
    fast = [max(names, key=lambda name: on_validation(done[name])) for names in (FAST, SHORT)]
    is_fast = speed(study, {name: configs[name] for name in fast}, min(folds, TIMED_FOLDS))
    large = RunConfig("blend", folds=folds, also_learn=("cat",), teacher=(API,))
    done[LARGE] = report(LARGE, trained(study, large))
    best = max(done, key=lambda name: on_validation(done[name]))
    print(f"The best on validation: {best}")
    both = report("That, combined with Perspective", combining.combine([done[best], perspective]))
    return {
        f"A recipe is within {CLOSE} of blend in 6/52 of blend's time": is_fast,
        f"The best on validation passes {PAPER}": auc(done[best]).value > PAPER,
        "So does its combination": auc(both).value > PAPER,
    }


def main(
    gc: Path,
    cat_small: Path,
    gn: Path | None = None,
    convabuse: Path | None = None,
    folds: int = 25,
    encoder: str | None = None,
    score: str = "api",
):
    """`encoder` stands in for every one."""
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
        configs |= {n: replace(configs[of], max_tokens=SHORT_TOKENS) for n, of in SHORT.items()}
        return all_hold(measure(there["gc"], configs, folds))


if __name__ == "__main__":
    as_command(main)
