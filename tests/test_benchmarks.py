"""Every benchmark runs to the end of its report, at a size where its figures mean nothing."""

import re
import runpy
import shlex
import shutil
import sys

import pytest

from benchmarks.running import MISSED
from cctk.sample import simulation
from cctk.settings import app_root
from tests.factories import require_program
from tests.harness import find_chromium
from tests.toy_comments import TINY_BERT

N = r"-?\d[\d.,]*"
# A benchmark's smallest arguments, and a pattern for the end of its report. `{data}` is a small
# file laid out like `cat_small.csv`, and `{bert}` the tiny BERT.
TINY = {
    "flag_rates": ("--studies 1", rf"1\.5 +False( +{N}%){{5}}"),
    "responsiveness": (
        f"{{data}} --baseline '{app_root()}' --model tfidf --row results --rounds 1",
        rf"Opening Results +{N} s +{N} s +{N} +0\.42",
    ),
}
SOURCES = {path.stem: path.read_text("utf-8") for path in app_root().glob("benchmarks/*.py")}
BENCHMARKS = sorted(name for name, source in SOURCES.items() if '"__main__"' in source)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """The start of the sample study, in the columns of the CAT data."""
    table = simulation.comments()[:160].set_index("comment_id")
    table = table[["text", "parent"]].rename(columns={"parent": "parent_text"})
    codes = simulation.ratings().groupby(["arm", "comment_id"])["code"]
    for arm, short in (("no_context", "oc"), ("context", "ic")):
        table[f"tox_codes_{short}"] = codes.agg(lambda own: str(own.to_numpy().clip(0, 2) / 2))[arm]
        table[f"label_{short}"] = codes.agg(lambda own: int((own >= 2).mean() > 0.5))[arm]
    path = tmp_path_factory.mktemp("benchmarks") / "cat.csv"
    table.to_csv(path, index=False)
    return path


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize("name", TINY)
def test_a_benchmark_prints_its_report(name, data, capsys, monkeypatch):
    arguments, ending = TINY[name]
    if re.search("browser_page|playwright", SOURCES[name]):
        require_program("Chromium", find_chromium())
    if "Rscript" in SOURCES[name] and not shutil.which("Rscript"):
        pytest.skip("it needs R and lme4")
    words = [word.format(data=data, bert=TINY_BERT) for word in shlex.split(arguments)]
    monkeypatch.setattr(sys, "argv", [name, *words])
    with pytest.raises(SystemExit) as ended:
        runpy.run_module(f"benchmarks.{name}", run_name="__main__", alter_sys=True)
    printed = capsys.readouterr()
    assert ended.value.code in (0, MISSED), printed.err
    assert re.search(ending, printed.out), printed.out
