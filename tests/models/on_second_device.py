"""`python -m tests.models.on_second_device FOLDER`: run the models, and print what is seen."""

from tests.models import second_device  # isort: skip (before anything takes torch's attention)

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import transformers

from cctk.models import both_arms, devices, embed, proof, registry
from cctk.models.base import Runtime
from cctk.models.config import RunConfig
from cctk.models.llm import local
from cctk.models.llm.replies import Question
from cctk.models.saved import load_model, save_model
from cctk.training.options import settled

SIM = second_device.NAME


def comments(count, seed, longest=6):
    random = np.random.default_rng(seed)
    labels = np.arange(count) % 2

    def texts():
        return [" ".join(random.choice([*"abcdefgh"], random.integers(1, longest))) for _ in labels]

    return pd.DataFrame(
        {"text": texts(), "parent": texts(), "truth": labels * 1.0, "label": labels}
    ).assign(score_no_context=0.2 + 0.4 * labels, shift=random.random(count) / 5)


def refusals():
    """That the simulation can fail."""
    ones = torch.ones(1, 1, 2, 2, device=SIM)
    faults = {
        "mixed": lambda: ones + torch.ones(2),
        "float64": ones.double,
        "dropout": lambda: torch.nn.functional.scaled_dot_product_attention(
            ones, ones, ones, dropout_p=0.1
        ),
    }
    for name, fault in faults.items():
        try:
            fault()
        except (RuntimeError, TypeError):
            yield name


def waits_missed():
    ones = torch.ones(2, device=SIM)
    waits = {
        "item": lambda: ones[0].item(),
        "if": lambda: bool(ones[0]),
        "copy": ones.cpu,
        "mask": lambda: ones[ones > 0],
        "masked write": lambda: ones.__setitem__(ones > 1, ones[:0]),
        "equal": lambda: torch.equal(ones, ones),
        "unique": ones.unique,
    }
    for name, wait in waits.items():
        before = second_device.counts["waits"]
        wait()
        if second_device.counts["waits"] == before:
            yield name


def run(config, folder):
    """Fit on the device, then predict there, after loading there, and after loading on the CPU."""
    waits = []

    def report(progress):
        if progress.train_loss is not None:
            waits.append(second_device.counts["waits"])

    before, test = second_device.counts["operations"], comments(5, 3)
    model = registry.build(settled(config), Runtime(SIM, folder / "cache", report))
    model.fit(comments(20, 1), comments(6, 2))
    predicted = model.predict(test)
    save_model(model, folder / "model")
    loaded = [load_model(folder / "model", device).predict(test) for device in (SIM, "cpu")]
    return {
        "operations": second_device.counts["operations"] - before,
        "gap": np.abs(np.array(loaded) - predicted).max(),
        "waits_an_epoch": np.diff(waits).tolist(),
    }


def shapes_met(encoder):
    """By the fast path's forward passes over 20 batches, each of another size."""
    model = registry.build(RunConfig("bert", encoder=encoder, epochs=1), Runtime(SIM))
    model.fit(comments(4, 1), comments(4, 2))
    second_device.shapes.clear()
    for count in range(65, 125, 3):
        model.predict(comments(count, count, longest=count // 5))
    return len(second_device.shapes)


def language_model_gap(folder, encoder):
    """Between a local language model's probabilities on the device and on the CPU."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
    tokenizer.add_tokens(["0", "1"])
    tokenizer.save_pretrained(folder)
    sizes = {"n_embd": 16, "n_layer": 1, "n_head": 2, "initializer_range": 0.5}
    config = transformers.GPT2Config(vocab_size=len(tokenizer), **sizes)
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    local.choose_device, local.LEAST_ON_CODES = devices.choose_device, 0
    local._TOKENS_A_BATCH[SIM] = local._TOKENS_A_BATCH["mps"]
    question, found = Question("a b c {comment}", {"0": "", "1": ""}), {SIM: {}, "cpu": {}}
    for device, replies in found.items():
        rater = local.LocalRater(question, str(folder), device, {})
        rater.rate(["rude", "kind d e"], replies.update, lambda: None)
    return np.ptp([[of[n].probabilities for n in (0, 1)] for of in found.values()], axis=0).max()


def main(folder):
    torch.set_num_threads(1)
    torch.cpu._is_avx512_bf16_supported = lambda: False
    devices.choose_device = lambda requested: requested
    encoder = proof.save_small_encoder(folder / "encoder")
    embed.LARGE_ENCODERS, embed.SMALL_ENCODER, both_arms.MINILM = (encoder,), encoder, encoder
    classifier = folder / "classifier"
    transformers.AutoModelForSequenceClassification.from_pretrained(
        encoder, id2label={0: "fine", 1: "toxic"}
    ).save_pretrained(classifier)
    transformers.AutoTokenizer.from_pretrained(encoder).save_pretrained(classifier)
    options = {"encoder": encoder, "epochs": 2, "batch_size": 7, "trained_layers": 2}
    configs = {
        name: RunConfig(name.replace("NAME", str(classifier)), **options)
        for name, entry in registry.ENTRIES.items()
        if entry.uses_torch
    }
    configs["bert, plain"] = RunConfig("bert", fast_path=False, **options)
    seen = {
        "refuses": list(refusals()),
        "waits_missed": list(waits_missed()),
        "language_model_gap": language_model_gap(folder / "language", encoder),
        "models": {name: run(c, folder / str(n)) for n, (name, c) in enumerate(configs.items())},
        "shapes": shapes_met(encoder),
    }
    print(json.dumps(seen))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
