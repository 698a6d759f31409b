"""Checking a run's options against its model, and naming a run by them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from cctk.errors import InputError
from cctk.models import registry
from cctk.models.config import LABELS_GIVEN, Combination, RunConfig
from cctk.models.goals import BINARY, GOALS, LEVEL, PROBABILITY
from cctk.schemes.scheme import CONTEXT, NO_CONTEXT
from cctk.validation import checked
from cctk.wording import listed

DEVICES = ("auto", "cpu", "cuda", "mps")
ARM_MARKS = {NO_CONTEXT: "@N", CONTEXT: "@C"}

_READS = {
    "apart": "reads the parent",
    "pair": "reads the parent and comment as a pair",
    "joined": "reads the parent joined to the comment",
}
_NAMED_MEMBERS = 3
_UNDESCRIBED = ("server", "requests_per_second", "language", "levels", "toxic_levels")
_LESSONS = ("also_learn", "teacher", "lessons")


def untaken(options: Iterable[str], configs: Iterable[RunConfig]) -> list[str]:
    """Those of these options that would change none of these runs."""
    taken = {option for config in configs for option in registry.entry(config.model).options}
    if "vectors" in taken:
        taken.add("encoder")  # It may name the file of vectors.
    return [option for option in options if option not in taken]


def settled(config: RunConfig) -> RunConfig:
    """The configuration with only the options that its model takes, or what is wrong with it."""
    entry, name = registry.entry(config.model), describe_model(config.model)
    if config.model in registry.COMBINATIONS:
        raise InputError("A combination is made from finished runs (cctk runs combine RUN RUN).")
    check_values(config)
    goal = GOALS.get(config.target)
    if goal is PROBABILITY and (entry.both_arms or not entry.trained):
        config, goal = replace(config, target=BINARY.name), BINARY
    if goal is LEVEL and not entry.gives_levels:
        able = ", ".join(each.name for each in registry.ENTRIES.values() if each.gives_levels)
        raise InputError(
            f"{name} does not predict levels. Choose the target binary, or one of {able}."
        )
    if goal not in entry.goals:
        raise InputError(
            f'"{config.target}" is not a target of {name}. '
            f"Choose {' or '.join(each.name for each in entry.goals if each.is_toxicity)}."
        )
    if config.also_learn or config.teacher:
        config = _with_lessons_checked(config)
    kept = RunConfig(config.model, **{key: getattr(config, key) for key in entry.options})
    if (kept.loss, kept.output) == ("bce", "linear"):
        raise InputError("Cross-entropy needs an output from 0 to 1. Use the loss mse with linear.")
    if entry.sends_comments:
        _check_server(kept)
    if "vectors" in entry.options:
        kept = replace(kept, vectors=_vectors_file(config.vectors or config.encoder))
    return replace(kept, encoder=kept.encoder or entry.default_encoder(kept))


def learns_from_an_arm(config: RunConfig) -> bool:
    """False where `labels` plays no part in the predictions."""
    entry = None if isinstance(config, Combination) else registry.find(config.model)
    return bool(entry and entry.trained and not entry.both_arms and config.goal.is_toxicity)


def describe(config: RunConfig) -> str:
    """Such as `bert @C` or `bert @N (probability, loss mse)`: what differs from the defaults."""
    if isinstance(config, Combination):
        names = [describe(_without_splits(each.config)) for each in config.members]
        return _with_members(config.model, names, config)
    arm = f" {ARM_MARKS[config.labels]}" if learns_from_an_arm(config) else ""
    return _with_notes(config.model + arm, _differences(config))


def describe_plainly(config: RunConfig) -> str:
    """The same in words: `bert (reads the parent, trained on labels given with context)`."""
    if isinstance(config, Combination):
        names = [describe_member(each.config) for each in config.members]
        return _with_members("combination", names, config)
    arm = f"trained on labels given {LABELS_GIVEN[config.labels]}"
    notes = [arm] if learns_from_an_arm(config) else []
    return describe_model(config.model, *notes, *_differences(config))


def describe_member(config: RunConfig) -> str:
    """In words, less what every member of a combination shares."""
    return describe_plainly(_without_splits(config))


def describe_model(model: str, *notes: str) -> str:
    """Such as `embed (reads the parent)` for `ca-embed`."""
    entry = registry.find(model)
    reads = [_READS[entry.parent]] if entry and entry.parent else []
    return _with_notes(registry.twin_of(model) or model.removeprefix("ca-"), [*reads, *notes])


def describe_lessons(config: RunConfig, *, named: bool) -> str:
    """What else a run learns from, to end a sentence with, and what a reader must know of that."""
    listed = []
    for lesson in config.lessons:
        used = _span(lesson.comments - count for count in lesson.held_out)
        counts = f"{used} comments a fold, after dropping {_span(lesson.held_out)} as held out"
        listed.append(f"{lesson.describe(named=named)} ({counts})")
    said = f"{'; '.join(listed)}."
    if config.teacher:
        said += (
            " A teacher's scores are model-labelled, and are not needed to predict. A teacher that "
            "was itself trained on this study's comments flatters the run."
        )
    return said


def check_values(config: RunConfig) -> None:
    """Refuse a value outside the bounds or choices that its field declares."""
    checked(RunConfig, config.to_json(), name=lambda name: name.replace("_", " ").capitalize())


def _span(counts: Iterable[int]) -> str:
    ordered = sorted(counts)
    return " to ".join(dict.fromkeys(f"{end:,}" for end in (ordered[0], ordered[-1])))


def _with_lessons_checked(config: RunConfig) -> RunConfig:
    """In one order, so that equal runs are. A model that learns nothing ignores them."""
    entry = registry.entry(config.model)
    if entry.trained and not (entry.takes_lessons and config.goal.is_toxicity):
        able = ", ".join(each.name for each in registry.ENTRIES.values() if each.takes_lessons)
        raise InputError(
            f"{describe_model(config.model)} cannot learn from other studies or teachers. Train it "
            f"without them, or predict toxicity with one of {able}."
        )
    studies, teachers = (
        tuple(sorted(set(map(str.strip, names)))) for names in (config.also_learn, config.teacher)
    )
    return replace(config, also_learn=studies, teacher=teachers)


def _vectors_file(name: str | None) -> str:
    if name and Path(name).is_file():
        return str(Path(name).resolve())
    problem = f'"{name}" is not a file' if name else "word-vectors needs a file of word vectors"
    raise InputError(f"{problem}. Give a word2vec or GloVe text file as the vectors (--vectors).")


def _check_server(config: RunConfig) -> None:
    try:
        address = urlsplit(config.server or "")
        valid = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError(
            f"{describe_model(config.model)} sends comments to a server that speaks the "
            "Perspective API. Give its address, starting with https:// or http://, as the server "
            "(--server)."
        )
    if address.query or address.fragment or address.username:
        raise InputError(
            "The server's address is stored with the run, so it must hold no key or password. "
            "Remove those, and give the key apart (CCTK_PERSPECTIVE_KEY)."
        )


def _differences(config: RunConfig) -> list[str]:
    entry = registry.find(config.model)
    encoder = entry.default_encoder(config) if entry else None
    usual = RunConfig(config.model, config.labels, encoder=encoder)
    notes = [
        _note(name, value)
        for name, value in config.to_json().items()
        if value != getattr(usual, name) and name not in _UNDESCRIBED + _LESSONS
    ]
    return notes + _lessons_in_brief(config)


def _lessons_in_brief(config: RunConfig) -> list[str]:
    """Visitors read a run's name, so it names no other study."""
    said = []
    for arm, count in Counter(lesson.arm for lesson in config.lessons).items():
        many = count > 1
        if arm:
            whose = f"{count} other studies'" if many else "another study's"
            said.append(f"plus {whose} labels given {LABELS_GIVEN[arm]}")
        else:
            said.append(f"plus {count} teachers" if many else "plus a teacher")
    return said


def _note(option: str, value: object) -> str:
    words = option.replace("_", " ")
    if isinstance(value, bool):
        return words if value else f"no {words}"
    if option in ("target", "encoder", "vectors"):
        return Path(str(value)).name
    return f"{words} {value}"


def _without_splits(config: RunConfig) -> RunConfig:
    usual = RunConfig(config.model)
    return replace(config, folds=usual.folds, seed=usual.seed, keep_together=usual.keep_together)


def _with_members(name: str, members: list[str], config: Combination) -> str:
    splits = RunConfig("", folds=config.folds, seed=config.seed, keep_together=config.keep_together)
    which = listed(members) if len(members) <= _NAMED_MEMBERS else f"{len(members)} runs"
    return f"{_with_notes(name, _differences(splits))} of {which}"


def _with_notes(name: str, notes: list[str]) -> str:
    return f"{name} ({', '.join(notes)})" if notes else name
