"""Every model by its name. A model's module is imported only when the model is built."""

from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Literal

from cctk.errors import InputError, UnavailableError
from cctk.models.base import Model, Runtime
from cctk.models.config import RunConfig
from cctk.models.goals import BINARY, LEVEL, PROBABILITY, SHIFT, Goal

Family = Literal["linear", "frozen", "neural", "ready"]
"""A head on n-grams, a head on frozen encoders, a network trained by epochs, or no training."""

Reading = Literal["apart", "pair", "joined"]
"""How a parent is read: by itself, with the comment as a sentence pair, or joined to it."""

_GOALS: dict[Family, tuple[Goal, ...]] = {
    "linear": (BINARY, PROBABILITY, SHIFT),
    "frozen": (BINARY, PROBABILITY, SHIFT),
    "neural": (BINARY, PROBABILITY),
    "ready": (BINARY,),
}

WITHOUT_TORCH = (
    "PyTorch is not installed: Intel Macs have no recent build, and elsewhere you add it with pip "
    "install torch transformers. Collecting and analysing ratings work without it, as do tfidf, "
    "bow, imported scores and your own model's predictions."
)

BERT = "google-bert/bert-base-cased"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
E5 = "intfloat/e5-small-v2"
MULTILINGUAL = {
    BERT: "google-bert/bert-base-multilingual-cased",
    MINILM: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}


@dataclass(frozen=True)
class Entry:
    """A model, or with a name that ends in `:NAME` a kind of model."""

    name: str
    description: str
    implementation: str
    """`module:class`, under `cctk.models`."""
    family: Family
    takes: tuple[str, ...] = ()
    """Its options beyond those that `options` gives to every model like it."""
    parent: Reading | None = None
    twin: str | None = None
    """The same model without the parent."""
    encoder: str | None = None
    """The default encoder, for a model that takes one."""
    uses_torch: bool = True
    pretrained: bool = False
    """It loads published weights by name, which are not saved with it."""
    is_column: bool = False
    """Its predictions are the examples' column of the same name."""
    gives_levels: bool = False
    learns_features: bool = False
    both_arms: bool = False
    """It learns from the scores of both arms, whatever the run's labels and target."""

    @property
    def trained(self) -> bool:
        return self.family != "ready"

    @property
    def reads_parent(self) -> bool:
        return self.parent is not None

    @property
    def sends_comments(self) -> bool:
        return "server" in self.takes

    @property
    def takes_lessons(self) -> bool:
        return "teacher" in self.takes

    @property
    def goals(self) -> tuple[Goal, ...]:
        if self.both_arms:
            return (BINARY,)
        return (BINARY, LEVEL) if self.gives_levels else _GOALS[self.family]

    @property
    def options(self) -> set[str]:
        """The fields of `RunConfig` that change what this model does."""
        options = {"labels", "target", "folds", "seed", "keep_together", *self.takes}
        if self.trained:
            options |= {"class_weighting", "placeholders"}
        if self.both_arms:
            options.remove("class_weighting")
        if self.family == "neural":
            options |= {"epochs", "patience", "batch_size", "learning_rate"}
        if self.reads_parent:
            options.add("thread")
        if self.encoder:
            options |= {"encoder", "language"}
        if self.uses_torch:
            options.add("max_tokens")
        if self.gives_levels:
            options |= {"levels", "toxic_levels"}
        return options

    def default_encoder(self, config: RunConfig) -> str | None:
        return (
            MULTILINGUAL[self.encoder] if self.encoder and not config.is_english else self.encoder
        )


def _with_context(plain: Entry, name: str, description: str, parent: Reading = "apart") -> Entry:
    """The same class, which asks `reading` how to read the parent."""
    return replace(plain, name=name, description=description, parent=parent, twin=plain.name)


_LOSS = ("loss", "output", "stop_on")
_LAYERS = ("trained_layers", "fast_path")
_LESSONS = ("also_learn", "teacher")
_BESIDE = "The same, with the parent's features beside the comment's"
_JOINED = "The same, on parent and comment joined as one text"

_pretrained = partial(Entry, pretrained=True)
_no_torch = partial(Entry, uses_torch=False)
_levels = partial(Entry, uses_torch=False, gives_levels=True)

_EMBED = _pretrained(
    "embed",
    "A frozen sentence encoder and a linear head",
    "embed:Embed",
    "frozen",
    takes=("deep", *_LESSONS),
    encoder=MINILM,
)
_BLEND = _pretrained(
    "blend",
    "Heads on several layers of a few frozen encoders, averaged",
    "embed:Blend",
    "frozen",
    takes=("language", *_LESSONS),
)
_TFIDF = _no_torch(
    "tfidf", "Word and character n-grams, logistic regression", "tfidf:Tfidf", "linear"
)
_BERT = _pretrained(
    "bert",
    "BERT, its top layers trained",
    "neural.bert:Bert",
    "neural",
    takes=_LOSS + _LAYERS,
    encoder=BERT,
)
_PERSPECTIVE = _no_torch(
    "perspective",
    "Toxicity from a server that speaks the Perspective API",
    "perspective:Perspective",
    "ready",
    takes=("server", "requests_per_second", "language"),
)
_HF = _pretrained(
    "hf:NAME",
    "A pretrained Hugging Face classifier, as it is",
    "classifier:Classifier",
    "ready",
    takes=("toxic_class",),
)

