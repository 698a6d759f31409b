"""Public files, fetched once and checked against a pinned checksum."""

from dataclasses import dataclass
from pathlib import Path

from cctk.errors import UnavailableError
from cctk.services.workspace.workspace import Workspace

TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class PinnedFile:
    url: str
    sha256: str
    name: str


def fetch(workspace: Workspace, file: PinnedFile) -> Path:
    """The file in the workspace's cache, downloaded unless a sound copy is there."""
    import pooch  # Slow to import, and seldom needed.
    import requests

    pooch.get_logger().setLevel("WARNING")
    try:
        path = pooch.retrieve(
            file.url,
            known_hash=f"sha256:{file.sha256}",
            fname=file.name,
            path=workspace.folder("cache", "downloads"),
            downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS),
        )
    except requests.HTTPError as error:
        raise UnavailableError(
            f"{file.name} could not be downloaded: {error}. Try again later, or get the file "
            "another way and use your copy."
        ) from error
    except requests.RequestException as error:
        raise UnavailableError(
            f"{file.name} could not be downloaded: this machine seems to be offline. Connect and "
            f"try again, or get it elsewhere from {file.url} and use your copy."
        ) from error
    except ValueError as error:
        raise UnavailableError(
            f"{file.name} was downloaded from {file.url}, but its checksum is not the published "
            "file's, so it was discarded. A proxy may have changed it: try another network."
        ) from error
    return Path(path)
