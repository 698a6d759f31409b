"""`cctk doctor`, and CCTK on a machine without torch."""

import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch

from cctk.models import devices, machine, proof, registry
from tests.toy_comments import toy_study


@pytest.mark.parametrize(
    ("card", "built_for", "advice"),
    [
        ("NVIDIA RTX 4070, 581.15, 8.9", None, "install its build for CUDA 13"),
        ("NVIDIA GTX 1080, 581.15, 6.1", "13.0", "install its build for CUDA 12.6"),
        ("Tesla T4, 535.104.05, 7.5", "13.0", "driver from 535 to 580"),
    ],
)
def test_an_unused_card_comes_with_what_to_install(card, built_for, advice, monkeypatch):
    answer = SimpleNamespace(stdout=f"{card}\n")
    monkeypatch.setattr(machine.subprocess, "run", lambda *_, **__: answer)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", built_for)
    said = machine.survey(prove=False)["advice"][0]
    assert card.partition(",")[0] in said
    assert advice in said


def test_a_device_that_computes_something_else_fails(cli, monkeypatch):
    build = registry.build

    def on_a_faulty_gpu(config, runtime):
        model = build(config, proof.Runtime())
        if runtime.device == "mps":
            predict = model.predict
            model.predict = lambda comments: predict(comments) * 0.8
        return model

    monkeypatch.setattr(devices, "why_unusable", lambda device: device == "cuda" and "None.")
    monkeypatch.setattr(registry, "build", on_a_faulty_gpu)
    outcome = cli("doctor")
    assert outcome.status == 1
    assert "mps: Apple GPU (MPS) FAILS. Training BERT's fast path ended 0." in outcome.out
    assert "works. 4 small models learned" in outcome.out


def test_all_but_pretrained_and_neural_models_work_without_torch(workspace):
    toy_study(workspace)
    script = """
import sys
from importlib.machinery import PathFinder

absent, find = {"torch", "transformers", "huggingface_hub", "tokenizers"}, PathFinder.find_spec
PathFinder.find_spec = lambda name, *more: None if name in absent else find(name, *more)
import app, cctk.cli

for line in sys.argv[1:]:
    try:
        cctk.cli.main(line.split())
    except SystemExit as ended:
        print("status", ended.code)
"""
    lines = ["agreement study", "train study --model tfidf --folds 1", "doctor"]
    command = [sys.executable, "-c", script, *lines, "train study --model embed"]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    statuses = [line for line in ran.stdout.splitlines() if line.startswith("status ")]
    assert statuses == ["status 0"] * 3 + ["status 1"], ran.stderr
    assert "PyTorch is not installed" in ran.stdout
    assert 'The model "embed" needs PyTorch' in ran.stderr
