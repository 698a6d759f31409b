"""CCTK: does seeing the conversation change what people call toxic, and do models notice?

The names in `__all__` are the public Python interface. Every other module is internal.
"""

import importlib
from typing import Any

from cctk.errors import CctkError

__version__ = "0.4.0"
__all__ = ["CctkError", "__version__", "agreement", "labels", "load_model", "ratings", "switches"]

# Imported on first use, so that the command starts at once and a training node needs none of them.
_HOMES = {
    "agreement": "cctk.frames",
    "switches": "cctk.frames",
    "ratings": "cctk.frames",
    "labels": "cctk.frames",
    "load_model": "cctk.models.scorer",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cctk' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
