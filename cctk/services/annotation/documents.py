"""A study's consent text and guidelines. Every version is kept, with who agreed to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final, Literal

from cctk.errors import ConflictError, InputError
from cctk.languages.catalogue import Catalogue, translatable
from cctk.services.study.studies import Study
from cctk.services.workspace.versions import require_unchanged
from cctk.store.annotation import document_rows
from cctk.store.database import Transaction

Kind = Literal["consent", "guidelines"]
KINDS: Final[tuple[Kind, ...]] = ("consent", "guidelines")
MAX_LENGTH = 50_000

BUILT_IN: Final = {
    "consent": translatable(
        "You will read comments from online discussions and rate them for research.\n\n"
        "We store your ratings and notes, and the time that each took, under a pseudonym. They may "
        "be published in that form. If you come from Prolific, we keep your id apart, to pay you. "
        "Taking part is your choice, and you can stop at any time. To have your work erased, send "
        "your pseudonym to the person who invited you.\n\n"
        "By agreeing you confirm that you are 18 or older."
    ),
    "guidelines": translatable(
        "Judge how the comment treats people, not whether you agree with it. "
        "Go by your own reading of what you are shown, and do not look anything up."
    ),
}


@dataclass(frozen=True)
class Document:
    version: int
    """Zero is the built-in text, in English."""
    text: str


def history(study: Study, kind: Kind) -> list[Document]:
    """Every version, the oldest first. The last is in use."""
    with study.db.read() as tx:
        return _history(tx, study, kind)


def current(study: Study, kind: Kind) -> Document:
    return history(study, kind)[-1]


def save(
    study: Study, texts: Mapping[Kind, str], *, seen: Mapping[Kind, str] | None = None
) -> None:
    """Make each text the next version, unless it is the one in use. Annotators then agree again."""
    texts = checked(texts)
    with study.db.locked(study.pk) as tx:
        for kind, latest in in_use(tx, study).items():
            if texts.get(kind, latest.text) != latest.text:
                require_unchanged(f"The {kind} text", seen[kind] if seen else None, latest.text)
                document_rows.add(tx, study.pk, kind, latest.version + 1, texts[kind])


def built_in(kind: Kind, words: Catalogue) -> str:
    return checked({kind: words.say(BUILT_IN[kind])})[kind]


def translate(tx: Transaction, study: Study, before: Catalogue, after: Catalogue) -> None:
    """Where a built-in text is in use, its new wording is the next version. Others stay."""
    for kind, latest in in_use(tx, study).items():
        text = built_in(kind, after)
        if latest.text != text and latest.text in (BUILT_IN[kind], built_in(kind, before)):
            document_rows.add(tx, study.pk, kind, latest.version + 1, text)


def checked(texts: Mapping[Kind, str]) -> dict[Kind, str]:
    tidy = {k: "\n".join(text.replace("\0", "").strip().splitlines()) for k, text in texts.items()}
    for kind, text in tidy.items():
        if not 0 < len(text) <= MAX_LENGTH:
            raise InputError(f"Write a {kind} text of 1 to {MAX_LENGTH:,} characters.")
    return tidy


def copy(tx: Transaction, study: Study, to_study_pk: int) -> None:
    """Give another study the texts that are in use, with their version numbers."""
    for kind, document in in_use(tx, study).items():
        document_rows.add(tx, to_study_pk, kind, document.version, document.text)


def in_use(tx: Transaction, study: Study) -> dict[Kind, Document]:
    return {kind: _history(tx, study, kind)[-1] for kind in KINDS}


def record_consent(tx: Transaction, study: Study, annotator_pk: int, shown: object) -> None:
    """`shown` is the version of each document that the person had before them."""
    documents = in_use(tx, study)
    versions = {kind: document.version for kind, document in documents.items()}
    if shown != versions:
        raise ConflictError(
            translatable("The study's terms have just changed. Reload the page to read them.")
        )
    for kind, document in documents.items():
        # Store the built-in text that they agreed to, since a later release may reword it.
        if not document_rows.versions(tx, study.pk, kind):
            document_rows.add(tx, study.pk, kind, document.version, document.text)
    if not document_rows.has_consented(tx, study.pk, annotator_pk):
        document_rows.add_consent(tx, annotator_pk, **versions)


def _history(tx: Transaction, study: Study, kind: Kind) -> list[Document]:
    stored = [
        Document(row["version"], row["text"]) for row in document_rows.versions(tx, study.pk, kind)
    ]
    return stored or [Document(0, BUILT_IN[kind])]
