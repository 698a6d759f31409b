import pytest
import torch

from cctk.errors import InputError, UnavailableError
from cctk.models import devices
from cctk.models.devices import choose_device, memory_guard, native_precision


@pytest.fixture
def machine(monkeypatch):
    def with_devices(cuda=False, mps=False):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
        monkeypatch.setattr(devices, "_compute_on", lambda device: None)

    return with_devices


@pytest.mark.parametrize(
    ("cuda", "mps", "chosen"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_auto_takes_the_fastest_device(cuda, mps, chosen, machine):
    machine(cuda, mps)
    assert (choose_device("auto"), choose_device("cpu")) == (chosen, "cpu")


def test_an_absent_or_unknown_device_is_refused(machine):
    machine()
    with pytest.raises(UnavailableError, match="finds no cuda device"):
        choose_device("cuda")
    with pytest.raises(InputError, match="not a device"):
        choose_device("gpu")


@pytest.mark.parametrize(
    ("generation", "precision"), [(6, torch.float32), (7, torch.float16), (9, torch.bfloat16)]
)
def test_precision_follows_the_gpu(generation, precision, monkeypatch):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (generation, 0))
    assert native_precision("cuda") == precision


def test_running_out_of_memory_says_what_to_do():
    with pytest.raises(UnavailableError, match="smaller encoder"), memory_guard("cpu"):
        torch.empty(2**60, dtype=torch.uint8)
    with pytest.raises(UnavailableError, match="cpu usually has more"), memory_guard("cuda"):
        raise torch.OutOfMemoryError


def test_other_errors_pass_through_the_guard():
    with pytest.raises(RuntimeError, match="size"), memory_guard("cpu"):
        torch.ones(2) @ torch.ones(3)


def test_a_card_that_the_build_has_no_kernels_for_is_passed_over(machine, monkeypatch):
    def fail(device):
        raise RuntimeError("CUDA error: no kernel image is available\nSearch for more")

    machine(cuda=True)
    monkeypatch.setattr(devices, "_compute_on", fail)
    assert choose_device("auto") == "cpu"
    with pytest.raises(UnavailableError, match=r"no kernel image is available\)\. Choose"):
        choose_device("cuda")
