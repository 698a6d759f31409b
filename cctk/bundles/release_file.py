"""A release bundle: a ZIP file that unpacks to a Hugging Face dataset repository."""

import hashlib
import json
import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

import jinja2
import pandas as pd

import cctk
from cctk.schemes.scheme import Scheme

VERSION = 1
_NO_TIME = (1980, 1, 1, 0, 0, 0)  # The earliest that a ZIP file can say.


@dataclass(frozen=True)
class Release:
    name: str
    language: str
    scheme: Scheme
    tables: Mapping[str, pd.DataFrame]
    """`labels`, `ratings`, `parents`, `annotators` and `folds`. One with no rows is left out."""
    guidelines: str
    subject: str
    """What kind of study it is, in a sentence."""
    notice: str
    """What must be said first: that the data is simulated, or whose it is."""
    methods: list[str]
    findings: list[str]
    folds_note: str
    questions: Mapping[str, str]
    """By name, the wording of those that `annotators` holds answers to."""


def write(release: Release, file: BinaryIO) -> None:
    tables = {name: table for name, table in release.tables.items() if len(table)}
    members = {
        f"data/{name}.parquet": rows.to_parquet(index=False) for name, rows in tables.items()
    }
    values = {"release": release, "tables": tables, "version": cctk.__version__, "format": VERSION}
    for name in ("README.md", "guidelines.md"):
        members[name] = _templates().get_template(f"{name}.jinja").render(values).encode()
    members["scheme.json"] = json.dumps(release.scheme.to_json(), indent=2).encode()
    sums = (f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in members.items())
    members["SHA256SUMS"] = "".join(sums).encode()
    with zipfile.ZipFile(file, "w") as bundle:
        for name, data in members.items():
            member = zipfile.ZipInfo(name, _NO_TIME)
            member.external_attr = 0o644 << 16
            bundle.writestr(member, data, zipfile.ZIP_DEFLATED)


def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("cctk.bundles"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["plain"] = _plain
    templates.filters["yaml"] = partial(json.dumps, ensure_ascii=False)
    return templates


def _plain(text: str) -> str:
    """Markdown for one line that shows as it was typed."""
    return re.sub(r"[\\`*_\[\]<>|~&$#]", r"\\\g<0>", " ".join(text.split()))
