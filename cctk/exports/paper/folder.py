"""Writing the paper as a folder or a ZIP file. Writing it again destroys no edit."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import BinaryIO

from cctk.atomic_write import replacing
from cctk.errors import InputError
from cctk.exports.paper import manifest, sources
from cctk.exports.paper.draft import Draft
from cctk.exports.paper.manifest import Manifest, digest
from cctk.exports.small_groups import SMALLEST
from cctk.formats import latex
from cctk.services.study import dataset
from cctk.services.study.selection import UNFILTERED, Selection
from cctk.services.study.studies import Study
from cctk.services.transfer.staging import Progress

_FLOAT = re.compile(r"(tables|figures)/[a-z0-9-]+\.(tex|pdf)")
_MOST_CHARACTERS_NAMED = 8


@dataclass(frozen=True)
class Paper:
    files: dict[str, bytes]
    manifest: Manifest
    notes: list[str]
    """What its author should know before publishing it."""

    @classmethod
    def of(
        cls,
        study: Study,
        selection: Selection = UNFILTERED,
        by: Sequence[str] = (),
        *,
        mixed: bool = True,
        progress: Progress = lambda fraction, stage: None,
    ) -> "Paper":
        data = dataset.load(study)
        draft = Draft.of(data, selection, by, mixed, progress)
        made = Manifest.of(draft, data, mixed)
        progress(0.7, "Drawing the figures")
        files = sources.files(draft, made.data_sha256)
        sums = {name: digest(content) for name, content in files.items()}
        return cls(files, replace(made, files=sums), list(_notes(draft, files)))

    def write_zip(self, file: BinaryIO) -> None:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as bundle:
            for name, content in (self.files | {manifest.NAME: self.manifest.to_bytes()}).items():
                bundle.writestr(name, content)

    def write(self, folder: Path) -> list[str]:
        """Says what became of each file that had been edited, or that no longer applies."""
        before = written_before(folder)
        for name in ("tables", "figures"):
            (folder / name).mkdir(parents=True, exist_ok=True)
        stand_ins = self._stand_ins(folder, before)
        files = self.files | stand_ins
        said = [_update(folder, name, files[name], before.get(name)) for name in files]
        said += [f"{name} no longer applies, but your text inputs it." for name in stand_ins]
        for name in sorted(before.keys() - files.keys()):
            if _FLOAT.fullmatch(name) and (folder / name).is_file():
                said.append(_set_aside(folder, name, before[name], "no longer applies"))
                (folder / name).unlink()
        sums = {name: digest(content) for name, content in files.items()}
        _save(folder / manifest.NAME, replace(self.manifest, files=sums).to_bytes())
        return list(filter(None, said))

    def _stand_ins(self, folder: Path, before: dict[str, str]) -> dict[str, bytes]:
        """For the floats that no longer apply, and that the author's own text still inputs."""
        own = b"".join(
            path.read_bytes()
            for path in folder.glob("*.tex")
            if path.is_file() and digest(path.read_bytes()) != before.get(path.name)
        )
        stand_ins = {}
        for stem in map(bytes.decode, re.findall(rb"\\input\{([a-z0-9/-]+)(?:\.tex)?\}", own)):
            name = f"{stem}.tex"
            if _FLOAT.fullmatch(name) and name in before and name not in self.files:
                text = rf"\textbf{{[{stem} no longer applies to the data. Remove its input.]}}"
                stand_ins[name] = f"{text}\n".encode()
        return stand_ins


def written_before(folder: Path) -> dict[str, str]:
    """The checksums of what an earlier run wrote. Raises if no paper can be written there."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and the paper is a folder. Name a folder.")
    path = folder / manifest.NAME
    try:
        return Manifest.read(path).files if path.exists() else {}
    except InputError as error:
        raise InputError(f"{error} Move it away, or name another folder.") from None


def _update(folder: Path, name: str, content: bytes, before: str | None) -> str:
    """An edited text stays, and an edited table, figure or number gives way to newer data."""
    path, newer = folder / name, folder / f"{name}.new"
    is_edited = path.exists() and digest(path.read_bytes()) not in (before, digest(content))
    has_changed = digest(content) != before
    if is_edited and name in sources.TEXTS:
        said = ""
        if has_changed:
            said = _set_aside(folder, newer.name, before, "has been written again")
            _save(newer, content)
        if not newer.exists():
            return f"Kept your {name}."
        return (
            f"Kept your {name}, whose words and typed numbers may be out of date. "
            f"Compare it with {newer.name}, and then delete that. {said}"
        ).strip()
    if is_edited and not has_changed:
        return f"Kept your {name}."
    said = _set_aside(folder, name, before, "has been written again") if is_edited else ""
    _save(path, content)
    return said


def _set_aside(folder: Path, name: str, before: str | None, why: str) -> str:
    """Copies the file if it was edited."""
    if not (folder / name).exists() or digest(content := (folder / name).read_bytes()) == before:
        return ""
    copies = (f"{name}.edited{number if number > 1 else ''}" for number in count(1))
    copy = next(each for each in copies if not (folder / each).exists())
    _save(folder / copy, content)
    return f"{name} {why}. Your version is now {copy}."


def _save(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def _notes(draft: Draft, files: dict[str, bytes]) -> Iterator[str]:
    shown = "".join(content.decode() for name, content in files.items() if name.endswith(".tex"))
    if lacking := sorted({c for c in set(shown) if latex.is_lacking(c) and c.isprintable()}):
        some = " ".join(lacking[:_MOST_CHARACTERS_NAMED])
        yield f"The PDF spells in Latin letters what pdflatex has no font for, such as {some}."
    by_people = any(key.startswith("person:") for key in draft.material.by)
    if by_people or draft.floats["Balance"]:
        yield (
            "The paper and its manifest describe annotators by their attributes, and name no "
            f"value that under {SMALLEST} of them have. See that their consent allows it."
        )
