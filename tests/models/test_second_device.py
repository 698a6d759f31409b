"""Every model that uses torch, on the simulated GPU of `second_device.py`."""

import json
import subprocess
import sys

from cctk.models import registry


def test_every_model_fits_predicts_saves_and_loads_on_a_second_device(tmp_path):
    command = [sys.executable, "-m", "tests.models.on_second_device", tmp_path]
    seen = json.loads(subprocess.check_output(command))

    assert seen["refuses"] == ["mixed", "float64", "dropout"]
    assert not seen["waits_missed"]
    assert seen["language_model_gap"] < 1e-5
    assert set(seen["models"]) > {name for name, e in registry.ENTRIES.items() if e.uses_torch}
    for name, model in seen["models"].items():
        assert model["operations"] > 100, name
        assert model["gap"] < 1e-5, name
        # Three steps, and two waits: for the epoch's loss, and for the validation outputs.
        has_epochs = registry.entry(name.removesuffix(", plain")).family == "neural"
        assert model["waits_an_epoch"] == ([2] if has_epochs else []), name
    assert seen["shapes"] < 50
