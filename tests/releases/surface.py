"""What programs can rely on, one fact a line: commands, routes, pages, files and JSON keys.

Each release's `surface.txt` holds the sorted lines that `declared` and `printed` gave for it.
"""

import inspect

import pandas as pd
import typer

import cctk
from cctk import api
from cctk import cli as command_line
from cctk.schemes.scheme import load_scheme
from cctk.services.annotation import invites
from cctk.services.study import setup, studies
from cctk.ui import navigation
from tests.crowd import Person, answer
from tests.toy_comments import toy_study
from tests.toy_levels import corpus, write_submission
from tests.toy_runs import CASES

CHECKS = "purpose,text,answer_no_context,answer_context\ngold,a check,0,0\n"

# Every feature has the same keys, so one stands for all.
_REPEATS = {feature.name for feature in load_scheme("detoxis").features} - {"insult"}

# In order: later commands use the runs, links and keys that earlier ones make.
QUIET_STEPS = [
    "setup study --cap 4",
    "tag study c5 sarcasm",
]
JSON_STEPS = [
    "import levels.csv --study levels --scheme detoxis --dry-run",
    "import levels.csv --study levels --scheme detoxis",
    "import ratings.csv --study rated --scheme detoxis --arm context",
    "studies",
    "setup study --completion-code finished=C1",
    "checks study --add checks.csv",
    "invite study --arm context",
    "links study",
    "monitor study",
    "monitor study --skips",
    "monitor study --surplus",
    "agreement study --by-annotator",
    "agreement rated",
    "adjudicate rated",
    "switches study",
    "switches study --by length",
    "plan --shift 0.03",
    "train study --model tfidf --model ca-tfidf --folds 2",
    "train levels --model bow --target level --folds 2",
    "results study --predictions predictions.csv",
    "compare 2 1",
    "inspect 2 --by direction --curves curves.csv",
    "score 2 idiot --parent thanks --words",
    "score 3 idiot",
    "audit 2 --file cases.csv",
    "needs-context study --model ca-tfidf --folds 2 --out ranking.csv",
    "evaluate --gold levels.csv team_a.tsv team_b.tsv",
    "runs combine 1 2",
]
FILE_STEPS = [
    "export study comments --out comments.csv",
    "export study ratings --out exported.csv",
    "export study labels --out labels.csv",
    "export study switches --out switches.csv",
    "runs export-folds study --out folds.csv",
    "score-file 2 comments.csv --out scored.csv",
    "hardest study --out hardest.csv",
]


def declared():
    """The commands, routes, pages and Python names."""
    yield from _commands("cctk", typer.main.get_command(command_line._build()))
    yield from (f"route {each.method} {each.path}" for each in api.endpoints())
    yield from (f"page /{name}" for name in navigation.BY_NAME)
    for name in cctk.__all__:
        yield f"python {name}"
        if inspect.isfunction(function := getattr(cctk, name)):
            for position, each in enumerate(inspect.signature(function).parameters.values()):
                place = "by name" if each.kind == each.KEYWORD_ONLY else f"at {position}"
                yield f"python {name} takes {each.name} {place}"


def _commands(name, command):
    required = sorted(each.opts[0] for each in command.params if _is_required_option(each))
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    least = sum(each.required for each in arguments)
    yield f"command {name} needs {least} arguments and the options {required}"
    for position, each in enumerate(arguments):
        yield f"command {name} takes {'any number' if each.nargs < 0 else 'one'} at {position}"
    for each in command.params:
        if each.param_type_name == "option":
            kind = "flag" if each.is_flag else "repeats" if each.multiple else "value"
            yield from (f"command {name} {flag} {kind}" for flag in each.opts + each.secondary_opts)
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", inner)


def _is_required_option(parameter):
    return parameter.param_type_name == "option" and parameter.required


def printed(workspace, cli, folder):
    """The keys that commands print and the columns that they write. Run it inside `folder`."""
    _write_inputs(folder)
    toy_study(workspace, 60, unrated=4)
    for step in QUIET_STEPS:
        assert cli(*step.split()).status == 0, step
    _rate(studies.get(workspace, "study"))
    for step in JSON_STEPS:
        yield from _keys(f"json {step} :", cli(*step.split(), "--json").json())
    for step in ("api publish 2", "api add-key bot", *FILE_STEPS):
        outcome = cli(*step.split())
        assert outcome.status == 0, outcome.err
    yield from _keys("json api status :", cli("api", "status", "--json").json())
    written = ["predictions.csv", "curves.csv", "ranking.csv"]
    for name in written + [step.split()[-1] for step in FILE_STEPS]:
        yield from (f"file {name} has {column}" for column in pd.read_csv(folder / name))


def _write_inputs(folder):
    levels = corpus(66)
    levels.to_csv(folder / "levels.csv", index=False)
    first, second = levels.assign(annotator="a"), levels.assign(annotator="b", toxicity_level=1)
    ratings = pd.concat([first, second]).rename(columns={"toxicity_level": "code"})
    columns = ["comment_id", "comment", "annotator", "code", "insult"]
    ratings[columns].to_csv(folder / "ratings.csv", index=False)
    write_submission(folder / "team_a.tsv", levels["toxicity_level"])
    write_submission(folder / "team_b.tsv", levels["toxicity_level"][::-1])
    (folder / "cases.csv").write_text(CASES, encoding="utf-8")
    (folder / "checks.csv").write_text(CHECKS, encoding="utf-8")


def _rate(study):
    """One person skips a comment and rates others, which a lower target then makes surplus."""
    person = Person(study.workspace, invites.personal(study, 1, "context")[0].path).join()
    skipped, *rated = person.hand
    person.send(answer(skipped, state="skipped", note="unclear"), *(answer(i, 0) for i in rated))
    setup.change(study, target=3)


def _keys(path, value):
    """The path of every key. An estimate is one line, whether or not it is defined."""
    if isinstance(value, dict) and _is_estimate(value):
        yield f"{path} is an estimate"
    elif isinstance(value, dict):
        for key, inner in value.items():
            if key not in _REPEATS:
                yield f"{path}.{key}"
                yield from _keys(f"{path}.{key}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _keys(f"{path}[]", inner)


def _is_estimate(found):
    keys = {"value", "reason"} if found.get("value") is None else {"value", "low", "high", "n"}
    return keys <= found.keys()
