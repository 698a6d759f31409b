"""Find and time the devices, so that the server need not import torch."""

from typing import Any

from cctk.services.background.jobs import Claim
from cctk.training.machine import measure_devices


def run(claim: Claim) -> dict[str, dict[str, Any]]:
    return measure_devices()
