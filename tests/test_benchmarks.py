"""Every benchmark runs to the end of its report, at a size where its figures mean nothing."""

import re
import runpy
import shlex
import sys

import pytest
import transformers

from benchmarks.running import MISSED
from cctk.models.pretrained import load_tokenizer
from cctk.sample import simulation
from cctk.settings import app_root
from tests.factories import require_program
from tests.harness import find_chromium
from tests.toy_comments import TINY_BERT

pytestmark = pytest.mark.filterwarnings("ignore:.*found in sys.modules")

N = r"-?\d[\d.,]*"
# A benchmark's smallest arguments, and a pattern for the end of its report. `{data}` is a small
# file laid out like `cat_small.csv`, `{bert}` the tiny BERT, and `{llm}` a tiny language model.
TINY = {
    "agreement_speed": ("--ratings 500 --growth 1 --only browser", rf"browser ratings: .* {N} MB"),
    "best_recipe": (
        "{data} {data} --folds 1 --encoder {bert} --score label_oc",
        rf"(?s)Less Perspective's.* a ratio of {N}.* of blend's time: (yes|NO)",
    ),
    "card_speed": ("{data} --keys 3", rf"the card is {N} times faster"),
    "crowd_load": (
        "{data} --model tfidf --annotators 3 --comments 40 --seconds 3 --rate 5",
        "no error: yes\n.* acknowledged: yes",
    ),
    "flag_rates": ("--studies 1", rf"1\.5 +False( +{N}%){{5}}"),
    "group_claims": ("--studies 1 --only Groups", rf"an arm \| {N}% \| {N}%"),
    "growth": ("--ratings 100 --growth 1", rf"delete --yes .* {N}×"),
    "import_speed": ("--ratings 100 --growth 1 --annotators 1 --settle 1", rf"start-up +{N} s"),
    "interval_coverage": ("--studies 1", rf"1 +4 +4 +{N}% +{N}%"),
    "leasing_speed": ("--comments 100 --growth 4 --people 2 --rounds 1", rf"the rest: {N} ms"),
    "llm_speed": ("{data} --comments 1 --model {llm}", r"the same code for \d of 2"),
    "mixed_model": ("--comments 60 --no-lme4", rf"5% toxic +ours( +{N}){{5}}"),
    "probe_cost": ("{data} --only tfidf", rf"ca-tfidf: \d+ swaps add {N}%"),
    "responsiveness": (
        f"{{data}} --baseline '{app_root()}' --model tfidf --row results --rounds 1",
        rf"Opening Results +{N} s +{N} s +{N} +0\.42",
    ),
    "results_page": ("--runs 2 --comments 120", rf"{N} s  2 runs, first visit"),
    "robustness_speed": ("--ratings 1000 --growth 1", rf"mixed model's job .* {N}"),
    "scoring_speed": ("{data} bert 1 --comments 16 --encoder {bert}", rf"16 at once: .* {N} ms"),
    "simulated_crowds": (
        "--people 10 --comments 24 --crowds 1 --sets 2 --plan-shift 0.3",
        rf"counterbalanced, as planned .*\n.* the planner says {N}%",
    ),
    "soak": (
        "{data} --minutes 0.05 --annotators 2 --kills 1 --model tfidf --folds 1",
        "log: 0\n(.*\n)*.* once each: yes",
    ),
    "swap_claims": ("1", rf"15( +{N}){{6}}"),
    "training_cpu": (
        "{data} --comments 16 --encoder {bert} --timed-folds 2 --plain-steps 1 --matrix 64",
        rf"padded dynamically: .* {N} times",
    ),
    "training_gpu": (
        "{data} --comments 60 --device cpu --encoder {bert} --folds 1 --plain-steps 1",
        rf"padded dynamically: .* {N} times",
    ),
}
SOURCES = {path.stem: path.read_text("utf-8") for path in app_root().glob("benchmarks/*.py")}
BENCHMARKS = sorted(name for name, source in SOURCES.items() if '"__main__"' in source)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """The start of the sample study, in the columns of the CAT data."""
    table = simulation.comments()[:160].set_index("comment_id")
    table = table[["text", "parent"]].rename(columns={"parent": "parent_text"})
    ratings = simulation.ratings().groupby(["arm", "comment_id"]).head(3)
    values = (ratings["code"].clip(upper=2) / 2).groupby([ratings["arm"], ratings["comment_id"]])
    for arm, short in (("no_context", "oc"), ("context", "ic")):
        table[f"tox_codes_{short}"] = values.agg(lambda own: str(own.to_numpy()))[arm]
        table[f"label_{short}"] = (values.mean()[arm] > 0.5).astype(int)
    path = tmp_path_factory.mktemp("benchmarks") / "cat.csv"
    table.to_csv(path, index=False)
    return path


@pytest.fixture
def bert():
    return TINY_BERT


@pytest.fixture
def llm(tmp_path):
    """One narrow layer of random weights, with a real model's tokenizer."""
    tokenizer = load_tokenizer("HuggingFaceTB/SmolLM2-135M-Instruct")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)
    transformers.LlamaForCausalLM(config).save_pretrained(tmp_path / "llm")
    tokenizer.save_pretrained(tmp_path / "llm")
    return tmp_path / "llm"


@pytest.fixture
def start(monkeypatch):
    """Runs a benchmark in this process, as `python -m` would, and returns its exit status."""

    def run(name, words):
        monkeypatch.setattr(sys, "argv", [name, *words])
        with pytest.raises(SystemExit) as ended:
            runpy.run_module(f"benchmarks.{name}", run_name="__main__", alter_sys=True)
        return ended.value.code

    return run


@pytest.mark.parametrize("name", TINY)
def test_a_benchmark_prints_its_report(name, start, request, capsys):
    arguments, ending = TINY[name]
    if re.search("browser_page|playwright", SOURCES[name]):
        require_program("Chromium", find_chromium())
    given = {key: request.getfixturevalue(key) for key in re.findall(r"{(\w+)}", arguments)}
    status = start(name, [word.format(**given) for word in shlex.split(arguments)])
    printed = capsys.readouterr()
    assert status in (0, MISSED), printed.err
    assert re.search(ending, printed.out), printed.out
