"""A saved model's card, and its export as a folder that loads without the app."""

import io
import json
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from cctk.errors import ConflictError
from cctk.findings import audits
from cctk.findings.document import Block, Caution, Lead, Note, Section, Table, in_order
from cctk.findings.results import caveats, members, tables
from cctk.formats.table_text import to_markdown
from cctk.models import registry
from cctk.schemes.scheme import ARM_NAMES
from cctk.services.runs import evaluation
from cctk.services.runs.evaluation import ALL, SUBSETS
from cctk.services.runs.runs import Run
from cctk.services.scoring import audit
from cctk.services.scoring.saved_models import SAMPLE_WARNING, SavedModel

CARD_FILE = "README.md"
USAGE = """import cctk
model = cctk.load_model("path/to/the/folder")
model.score("Go on, then.", parent="I am going to report you.")"""

_METRICS = (*tables.LEADING_METRICS, "pr_auc", "f1", "brier")
_LIMITS = (
    "Do not use it to punish or remove anyone without a person's review, or to judge a person "
    "rather than a comment.",
    "Its figures say how it matches one group of annotators on one set of comments. They do "
    "not carry over to other sites, languages or years.",
    "Models like it tend to flag identity terms, dialects and quoted abuse, and to miss abuse that "
    "is polite, implicit or misspelt. It may read only the start of a long comment.",
)


def card(model: SavedModel) -> list[Section]:
    sample = [Caution(SAMPLE_WARNING)] if model.run.study.is_sample else []
    return [
        Section("Model", [*sample, Table("Properties", _facts(model), wide=True)]),
        *([Section("Members", list(members.blocks([model.run])))] if model.run.members else []),
        Section("Data and labels", _data(model)),
        Section("Metrics", _metrics(model.run)),
        Section("Audit", _audit(model)),
        Section("Limits", _LIMITS),
    ]


def markdown(model: SavedModel) -> str:
    parts = [
        _front_matter(model),
        f"# Model card: {_escaped(model.plain_name)}",
        f"```python\n{USAGE}\n```",
    ]
    for section in card(model):
        parts.append(f"## {section.title}")
        for block in in_order(section.blocks, "terminal"):
            match block:
                case str(text) | Lead(text) | Note(text) | Caution(text):
                    parts.append(_escaped(text))
                case Table():
                    parts += [f"### {_escaped(block.title)}", to_markdown(block.flat), block.note]
    return "\n\n".join(part.strip() for part in parts if part) + "\n"


def export(model: SavedModel, folder: Path) -> None:
    """The model's files and its card, in a new or empty folder: all of them, or none."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ConflictError(f"{folder} already exists. Name a new or empty folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = shutil.copytree(model.folder, Path(scratch) / "model")
        (draft / CARD_FILE).write_text(markdown(model), encoding="utf-8")
        if folder.exists():
            shutil.copytree(draft, folder, dirs_exist_ok=True)
        else:
            draft.rename(folder)


def zipped(model: SavedModel, folder_name: str) -> bytes:
    """The same folder, for a browser to download."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(f"{folder_name}/{CARD_FILE}", markdown(model))
        for path in sorted(model.folder.rglob("*")):
            archive.write(path, Path(folder_name, path.relative_to(model.folder)))
    return content.getvalue()


def _front_matter(model: SavedModel) -> str:
    """The YAML by which the Hugging Face Hub files a model. JSON's values are YAML too."""
    config = model.run.config
    keys = {
        "language": [model.run.study.language.partition("-")[0]],
        "library_name": "cctk",
        "pipeline_tag": "text-classification",
        "tags": ["toxicity", *(["context-aware"] if model.reads_parent else [])],
        "inference": False,
    }
    base = config.encoder or (config.argument if registry.entry(config.model).pretrained else "")
    if re.fullmatch(r"\w[\w.-]*/[\w.-]+", base) and not Path(base).exists():
        keys["base_model"] = base
    return "\n".join(
        ["---", *(f"{key}: {json.dumps(value)}" for key, value in keys.items()), "---"]
    )


