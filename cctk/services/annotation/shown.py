"""All that the card is told about a study and its comments. Blinding is decided here.

Nothing here names an arm, the study or a comment's id, and the card's own files know only of
"blocks" of text. So someone without context receives no sign that there is more to see.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from cctk.languages.catalogue import Catalogue
from cctk.schemes.scheme import CONTEXT
from cctk.services.annotation import formatting, languages
from cctk.services.annotation.desk import Desk
from cctk.services.annotation.documents import Document, Kind
from cctk.services.study import questionnaire, setup
from cctk.services.study.ancestors import MAX_ANCESTORS
from cctk.services.study.studies import SAMPLE_NOTICE, Study
from cctk.store.annotation import texts
from cctk.store.database import Row, Transaction

Json = dict[str, Any]

_FEATURE_KEYS = "qwetyipadfhjklzxcvbo"
"""Along the keyboard's rows, less the letters that the card needs for itself."""
_UNFOLD_KEY = "m"
_MOST_UNFOLDED = 2
_SECONDS_PER_QUESTION = 10


def terms(study: Study, documents: Mapping[Kind, Document], comments: int) -> Json:
    """What someone reads before they start. `comments` is how many they could be asked to rate."""
    chosen, words = setup.of(study), languages.of(study)
    workload = min(comments, chosen.cap or comments)
    seconds = workload * chosen.seconds_per_comment
    seconds += len(questionnaire.asked(study)) * _SECONDS_PER_QUESTION
    codes, features = study.scheme.codes, study.scheme.features
    are_digits = all(0 <= code.code <= 9 for code in codes)
    return {
        "question": words.term(study.scheme.question),
        "codes": [
            {
                "code": code.code,
                "key": str(code.code if are_digits else place % 10),
                "name": words.term(code.name),
                "definition": words.term(code.definition),
            }
            for place, code in enumerate(codes, start=1)
        ],
        "features": [
            {
                "name": each.name,
                "key": key,
                "label": words.term(each.title),
                "definition": words.term(each.definition),
            }
            for each, key in zip(features, _FEATURE_KEYS, strict=False)
        ],
        **{kind: document.text for kind, document in documents.items()},
        "formatted": {kind: formatting.as_html(each.text) for kind, each in documents.items()},
        "versions": {kind: document.version for kind, document in documents.items()},
        "goal": workload,
        "cap": chosen.cap,
        "minutes": math.ceil(seconds / 60),
        "warning": words.term(chosen.warning),
        "blur": chosen.blur,
        "break_minutes": chosen.break_minutes,
        "language": study.language,
        "study_key": study.pk,
        "notice": words.say(SAMPLE_NOTICE) if study.is_sample else "",
    }


def items(desk: Desk, annotator: Row, leases: Sequence[Row], has: Collection[Any]) -> list[Json]:
    """Leases as the card knows them. The texts of the numbers in `has` are not sent again.

    After a backup is restored, a number may be given to another comment. So each item has a
    `seal`, the hash of its text, which the card sends back with its answer.
    """
    new = [lease["comment_pk"] for lease in leases if lease["number"] not in has]
    found = blocks(desk.tx, desk.study, annotator["arm"], texts.by_pk(desk.tx, new))
    listed = []
    for lease in leases:
        item = {"id": lease["number"], "seal": lease["text_hash"]}
        item |= {"revision": lease["revision"], "state": lease["state"]}
        if lease["comment_pk"] in found:
            item["blocks"] = found[lease["comment_pk"]]
            item |= {"code": lease.get("code"), "features": lease.get("features")}
            item["note"] = lease.get("note") or lease.get("skip_note")
        if lease["purpose"] == "qualification":
            item["qualifying"] = True
        listed.append(item)
    return listed


def blocks(
    tx: Transaction, study: Study, arm: str, comments: Mapping[int, Row]
) -> dict[int, list[Json]]:
    """For each comment, the texts to show from the top. The last is the one to rate."""
    words = languages.of(study)
    if arm != CONTEXT:
        label = words.say("Comment to rate")
        return {pk: [_block("comment", label, c["text"])] for pk, c in comments.items()}
    is_whole = setup.of(study).whole_thread
    threads = texts.ancestors(tx, comments, MAX_ANCESTORS) if is_whole else {}
    return {pk: _in_context(words, c, threads.get(pk, [])[:-1]) for pk, c in comments.items()}


def _in_context(words: Catalogue, comment: Row, earlier: list[str]) -> list[Json]:
    """The title, earlier comments, parent and comment. A long thread's start is folded away."""
    folded = earlier[:-1] if len(earlier) > _MOST_UNFOLDED else []
    hidden = words.count("{n} earlier comment", "{n} earlier comments", len(folded))
    fold = {"label": hidden, "key": _UNFOLD_KEY, "folded": folded}
    label = words.say("Reply to rate") if comment["parent"] else words.say("Comment to rate")
    shown = [
        _block("title", words.say("Discussion"), comment["title"]),
        fold,
        *(_block("earlier", words.say("Earlier"), text) for text in earlier[len(folded) :]),
        _block("parent", words.say("In reply to"), comment["parent"]),
    ]
    above = [block for block in shown if block.get("text") or block.get("folded")]
    return [*above, _block("comment", label, comment["text"])]


def _block(name: str, label: str, text: str) -> Json:
    return {"name": name, "label": label, "text": text}
