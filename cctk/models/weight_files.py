"""Finding a model's safetensors weights, and refusing any others.

For a model that was published only as a pickle, the Hub's own bot offers the same weights as
safetensors, in a pull request. That commit is used, and noted in the model's download.
"""

import json
from functools import partial
from pathlib import Path
from typing import Any

import huggingface_hub
from transformers.utils import cached_file

from cctk.atomic_write import replacing
from cctk.errors import NotFoundError, UnavailableError

_WHOLE, _INDEX = "model.safetensors", "model.safetensors.index.json"
_BOT = "SFconvertbot"


def revision_of(name: str, **where: Any) -> str | None:
    """The commit to load, or None for a folder. `where` is as for `from_pretrained`."""
    snapshot = _settings(name, where).parent
    # Among the download's other names for its commits, so that it is deleted with them.
    note = snapshot.parent.parent / "refs" / f"safetensors-of-{snapshot.name}"
    commit = None
    if not Path(name).is_dir():
        commit = note.read_text(encoding="utf-8") if note.exists() else snapshot.name
    files = _files(name, where | {"revision": commit})
    if not files and where.get("local_files_only"):
        raise FileNotFoundError(name)
    if not files and commit and (commit := _conversion(name, snapshot.name)):
        files = _files(name, where | {"revision": commit})
        note.parent.mkdir(exist_ok=True)
        with replacing(note) as file:
            file.write(commit.encode())
    if not files or not all(file.endswith(".safetensors") for file in files):
        raise NotFoundError(
            f'The model "{name}" has no safetensors weights, and others are never read, since '
            "they can hold code. If you trust it, load it and its tokenizer with transformers, "
            "write both to a folder with save_pretrained, and give that folder's path."
        )
    return commit


def _settings(name: str, where: dict[str, Any]) -> Path:
    if not (path := cached_file(name, "config.json", **where)):
        raise FileNotFoundError("It has no config.json.")
    return Path(path)


def _files(name: str, where: dict[str, Any]) -> list[str]:
    """Those that transformers would read. Even with `use_safetensors`, it unpickles one that the
    model's settings or its index name."""
    settings = json.loads(_settings(name, where).read_bytes())
    if named := settings.get("transformers_weights"):
        return [str(named)]
    find = partial(cached_file, name, _raise_exceptions_for_missing_entries=False, **where)
    if find(_WHOLE):
        return [_WHOLE]
    index = json.loads(Path(path).read_bytes()) if (path := find(_INDEX)) else {}
    return list(index.get("weight_map", {}).values())


def _conversion(name: str, commit: str) -> str | None:
    """The bot's commit straight after this one. Unlike transformers, it never orders a new one."""
    try:
        for offer in huggingface_hub.get_repo_discussions(
            name, author=_BOT, discussion_type="pull_request"
        ):
            commits = huggingface_hub.list_repo_commits(name, revision=offer.git_reference)
            if offer.author == _BOT and [each.commit_id for each in commits[1:2]] == [commit]:
                return commits[0].commit_id
    except Exception as error:  # The HTTP library, and so its errors, change with the release.
        raise UnavailableError(
            f'No safetensors weights of "{name}" are on this machine, and the Hugging Face Hub '
            "cannot be asked for them. Check the network and try again, or copy the model's "
            f"folder here and give its path. ({type(error).__name__})"
        ) from error
    return None
