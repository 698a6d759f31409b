"""Everything that defines a run. It is stored with the run and with each saved model.

Each option is declared here and nowhere else: its flag of `cctk train`, its field on the Training
page and its check all come from this. The registry says which models take it.
"""

# ruff: noqa: RUF009 (`_option` is `dataclasses.field`)

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal

from cctk.models.goals import GOALS, Goal
from cctk.schemes.scheme import ARMS, CONTEXT, NO_CONTEXT, Arm

Loss = Literal["bce", "mse"]
Output = Literal["sigmoid", "capped_relu", "linear"]
Unit = Literal["text", "thread", "article"]

LABELS_GIVEN = {NO_CONTEXT: "without context", CONTEXT: "with context"}


def _option(
    default: Any, title: str, text: str, metavar: str | None = None, **bounds: float
) -> Any:
    """A field with its label on a form, its help, and any bounds `ge` and `le`, for pydantic."""
    described = {"title": title, "description": text, "json_schema_extra": {"metavar": metavar}}
    return field(default=default, metadata=described | bounds)


@dataclass(frozen=True)
class Lesson:
    """Another study's labels or a teacher's scores, as they were when a run was queued."""

    study: str
    """Empty for the run's own."""
    column: str
    """`label_ARM` or `score:NAME`."""
    fingerprint: str
    comments: int = field(compare=False)
    held_out: tuple[int, ...] = field(compare=False)
    """How many of them each fold drops."""

    @property
    def arm(self) -> Arm | None:
        """None for a teacher's scores."""
        return next((arm for arm in ARMS if self.column == f"label_{arm}"), None)

    def describe(self, *, named: bool) -> str:
        """What a visitor may read is not `named`, since the other study may be closed to them."""
        other = f'the study "{self.study}"' if named else "another study"
        if self.arm:
            return f"labels given {LABELS_GIVEN[self.arm]} in {other}"
        teacher = f"the teacher {self.column}" if named or not self.study else "a teacher"
        return f"the scores of {teacher} in {other if self.study else 'this study'}"


@dataclass(frozen=True)
class RunConfig:
    """The defaults are the thesis's. `None` stands for the model's own default.

    Making one checks nothing, so that whatever was stored loads. `training.options` checks it.
    """

    model: str
    labels: Arm = CONTEXT
    target: str = _option("binary", "Target", "What to predict: binary, probability or level.")
    folds: int = _option(5, "Folds", "How many random splits.", ge=1, le=50)
    seed: int = _option(0, "Seed", "Fixes the splits and the training.", ge=0, le=2**31 - 1)
    encoder: str | None = _option(
        None, "Encoder", "A Hugging Face name or a folder, in place of the model's own.", "NAME"
    )
    deep: bool = _option(
        False, "Read several layers", "Eight views of the encoder, as in blend, in place of one."
    )
    also_learn: tuple[str, ...] = _option(
        (), "Also learn from", "Another study, whose labels are learned too.", "STUDY"
    )
    teacher: tuple[str, ...] = _option(
        (),
        "Teachers",
        "Imported scores to learn from too: this study's score:NAME, or STUDY/score:NAME.",
        "SCORES",
    )
    epochs: int = _option(10, "Epochs, at most", "Passes over the comments.", ge=1, le=1_000)
    patience: int = _option(3, "Patience", "Epochs with no gain before it stops.", ge=1, le=1_000)
    batch_size: int = _option(128, "Batch size", "Comments a step.", ge=1, le=65_536)
    learning_rate: float | None = _option(
        None, "Learning rate", "Adam's, in place of the model's own.", ge=1e-8, le=1.0
    )
    max_tokens: int | None = _option(
        None, "Tokens, at most", "Cut texts here, in place of the model's limit.", ge=8, le=8_192
    )
    trained_layers: int = _option(3, "Trained layers", "BERT's top layers to train.", ge=0, le=96)
    class_weighting: bool = _option(
        False, "Weigh both classes equally", "Let the rarer class count as much as the other."
    )
    loss: Loss = _option("bce", "Loss", "Cross-entropy, or mean squared error.")
    output: Output = _option("sigmoid", "Output", "What turns the last layer into a probability.")
    stop_on: Literal["roc_auc", "pr_auc", "mse"] | None = _option(
        None, "Stop early on", "Picks the best epoch. Unset: roc_auc, or mse for a probability."
    )
    fast_path: bool = _option(
        True, "Cache the frozen layers", "Many times faster: frozen layers run once, no dropout."
    )
    toxic_class: str | None = _option(
        None, "Toxic class", "The classifier's toxic class, as its id2label names it.", "NAME"
    )
    server: str | None = _option(
        None, "Server", "Speaks the Perspective API. A key can be in CCTK_PERSPECTIVE_KEY.", "URL"
    )
    requests_per_second: float = _option(
        1.0, "Requests a second", "The server's rate limit.", ge=0.01, le=1_000.0
    )
    vectors: str | None = _option(None, "Word vectors", "A word2vec or GloVe text file.", "FILE")
    placeholders: bool = _option(
        False, "Use placeholders", "Read each URL, e-mail address and date as one token."
    )
    thread: bool = _option(
        False, "Read the whole thread", "Not only the parent: all ancestors, as far as they fit."
    )
    keep_together: Unit = _option(
        "text", "Keep in one part each", "What a split never divides among its parts."
    )
    language: str = "en"
    """The study's, which chooses the default encoders and is named to a server."""
    levels: tuple[int, ...] = (0, 1)
    """For the goal of levels, the scheme's codes."""
    toxic_levels: tuple[int, ...] = (1,)
    lessons: tuple[Lesson, ...] = ()
    """What `also_learn` and `teacher` came to."""

    @property
    def goal(self) -> Goal:
        return GOALS[self.target]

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
        lists["lessons"] = tuple(
            Lesson(**{**each, "held_out": tuple(each["held_out"])})
            for each in known.get("lessons", ())
        )
        if "members" in stored:
            members = tuple(
                Member(each["key"], cls.from_json(each["config"]), tuple(each["shares"]))
                for each in stored["members"]
            )
            return Combination(**known | lists, members=members)
        return cls(**known | lists)


@dataclass(frozen=True)
class Member:
    """A run in a combination. It is described here, since the run itself may be deleted."""

    key: str
    config: RunConfig
    shares: tuple[float, ...]
    """Its share of the weight in each fold."""


@dataclass(frozen=True)
class Combination(RunConfig):
    members: tuple[Member, ...] = ()
