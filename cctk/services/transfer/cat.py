"""The public CAT data: Wikipedia talk-page comments, rated with and without context."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from cctk.errors import ConflictError
from cctk.schemes.scheme import CONTEXT, NO_CONTEXT
from cctk.services.background import jobs
from cctk.services.study import studies
from cctk.services.transfer.imports import ImportOptions, import_files
from cctk.services.workspace.downloads import PinnedFile, fetch
from cctk.services.workspace.workspace import Workspace

CREDIT = (
    "Data from J. Pavlopoulos, J. Sorensen, L. Dixon, N. Thain and I. Androutsopoulos, "
    "Toxicity Detection: Does Context Really Matter? (ACL 2020), under Apache-2.0. "
    "It was rated by people, and it holds offensive text."
)
ORIGIN = "cat"
SOURCE = (
    "https://raw.githubusercontent.com/ipavlopoulos/context_toxicity/"
    "5df49c294e6a41f0ba351e65fda7c315aa4cc168/data"
)


@dataclass(frozen=True)
class Part:
    path: str
    sha256: str
    study: str
    arm: str | None = None
    """Set for a file that has one arm's labels and Perspective's scores, and no ratings."""


PARTS = (
    Part(
        "CAT_SMALL/cat_small.csv",
        "32ccd4a9ed4d4d294542d175c40002922f1b8081a450d222a07d7cb8c1d33f6e",
        "cat-small",
    ),
    Part(
        "CAT_LARGE/gc.csv",
        "7939002c35bfdaf4c406e8fb7e206dfe5a6801b24f60bf6faa51442a26701dea",
        "cat-large",
        CONTEXT,
    ),
    Part(
        "CAT_LARGE/gn.csv",
        "def84ddcff46dfd628e3d37c9c81b9cb81d7cf35e82197212a5758c0d24fb667",
        "cat-large",
        NO_CONTEXT,
    ),
)


def queue_download(workspace: Workspace) -> int:
    with workspace.db.write() as tx:
        return jobs.add(tx, "download_cat", {}, lane="short")


def download(workspace: Workspace, progress: Callable[[float, str], None]) -> list[str]:
    """Fetch all three files, then import them. Returns the names of their studies."""
    names = list(dict.fromkeys(part.study for part in PARTS))
    for study in filter(None, (studies.find(workspace, name) for name in names)):
        if study.origin != ORIGIN:
            raise ConflictError(
                f'The CAT data would go into "{study.name}", but you have a study of that name. '
                "Delete it first, or import the files under another name."
            )
    source = os.environ.get("CCTK_CAT_URL", SOURCE).rstrip("/")
    steps, paths = 2 * len(PARTS), []
    for step, part in enumerate(PARTS):
        file = PinnedFile(f"{source}/{part.path}", part.sha256, part.path.rpartition("/")[2])
        progress(step / steps, f"Downloading {file.name}")
        paths.append(fetch(workspace, file))
    for step, (part, path) in enumerate(zip(PARTS, paths, strict=True), len(PARTS)):
        progress(step / steps, f"Importing {path.name}")
        scores = (("score:api", "api"),) if part.arm else ()
        options = ImportOptions(map=scores, arm=part.arm, origin=ORIGIN)
        import_files(workspace, part.study, [path], options)
    return names
