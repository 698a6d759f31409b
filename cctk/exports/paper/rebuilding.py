"""A paper's numbers made again from its manifest and the study's archive or release bundle."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field, replace
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from cctk.bundles import archive_file
from cctk.errors import InputError
from cctk.exports.paper import manifest, sources
from cctk.exports.paper.draft import Draft
from cctk.exports.paper.manifest import Manifest, Numbers
from cctk.schemes.scheme import ARMS
from cctk.services.study import dataset, setup, studies
from cctk.services.study.dataset import Dataset
from cctk.services.transfer import imports
from cctk.services.transfer.staging import Progress
from cctk.services.workspace.workspace import Workspace
from cctk.wording import count

_NUMBER = re.compile(r"[−-]?\d+(?:[.,]\d+)*(?:e-\d+)?")
_NOTHING: Numbers = {"release_lacks": "", "macros": {}, "text": [], "floats": {}}


@dataclass(frozen=True)
class Difference:
    where: str
    paper: str
    rebuilt: str


@dataclass
class Outcome:
    is_same_data: bool
    same: int = 0
    """How many numbers came out as in the paper."""
    different: list[Difference] = field(default_factory=list)
    not_rebuilt: dict[str, list[str]] = field(default_factory=dict)
    """The macros, texts and floats that a release cannot give in full, by what it lacks."""
    notes: list[str] = field(default_factory=list)

    @property
    def agrees(self) -> bool:
        return self.is_same_data and self.same > 0 and not self.different

    def to_json(self) -> dict[str, Any]:
        return {"agrees": self.agrees} | asdict(self)

    def lines(self) -> Iterator[str]:
        yield f"The data's checksum is {'' if self.is_same_data else 'not '}the manifest's."
        for each in self.different:
            yield f"{each.where}\n  paper:   {each.paper}\n  rebuilt: {each.rebuilt}"
        for lacks, places in self.not_rebuilt.items():
            yield f"Not rebuilt in full, as a release lacks {lacks}: {', '.join(places)}."
        yield from self.notes
        differ = "None differs." if self.same else "So nothing was checked."
        if self.different:
            differ = f"There are differences in {count(len(self.different), 'place')}."
        yield f"Rebuilt the same as in the paper: {count(self.same, 'number')}. {differ}"


def rebuild(path: Path, source: Path, progress: Progress = lambda fraction, stage: None) -> Outcome:
    """`path` is a manifest or its folder. It works in a workspace of its own, and deletes that."""
    path = path / manifest.NAME if path.is_dir() else path
    for each in (path, source):
        if not each.exists():
            raise InputError(f"{each} does not exist. Name the paper first, and then its data.")
    paper, is_release = Manifest.read(path), not archive_file.is_archive(source)
    released = _released_labels(source) if is_release else None
    with TemporaryDirectory(prefix="cctk-rebuild-") as home:
        workspace = Workspace.at(Path(home))
        with closing(workspace.db):
            workspace.migrate()
            progress(0.0, f"Reading {source.name}")
            options = imports.ImportOptions(same_people=is_release)  # A pseudonym is one person.
            imports.import_files(workspace, "rebuilt", [source], options)
            data = dataset.load(studies.get(workspace, "rebuilt"))
            data = data if released is None else _as_it_was(data, paper, released)
            outcome = Outcome(manifest.checksum(data) == paper.data_sha256)
            names = {alias: name for name, alias in manifest.pseudonyms(data).items()}
            # A release has no imported columns, so a filter on one fails, as does a grouping.
            by = [key for key in paper.by if not (is_release and ":" in key)]
            try:
                selection = manifest.renamed(paper.filters, names)
                again = Draft.of(data, selection, by, paper.mixed, progress).numbers()
            except InputError as error:
                again = {}
                outcome.notes.append(f"The filters cannot be applied. {error}")
    for key in paper.numbers | again:
        was, now = paper.numbers.get(key, _NOTHING), again.get(key, _NOTHING)
        excuse = was["release_lacks"] if is_release and outcome.is_same_data else ""
        _compare(outcome, _places(key, was), _places(key, now), excuse)
    outcome.notes += _notes(paper, path.parent)
    return outcome


def _released_labels(source: Path) -> pd.DataFrame:
    root = zipfile.Path(source) if zipfile.is_zipfile(source) else source
    if not (labels := root / "data" / "labels.parquet").is_file():
        raise InputError(
            f"{source} is neither a study's archive nor a release bundle. Export one of them."
        )
    with labels.open("rb") as file:
        try:
            return pd.read_parquet(file, columns=["comment_id", *(f"source_{arm}" for arm in ARMS)])
        except (ValueError, OSError, zipfile.BadZipFile):
            raise InputError(f"{source} is damaged. Download the release again.") from None


def _as_it_was(data: Dataset, paper: Manifest, released: pd.DataFrame) -> Dataset:
    """An imported release has usual settings, and takes every label for an imported one."""
    facts = asdict(paper.study)
    facts["settings"] = {setup.SECTION: paper.study.settings}
    sources = released.set_index("comment_id").reindex(data.texts["comment_id"])
    sources = sources.set_axis(data.comments.index).set_axis(ARMS, axis=1).stack()
    given = data.given.assign(
        source=sources.reindex(pd.MultiIndex.from_frame(data.given[["comment_pk", "arm"]])).array
    )
    given = given[given["source"].isin(["import", "adjudication"])]
    return replace(data, study=replace(data.study, **facts), given=given)


def _places(key: str, numbers: Numbers) -> dict[str, Sequence[str]]:
    macros = {rf"\cctk{name}": [text] for name, text in numbers["macros"].items()}
    return {**macros, f"the text of {key}": numbers["text"], **numbers["floats"]}


def _compare(
    outcome: Outcome, was: dict[str, Sequence[str]], now: dict[str, Sequence[str]], excuse: str
) -> None:
    """Line by line, and by the numbers alone: a later release may word a sentence otherwise."""
    for place in was | now:
        lines = [[line for line in of.get(place, ()) if _NUMBER.search(line)] for of in (was, now)]
        old, new = ([tuple(_NUMBER.findall(line)) for line in of] for of in lines)
        for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if kind == "equal":
                outcome.same += sum(map(len, old[a:b]))
            elif excuse:
                if place not in outcome.not_rebuilt.setdefault(excuse, []):
                    outcome.not_rebuilt[excuse].append(place)
            else:
                pairs = zip_longest(lines[0][a:b], lines[1][c:d], fillvalue="no such number")
                outcome.different += [Difference(place, *pair) for pair in pairs]


def _notes(paper: Manifest, folder: Path) -> Iterator[str]:
    now = manifest.versions()
    if others := [
        f"{k} {v} (here {now.get(k)})" for k, v in paper.versions.items() if now.get(k) != v
    ]:
        yield f"The paper was made with other versions: {', '.join(others)}."
    beside = (path for part in ("*", "tables/*", "figures/*") for path in folder.glob(part))
    found = {path.relative_to(folder).as_posix(): path for path in beside if path.is_file()}
    edited = [
        name
        for name, checksum in paper.files.items()
        if name in found and name not in sources.TEXTS
        if manifest.digest(found[name].read_bytes()) != checksum
    ]
    if edited:
        yield f"Edited since the manifest was written, and so not checked: {', '.join(edited)}."
