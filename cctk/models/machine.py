"""What this machine can train on, and what to install where a GPU goes unused."""

import platform
import subprocess
from typing import Any, NamedTuple

from cctk.models import registry

_WHERE = "https://pytorch.org/get-started/locally/"
_OLDEST_FOR_CUDA_13, _DRIVER_FOR_CUDA_13 = 7.5, 580


class Card(NamedTuple):
    name: str
    driver: int
    capability: float


def survey(*, prove: bool) -> dict[str, Any]:
    """As JSON: the `system`, the usable `devices` in words, their `proofs`, and any `advice`."""
    system = f"{platform.system()} on {platform.machine()}, Python {platform.python_version()}"
    found: dict[str, Any] = {"system": system, "devices": {}, "proofs": {}, "advice": []}
    if not registry.has_torch():
        return found | {"advice": [registry.WITHOUT_TORCH]}
    try:
        import torch
    except (ImportError, OSError) as error:
        return found | {"advice": [f"PyTorch does not load ({error}). Reinstall it: {_WHERE}"]}
    from cctk.models import devices

    reasons = {device: devices.why_unusable(device) for device in devices.DEVICES}
    usable = [device for device, reason in reasons.items() if not reason]
    found["system"] += f", PyTorch {torch.__version__}"
    found["devices"] = {device: devices.describe_device(device) for device in usable}
    if reasons["cuda"] and (card := nvidia_card()):
        found["advice"].append(_advice(card, reasons["cuda"], torch.version.cuda))
    if reasons["mps"] and torch.backends.mps.is_built():
        found["advice"].append(f"{reasons['mps']} Apple's GPU may need a newer macOS.")
    if prove:
        from cctk.models import proof

        found["proofs"] = proof.prove(usable)
    return found


def nvidia_card() -> Card | None:
    """The first card that NVIDIA's driver knows of, whatever torch makes of it."""
    asked = ["nvidia-smi", "--query-gpu=name,driver_version,compute_cap", "--format=csv,noheader"]
    try:
        answer = subprocess.run(asked, capture_output=True, text=True, timeout=20, check=True)
        name, driver, capability = answer.stdout.partition("\n")[0].rsplit(",", 2)
        return Card(name, int(driver.partition(".")[0]), float(capability))
    except (OSError, ValueError, subprocess.SubprocessError):
        return None


def _advice(card: Card, reason: str, built_for: str | None) -> str:
    wanted = "12.6" if card.capability < _OLDEST_FOR_CUDA_13 else "13"
    steps = []
    if wanted == "13" and card.driver < _DRIVER_FOR_CUDA_13:
        steps.append(
            f"Update NVIDIA's driver from {card.driver} to {_DRIVER_FOR_CUDA_13} or newer."
        )
    if not (built_for or "").startswith(wanted):
        steps.append(f"Uninstall torch, and install its build for CUDA {wanted}: {_WHERE}")
    todo = " ".join(steps) or "Check that CUDA_VISIBLE_DEVICES does not hide it, and restart."
    return f"This machine's {card.name} goes unused. {reason} {todo}"
