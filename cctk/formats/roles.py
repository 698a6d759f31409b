"""What each column of a file is for.

A role is a name, such as `text`. `score:NAME` names its score. `code`, `label` and `annotator` may
name their arm, as in `code:context`, and `code:parent` holds the parent's ratings. `level` and
`feature:NAME` are those of a graded scheme. `count:CODE` says how many gave a code, `share` what
part of the `raters` said toxic, and `person:NAME` describes the annotator. With `only:VALUE`, just
the rows that hold that value in the column are read.
"""

import re
from collections.abc import Iterable, Sequence

from cctk.errors import InputError
from cctk.formats.sheet import HeaderFit, Sheet, plain_name
from cctk.schemes.scheme import ARMS

Roles = dict[str, str]
"""The role of each column, by the column's name."""

EXTRA = "extra"
IGNORE = "ignore"
OF_PARENT = "parent"
COUNTED = ("count", "share", "raters")
"""The roles of columns that count ratings. `ratings/votes.py` says how they combine."""

# The headers that mean each role. If a file has several of them, the first one wins.
_HEADERS = {
    "comment_id": "comment_id id item_id utterance_id rev_id",
    "text": "text comment comment_text body utterance message content",
    "parent": "parent parent_text parent_comment parent_body",
    "parent_id": "parent_id parent_comment_id reply_to in_reply_to",
    "title": "title thread_title link_title",
    "arm": "arm",
    "annotator": "annotator annotator_id annotators rater rater_id raters worker worker_id "
    "workers coder coder_id",
    "code": "code codes rating ratings",
    "label": "label",
    "code:no_context": "tox_codes_oc code_no_context codes_no_context ratings_no_context",
    "code:context": "tox_codes_ic code_context codes_context ratings_context",
    "code:parent": "tox_codes_parent codes_parent",
    "annotator:no_context": "workers_oc",
    "annotator:context": "workers_ic",
    "annotator:parent": "annotators_parent",
    "label:no_context": "label_no_context label_oc",
    "label:context": "label_context label_ic",
}
_LEVELS = ("level", *(f"level:{arm}" for arm in ARMS))
ROLES = (*_HEADERS, *_LEVELS, "share", "raters", EXTRA, IGNORE)
_NAMES = {role: [plain_name(name) for name in names.split()] for role, names in _HEADERS.items()}

# Columns that our exports compute from the ratings. They are not stored, or they would go stale.
_DERIVED = ("score", "n", "level", "source", "share_non_toxic", "share_unsure", "share_toxic")
_EXPORTED = {"rating_source", "switch", "shift"} | {f"{n}_{arm}" for n in _DERIVED for arm in ARMS}
_EXPORTED |= {"rating_seconds", "rating_order", "rating_block"}
_EXPORTED |= {"score_parent", "label_parent", "n_parent", "codes_parent"}

_NAMED = re.compile(r"(score|count|person)\s*:\s*(\S.*)", re.IGNORECASE)
_NAMED_IN_OPTIONS = re.compile(r"(?s)(only|feature(?:_(?:no_)?context)?)\s*:\s*(\S.*)")
_PERSON = re.compile(r"(annotator|ann|rater|coder|worker|judge)[\W_]*(\d+|(?<=[\W_])[a-z])", re.I)
_SLOT = re.compile(r"(code|rating)[\W_]*\d+", re.IGNORECASE)


def guess(columns: Sequence[str]) -> Roles:
    """The roles that the headers name."""
    plain = {plain_name(column): column for column in reversed(columns)}
    roles = {column: IGNORE for column in columns if column in _EXPORTED}
    if not {"switch", "rating_source"} & roles.keys():
        roles = {}
    for role, names in _NAMES.items():
        if column := next((plain[name] for name in names if name in plain), None):
            roles.setdefault(column, role)
    roles |= {c: f"{m[1].lower()}:{m[2]}" for c in columns if (m := _NAMED.fullmatch(c))}
    if of_kind(roles, "count"):
        return roles
    if "share" in plain and "raters" in plain:  # Alone, "raters" lists people.
        return roles | {plain["share"]: "share", plain["raters"]: "raters"}
    if "code" not in roles.values():
        people, slots = list(filter(is_person, columns)), list(filter(is_slot, columns))
        roles |= dict.fromkeys(slots or people, "code")
        if slots and _numbers(people) == _numbers(slots):  # rater_1 says who gave rating_1.
            roles |= dict.fromkeys(people, "annotator")
    return roles


