"""The mixed model in a process of its own, where GPBoost's is the only OpenMP runtime.

On a Mac, torch and scikit-learn each bring another, and two in one process crash it
(pytorch#191933). The ratings go in on standard input, and the last line out is the answer.
"""

import io
import json
import logging
import subprocess
import sys
from dataclasses import asdict

import numpy as np

from cctk.errors import UnavailableError
from cctk.stats import mixed
from cctk.stats.mixed import MixedModel
from cctk.stats.rated import Integers

_NO_LIBRARY = 3

log = logging.getLogger(__name__)


def fit(ratings: Integers) -> MixedModel:
    """What `mixed.fit` gives."""
    sent = io.BytesIO()
    np.save(sent, ratings)
    command = [sys.executable, "-P", "-m", __name__]
    ran = subprocess.run(command, input=sent.getvalue(), capture_output=True, check=False)
    if not ran.returncode:
        return MixedModel.from_fields(json.loads(ran.stdout.splitlines()[-1]))
    log.warning("%s", ran.stderr.decode(errors="replace").strip())
    if ran.returncode == _NO_LIBRARY:
        raise UnavailableError(
            "The mixed model needs GPBoost, which does not load without OpenMP. On a Mac, install "
            "that with: brew install libomp. On Windows, install Microsoft's Visual C++ "
            "Redistributable, and on Linux libgomp."
        )
    raise UnavailableError(
        "The process that fits the mixed model stopped, perhaps for lack of memory. Try again, or "
        "filter the ratings."
    )


def _main() -> None:
    ratings = np.load(io.BytesIO(sys.stdin.buffer.read()))
    # GPBoost imports these if it can, and this model needs neither.
    sys.modules.update(dict.fromkeys(["sklearn", "matplotlib"]))  # type: ignore[arg-type]
    try:
        found = mixed.fit(ratings)
    except OSError as error:  # Loading its library is all that the fit asks of the system.
        print(error, file=sys.stderr)
        sys.exit(_NO_LIBRARY)
    print(f"\n{json.dumps(asdict(found))}")


if __name__ == "__main__":
    _main()
