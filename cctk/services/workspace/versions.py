"""Making sure that a write meets the data that its author saw."""

import hashlib
import json

from cctk.errors import ConflictError


def fingerprint(*parts: object) -> str:
    """A short version of these values, which is the same in every process."""
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def require_unchanged(what: str, seen: object, stored: object) -> None:
    """Call it in the transaction that writes. `seen` is None where a command has shown nothing."""
    if seen is not None and fingerprint(seen) != fingerprint(stored):
        raise ConflictError(
            f"{what} changed elsewhere after this page was drawn, so nothing was done. "
            "Look at it again, and repeat your action if it still holds."
        )