ENTRIES = {
    entry.name: entry
    for entry in (
        _EMBED,
        _with_context(_EMBED, "ca-embed", _BESIDE),
        _BLEND,
        _with_context(_BLEND, "ca-blend", _BESIDE),
        _pretrained(
            "ca-both-arms",
            "The score without context from the comment, plus the shift from the parent",
            "both_arms:BothArms",
            "frozen",
            takes=("language",),
            parent="apart",
            both_arms=True,
        ),
        _TFIDF,
        _with_context(_TFIDF, "ca-tfidf", _BESIDE),
        Entry(
            "bilstm",
            "A bidirectional LSTM on new embeddings",
            "neural.bilstm:BiLstm",
            "neural",
            takes=_LOSS,
        ),
        _BERT,
        _with_context(_BERT, "ca-sep-bert", "BERT on parent and comment as a pair", "pair"),
        _with_context(_BERT, "ca-conc-bert", "BERT on parent and comment joined", "joined"),
        _with_context(_BERT, "ca-dual-bert", "BERT on parent and comment apart"),
        _levels("random", "A level drawn at random", "levels.chance:Random", "ready"),
        _levels("bow", "TF-IDF of words and word pairs, linear SVC", "levels.bow:Bow", "linear"),
        _levels(
            "chain-bow",
            "One bow for toxic or not, another for the level",
            "levels.bow:ChainBow",
            "linear",
        ),
        _levels(
            "word-vectors",
            "The mean of word vectors from a file, linear SVC",
            "levels.word_vectors:WordVectors",
            "linear",
            takes=("vectors",),
        ),
        _pretrained(
            "multitask-bert",
            "BERT with heads for the level and for each feature",
            "neural.multitask:MultitaskBert",
            "neural",
            takes=_LAYERS,
            encoder=BERT,
            gives_levels=True,
            learns_features=True,
        ),
        _PERSPECTIVE,
        _with_context(_PERSPECTIVE, "ca-conc-perspective", _JOINED, "joined"),
        _HF,
        _with_context(_HF, "ca-conc-hf:NAME", _JOINED, "joined"),
        _no_torch(
            "score:NAME",
            "A column of scores that was imported with the comments",
            "scores:ImportedScore",
            "ready",
            is_column=True,
        ),
    )
}

_COMBINED = _no_torch("combined", "Other runs' models, weighted", "combined:Combined", "linear")
COMBINATIONS = {
    "combined": _COMBINED,
    "ca-combined": replace(_COMBINED, name="ca-combined", parent="apart"),
}
"""Made from finished runs, and never queued."""


def find(model: str) -> Entry | None:
    """The entry behind a name such as `bert` or `score:api`."""
    kind, colon, argument = model.partition(":")
    if colon and not argument:
        return None
    return ENTRIES.get(f"{kind}:NAME" if colon else kind) or COMBINATIONS.get(model)


def entry(model: str) -> Entry:
    if found := find(model):
        return found
    raise InputError(f'"{model}" is not a model. Choose from {", ".join(ENTRIES)}.')


def reading(config: RunConfig) -> Reading | None:
    """How this run's model reads the parent, if it does."""
    return entry(config.model).parent


def reads_parent(config: RunConfig) -> bool:
    """False for imported predictions too, of which it is not known."""
    found = find(config.model)
    return found is not None and found.reads_parent


def twin_of(model: str) -> str | None:
    """The name of the same model without the parent, such as `hf:x` for `ca-conc-hf:x`."""
    found = find(model)
    return found.twin.replace("NAME", model.partition(":")[2]) if found and found.twin else None


def build(config: RunConfig, runtime: Runtime) -> Model:
    """The model that `config` names, not yet fitted or loaded."""
    kind: type[Model] = resolve_name(f"cctk.models.{entry(config.model).implementation}")
    return kind(config, runtime)


def has_torch() -> bool:
    return all(find_spec(library) for library in ("torch", "transformers"))


def require_torch(what: str) -> None:
    if not has_torch():
        raise UnavailableError(f"{what} needs PyTorch. {WITHOUT_TORCH}")


def require_libraries(model: str) -> None:
    if entry(model).uses_torch:
        require_torch(f'The model "{model}"')


def device_for(model: str, requested: str) -> str:
    """The device that a model runs on. Torch is not imported for a model that does without it."""
    if model in COMBINATIONS:  # Each member settles its own.
        return requested
    if not entry(model).uses_torch:
        return "cpu"
    require_libraries(model)
    from cctk.models.devices import choose_device

    return choose_device(requested)