def named_for(role: str, columns: Iterable[str]) -> list[str]:
    """The columns whose header is one of the role's, in the order of `_HEADERS`."""
    names = _NAMES[role]
    found = [column for column in columns if plain_name(column) in names]
    return sorted(found, key=lambda column: names.index(plain_name(column)))


def has_ratings(roles: Roles) -> bool:
    return any(of_kind(roles, kind) for kind in ("code", *COUNTED))


def is_person(column: str) -> bool:
    return bool(_PERSON.fullmatch(column))


def _numbers(columns: Sequence[str]) -> list[str]:
    return [re.sub(r"\D", "", column) for column in columns]


def is_slot(column: str) -> bool:
    """Whether a column of codes, such as `rating_2`, may be another person's in each row."""
    return bool(_SLOT.fullmatch(column))


def header_fit(mapped: Iterable[str]) -> HeaderFit:
    """Known headers are those of the roles, and the `mapped` columns."""
    wanted = {plain_name(column) for column in mapped} - {""}
    bonus = dict.fromkeys(_NAMES["text"], 0.25) | {"text": 0.5} | dict.fromkeys(wanted, 0.75)

    def fit(row: Sequence[str]) -> float:
        cells = [cell.strip() for cell in row if cell.strip() and len(cell) < 200]
        known = len(guess(cells).keys() | {cell for cell in cells if plain_name(cell) in wanted})
        return known + (bonus.get(plain_name(cells[0]), 0) if len(cells) == 1 else 0)

    return fit


def parse_role(text: str) -> str:
    if named := _NAMED.fullmatch(text.strip()):
        return f"{named[1].lower()}:{named[2]}"
    if named := _NAMED_IN_OPTIONS.fullmatch(text.strip()):
        return f"{named[1]}:{named[2]}"
    for role in ROLES:
        if plain_name(text) == plain_name(role):
            return role
    listed = ", ".join(ROLES)
    raise InputError(
        f'"{text}" is not a role. Use one of {listed}, count:CODE, person:NAME, feature:NAME, '
        "score:NAME or only:VALUE."
    )


def find_column(sheet: Sheet, name: str) -> str | None:
    """The column that `name` means. `FILE:COLUMN` means one in that file only."""
    name = name.strip()
    if name not in sheet.cells:
        name = name.removeprefix(f"{sheet.name}:")
        aliases = {plain_name(old): new for old, new in sheet.aliases.items()}
        name = name if name in sheet.cells else aliases.get(plain_name(name), name)
    if name in sheet.cells:
        return name
    alike = (column for column in sheet.cells.columns if plain_name(column) == plain_name(name))
    return next(alike, None) if plain_name(name) else None


def assign(sheet: Sheet, mapping: Iterable[tuple[str, str]]) -> Roles:
    """Every column's role: as mapped, or else as the layout or the header says."""
    mapped = {column: role for role, name in mapping if (column := find_column(sheet, name))}
    roles = dict.fromkeys(sheet.cells.columns, EXTRA)
    for chosen in (guess([c for c in roles if c not in mapped]), sheet.roles, mapped):
        taken = set(chosen.values()) - {IGNORE}
        if any(of_kind(chosen, kind) for kind in COUNTED):
            taken.add("code")
        roles = {column: EXTRA if role in taken else role for column, role in roles.items()}
        roles |= chosen
    if "annotator" in roles.values() and not has_ratings(roles):
        # What one annotator says is a rating, whatever its header calls it.
        roles |= {column: "code" for column in columns_of(roles, "label") if column not in mapped}
    return roles


def columns_of(roles: Roles, role: str) -> list[str]:
    return [column for column in roles if roles[column] == role]


def of_kind(roles: Roles, kind: str) -> dict[str, str]:
    """The columns of a role in any form, each with what follows the role's colon."""
    parts = {column: role.partition(":") for column, role in roles.items()}
    return {column: detail for column, (name, _, detail) in parts.items() if name == kind}
