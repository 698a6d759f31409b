"""Who is asking, and which studies they may see."""

import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from cctk.services.study import studies
from cctk.services.study.studies import Study
from cctk.services.workspace import accounts
from cctk.services.workspace.versions import require_unchanged
from cctk.services.workspace.workspace import Workspace
from cctk.store import study_rows

RESEARCHER_COOKIE = "cctk_researcher"
ANNOTATOR_COOKIE = "cctk_annotator"
LOCAL_HEADER = "x-cctk-local"
"""How the middleware tells pages that a request came from this machine. Clients cannot set it."""


class Role(StrEnum):
    RESEARCHER = "researcher"
    ANNOTATOR = "annotator"
    VISITOR = "visitor"
    """Not signed in, while some study is open to visitors."""
    STRANGER = "stranger"
    """Not signed in."""


@dataclass(frozen=True)
class Identity:
    role: Role
    session: accounts.Session | None = None


def identify(workspace: Workspace, cookies: Mapping[str, str], *, is_local: bool) -> Identity:
    """An annotator's cookie outranks being on this machine, valid or not, but not a sign-in."""
    token = cookies.get(RESEARCHER_COOKIE)
    if session := accounts.session_of(workspace, token) if token else None:
        return Identity(Role.RESEARCHER, session)
    if cookies.get(ANNOTATOR_COOKIE):
        return Identity(Role.ANNOTATOR)
    if not accounts.names(workspace):
        return Identity(Role.RESEARCHER if is_local else Role.STRANGER)
    return Identity(Role.VISITOR if studies_for(workspace, Role.VISITOR) else Role.STRANGER)


def studies_for(workspace: Workspace, role: Role) -> list[Study]:
    """The studies whose pages this role may open."""
    return [
        study
        for study in studies.all_studies(workspace)
        if role == Role.RESEARCHER or (role == Role.VISITOR and is_open_to_visitors(study))
    ]


def is_open_to_visitors(study: Study) -> bool:
    return bool(study.settings.get("visitors", {}).get("open"))


def set_open_to_visitors(study: Study, is_open: bool, *, seen: bool | None = None) -> Study:
    with study.db.locked(study.pk) as tx:
        study = studies.as_stored(tx, study)
        require_unchanged("Whether visitors may read this study", seen, is_open_to_visitors(study))
        study_rows.change(tx, study.pk, settings={**study.settings, "visitors": {"open": is_open}})
    return studies.get_by_pk(study.workspace, study.pk)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host == "localhost"
