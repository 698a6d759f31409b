"""Everything that defines a run. It is stored with the run and with each saved model."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Final, Literal

from cctk.schemes.scheme import CONTEXT, Arm

BINARY: Final = "binary"
PROBABILITY: Final = "probability"
LEVEL: Final = "level"
SHIFT: Final = "shift"
"""The score with context less the score without, which models learn as (shift + 1) / 2."""

Loss = Literal["bce", "mse"]
Output = Literal["sigmoid", "capped_relu", "linear"]
StopOn = Literal["roc_auc", "pr_auc", "mse"]
Group = Literal["text", "thread", "article"]


@dataclass(frozen=True)
class RunConfig:
    """The defaults are the thesis's. `None` stands for the model's own default."""

    model: str
    labels: Arm = CONTEXT
    target: str = BINARY
    folds: int = 5
    seed: int = 0
    encoder: str | None = None
    epochs: int = 10
    patience: int = 3
    batch_size: int = 128
    learning_rate: float | None = None
    max_tokens: int | None = None
    trained_layers: int = 3
    class_weighting: bool = False
    loss: Loss = "bce"
    output: Output = "sigmoid"
    stop_on: StopOn | None = None
    """By default ROC AUC for the binary target, and MSE for the probability target."""
    fast_path: bool = True
    """Cache the frozen layers, which leaves them without dropout. False runs the plain model."""
    toxic_class: str | None = None
    """Which of a pretrained classifier's classes means toxic."""
    server: str | None = None
    """The address of a server that speaks the Perspective API."""
    requests_per_second: float = 1.0
    vectors: str | None = None
    """A text file of word vectors."""
    placeholders: bool = False
    """Read each web address, e-mail address and date as one token."""
    thread: bool = False
    """In place of the parent read all ancestors, nearest first, as far as they fit."""
    keep_together: Group = "text"
    """What a split keeps in one part."""
    language: str = "en"
    """The study's, which chooses the default encoders and is named to a server."""
    levels: tuple[int, ...] = (0, 1)
    """For the level target, the scheme's codes."""
    toxic_levels: tuple[int, ...] = (1,)

    @property
    def base_language(self) -> str:
        """`pt` for `pt-br`."""
        return self.language.partition("-")[0]

    @property
    def is_english(self) -> bool:
        return self.base_language == "en"

    @property
    def argument(self) -> str:
        """The NAME of a model such as `score:NAME`."""
        return self.model.partition(":")[2]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "RunConfig":
        """An option that is newer than what was stored takes its default."""
        known = {f.name: stored[f.name] for f in fields(cls) if f.name in stored}
        lists: dict[str, Any] = {
            name: tuple(value) for name, value in known.items() if isinstance(value, list)
        }
        return cls(**known | lists)
