"""The thesis's binary grid on a GPU, five epochs a fold, beside the plain loop.

    python -m benchmarks.training_gpu gc.csv

Needs only torch, transformers, pandas and scikit-learn. The file's one label stands in for both
arms, and no fold stops early. With `--random-weights` nothing is downloaded. `--comments` takes a
sample, and `--plain-steps` is how many batches of 128 are timed.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import transformers

from benchmarks.plain_loop import BATCH, EPOCHS, FOLDS, PlainLoop, clock, read_cat
from benchmarks.running import as_command
from cctk.models.config import RunConfig
from cctk.models.devices import choose_device, describe_device, native_precision
from cctk.models.pretrained import load_encoder, load_tokenizer
from cctk.models.registry import BERT
from cctk.schemes.scheme import ARMS
from cctk.training.examples import LABEL_COLUMNS
from cctk.training.folds import make_task, run_fold
from cctk.training.plans import make_plans

MODELS = ("bilstm", "bert", "ca-sep-bert", "ca-conc-bert")
CASED_VOCABULARY = 28_996


def save_random_bert(comments: pd.DataFrame, folder: Path) -> str:
    """BERT-base's shape, with a vocabulary learnt from the comments, which shortens them a bit."""
    texts = [*comments["text"], *comments["parent"]]
    blank = transformers.BertTokenizer(do_lower_case=False)
    tokenizer = blank.train_new_from_iterator(texts, CASED_VOCABULARY, show_progress=False)
    tokenizer.save_pretrained(folder)
    config = transformers.BertConfig(vocab_size=CASED_VOCABULARY)
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


def as_examples(comments: pd.DataFrame) -> pd.DataFrame:
    labels = dict.fromkeys(LABEL_COLUMNS, np.nan) | {f"label_{a}": comments["truth"] for a in ARMS}
    return comments[["text", "parent"]].assign(comment_id=comments.index.astype(str), **labels)


def time_grid(
    comments: pd.DataFrame, encoder: str, device: str, folds: int, cache: Path
) -> dict[str, float]:
    """Each model's seconds as `cctk train` runs its folds: load, tokenise, fit, predict, save."""
    seconds, examples = {}, as_examples(comments)
    options = {"folds": folds, "encoder": encoder, "epochs": EPOCHS, "patience": EPOCHS}
    for model in MODELS:
        started = clock(device)
        for plan in make_plans(examples, [RunConfig(model, arm, **options) for arm in ARMS]):
            for fold in plan.parts:
                run_fold(make_task(plan, fold, device), cache, lambda progress: None)
        seconds[model] = clock(device) - started
        print(f"{model}: {seconds[model]:.1f} s for {folds * len(ARMS)} trainings", flush=True)
    return seconds


def main(
    data: Path,
    comments: int | None = None,
    encoder: str = BERT,
    random_weights: bool = False,
    device: str = "cuda",
    folds: int = FOLDS,
    plain_steps: int = 30,
) -> None:
    device, table = choose_device(device), read_cat(data, comments)

    with tempfile.TemporaryDirectory() as scratch:
        if random_weights:
            encoder = save_random_bert(table, Path(scratch, "encoder"))
        load_encoder(encoder)  # Any download happens before the clock starts.
        ids = load_tokenizer(encoder)(table["text"].tolist(), truncation=True, max_length=128)
        print(
            f"{describe_device(device)}, {native_precision(device)}, {len(table):,} comments "
            f"of {np.mean([len(row) for row in ids['input_ids']]):.1f} tokens on average"
        )
        seconds = time_grid(table, encoder, device, folds, Path(scratch, "cache"))
        print(f"The grid: {sum(seconds.values()):.1f} s (target 120 on an H100)")

        fast = sum(seconds.values()) - seconds["bilstm"]
        plain = PlainLoop(encoder, device, at_once=16 if device == "cpu" else BATCH)
        for name, padding in (("to 128", "max_length"), ("dynamically", "longest")):
            single, pair = (
                plain.pace(table[columns], padding, plain_steps).seconds(
                    len(table), folds * len(ARMS)
                )
                for columns in (["text"], ["parent", "text"])
            )
            total = single + 2 * pair
            print(
                f"The three BERT models by the plain loop, padded {name}: {total:,.0f} s "
                f"extrapolated, {total / fast:.1f} times the fast path's {fast:.1f} s"
            )


if __name__ == "__main__":
    as_command(main)
