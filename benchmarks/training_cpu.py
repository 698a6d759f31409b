"""Five folds of five epochs of `bert` on a CPU: the fast path against the plain loop.

python -m benchmarks.training_cpu cat_small.csv

`--comments` takes a sample, and `--plain-steps` is how many dynamic batches are timed. The CPU's
peak is measured on square matrices of the size `--matrix`.
"""

import resource
import sys
import tempfile
import timeit
from pathlib import Path
from typing import Annotated

import pandas as pd
import torch
import typer

from benchmarks.plain_loop import EPOCHS, FOLDS, TRAINED_LAYERS, PlainLoop, clock, read_cat
from benchmarks.running import as_command
from cctk.models.base import Runtime
from cctk.models.config import RunConfig
from cctk.models.devices import describe_device, native_precision
from cctk.models.neural.batches import sizes_of
from cctk.models.neural.bert import Bert
from cctk.models.registry import BERT


def peak_flops(size: int) -> float:
    """The best of many large matrix products."""
    left, right, out = torch.randn(3, size, size).to(native_precision("cpu"))
    times = timeit.repeat(
        lambda: torch.mm(left, right, out=out), timer=lambda: clock("cpu"), number=1, repeat=20
    )
    return 2 * size**3 / min(times)


def fast_path(comments: pd.DataFrame, encoder: str, timed_folds: int) -> tuple[float, float]:
    """Seconds and floating-point operations for five folds, from an empty cache.

    The first fold reads every comment, so it pays for all of the cache. The later folds that are
    timed stand for those that are not.
    """
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        for fold in range(timed_folds):
            rows = comments.sample(frac=1, random_state=fold)
            first, second = round(0.6 * len(rows)), round(0.8 * len(rows))
            config = RunConfig("bert", encoder=encoder, seed=fold, epochs=EPOCHS, patience=EPOCHS)
            started = clock("cpu")
            model = Bert(config, Runtime(cache=Path(cache)))
            model.fit(rows[:first], rows[first:second])
            model.predict(rows[first:])
            seconds.append(clock("cpu") - started)
            print(f"Fast path, fold {fold + 1}: {seconds[-1]:.1f} s", flush=True)
    later = sum(seconds[1:]) / (timed_folds - 1)
    return seconds[0] + (FOLDS - 1) * later, linear_flops(model, comments)


def linear_flops(model: Bert, comments: pd.DataFrame) -> float:
    """What the fast path spends in the encoder's linear layers. Attention is not counted."""
    config = model.encoder.model.config
    tokens = sizes_of(model.examples(comments)).sum()
    print(f"{len(comments):,} comments of {tokens / len(comments):.1f} tokens on average")
    projections = 2 * 3 * config.hidden_size**2
    layer = projections * 4 / 3 + 4 * config.hidden_size * config.intermediate_size
    trained = min(TRAINED_LAYERS, config.num_hidden_layers)
    forward = layer * ((trained - 1) * tokens + len(comments))
    step = 3 * forward - projections * tokens  # No gradient flows into the cached input.
    fold = EPOCHS * (0.6 * step + 0.2 * forward) + 0.4 * forward
    return (config.num_hidden_layers - trained) * layer * tokens + FOLDS * fold


def main(
    data: Path,
    comments: int | None = None,
    encoder: str = BERT,
    timed_folds: Annotated[int, typer.Option(min=2, max=FOLDS)] = FOLDS,
    plain_steps: int = 2,
    matrix: int = 2048,
) -> None:
    table = read_cat(data, comments)

    print(f"{describe_device('cpu')}, {native_precision('cpu')}, PyTorch {torch.__version__}")
    peak = peak_flops(matrix)
    seconds, flops = fast_path(table, encoder, timed_folds)
    unit = 1 if sys.platform == "darwin" else 1024
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    peak = max(peak, peak_flops(matrix))
    print(
        f"Fast path: {seconds:,.0f} s, peak memory {memory / 1e9:.2f} GB (target 4), "
        f"{flops / seconds / 1e9:.0f} of {peak / 1e9:.0f} GFLOP/s ({flops / seconds / peak:.0%})"
    )
    plain = PlainLoop(encoder, "cpu", at_once=16)
    for name, padding, steps, target in (
        ("to 128", "max_length", 1, 10),  # Every such batch has the same shape.
        ("dynamically", "longest", plain_steps, 5),
    ):
        pace = plain.pace(table[["text"]], padding, steps)
        total = pace.seconds(len(table))
        print(
            f"Plain loop, padded {name}: {1 / pace.training:.1f} comments/s, {total:,.0f} s "
            f"extrapolated, {total / seconds:.1f} times the fast path (target {target})",
            flush=True,
        )


if __name__ == "__main__":
    as_command(main)