def _facts(model: SavedModel) -> pd.DataFrame:
    config, entry = model.run.config, registry.entry(model.run.config.model)
    fold = next(done for done in model.run.folds if done.fold == model.fold)
    options = {name: value for name, value in config.to_json().items() if name in entry.options}
    if model.run.members:
        options = {name: options[name] for name in ("folds", "seed", "keep_together")}
    kind = registry.entry(entry.twin).description + ". " if entry.twin else ""
    facts = {
        "Model": f"{config.model}. {kind}{entry.description}.",
        "Reads": "The comment and its parent" if entry.reads_parent else "The comment alone",
        "Fold": f"{model.fold} of {config.folds}",
        "Threshold": f"{model.threshold:.4f}, {model.threshold_basis}",
        "Options": ", ".join(f"{name} {v}" for name, v in options.items() if v not in (None, ())),
        "Made": f"{datetime.fromtimestamp(model.run.created_at, UTC):%Y-%m-%d}, {fold.hardware}",
        "Versions": ", ".join(f"{name} {version}" for name, version in fold.versions.items()),
    }
    if config.thread:
        facts["Reads"] = "The comment, and as its parent all ancestors: nearest first, one a line"
    if any(registry.entry(each.config.model).pretrained for each in model.run.members):
        facts["Needs"] = "Its members' pretrained weights, loaded by name, under their own licences"
    elif entry.pretrained:
        facts["Needs"] = "Its pretrained weights, loaded by name, under their own licence"
    return pd.DataFrame(facts.items(), columns=["Property", "Value"])


def _data(model: SavedModel) -> Iterator[str]:
    run, scheme = model.run, model.run.study.scheme
    trained_on = next(done.trained_on for done in run.folds if done.fold == model.fold)
    test = evaluation.evaluate(run).tests(SUBSETS[ALL])[model.fold].ranking
    if run.members:
        yield (
            f"Its members' weights were fitted to {trained_on:,} validation comments of the study "
            f'"{run.study.name}", by their {ARM_NAMES[run.judged_on].lower()} labels. Each '
            "member's name says what it learned from."
        )
    elif registry.entry(run.config.model).both_arms:
        yield (
            f'It was trained on {trained_on:,} comments of the study "{run.study.name}", to '
            "predict each one's score without context, and how far context shifts it."
        )
    elif run.trained:
        yield (
            f'It was trained on {trained_on:,} comments of the study "{run.study.name}", to '
            f"predict each one's {run.config.goal.truth} in the "
            f"{ARM_NAMES[run.config.labels].lower()} arm."
        )
    else:
        yield f'It was used as published, and only tested on the study "{run.study.name}".'
    yield from caveats.lessons([run], named=True)
    yield (
        f"This fold was tested on {test.n:,} comments, {test.toxic:,} of them toxic by their "
        f"{ARM_NAMES[run.judged_on].lower()} labels. The data's fingerprint is "
        f"{run.data_fingerprint}."
    )
    rule = (
        "its median rating is a toxic code"
        if scheme.label_rule == "median"
        else "its mean normalised rating is above 0.5"
    )
    yield (
        f"The study's codes are {', '.join(code.name for code in scheme.codes)}. Unless its label "
        f"was imported or adjudicated, a comment is toxic when {rule}."
    )


def _metrics(run: Run) -> Iterator[Block]:
    if run.config.folds > 1:
        yield (
            f"These are means over the run's finished folds ({len(run.folds)} of "
            f"{run.config.folds}), each with a model of its own."
        )
    yield Table("On test comments", tables.estimates(run, _METRICS), caveats.METHOD, wide=True)
    if run.config.goal.has_levels:
        yield caveats.LEVELS_METHOD
    yield from caveats.about_subset([run], "switched")


def _audit(model: SavedModel) -> Iterator[Block]:
    stored = audit.stored(model)
    if not stored:
        yield "This model has not been audited, so how it treats identity terms is unknown."
    elif not stored[0].is_hatecheck:
        yield "This model has not been audited on HateCheck."
    for found in stored:
        yield from audits.blocks(found)


def _escaped(text: str) -> str:
    """One line of Markdown that shows as `text`."""
    return to_markdown(pd.DataFrame(columns=[text])).splitlines()[0][2:-2]
