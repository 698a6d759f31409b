"""Studies for tests, written straight into the store."""

import json
import os
from pathlib import Path

import pytest
from sqlalchemy import bindparam, insert, select, update

from cctk.errors import ConflictError
from cctk.schemes.scheme import load_scheme
from cctk.services.study import studies
from cctk.store import study_rows
from cctk.store.tables.ratings import annotators, ratings
from cctk.store.tables.studies import comments

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def shared_file(name):
    """A file of public data, such as `cat/cat_small.csv`. Skips the test where it is absent."""
    path = SHARED_DATA / name
    if not path.exists():
        pytest.skip(f"the public data file {name} is not beside the checkout")
    return path


def require_program(name, path):
    """Skips the test where a program was not found. In CI that is a failure."""
    if path is None:
        refuse = pytest.fail if os.environ.get("CCTK_TEST_REQUIRE_PROGRAMS") else pytest.skip
        refuse(f"this test needs {name} on PATH, and there is none")
    return path


def add_row(tx, table, **values):
    return tx.execute(insert(table).values(**values).returning(table.c.pk)).scalar_one()


def make_study(
    workspace, no_context=(), context=(), *, name="study", texts=None, parents=None, known=True
):
    """A study with one comment `c0`, `c1`, ... for each list of raw codes.

    The nth code of every comment in an arm is from the annotator `<arm>-<n>`, or from nobody
    unless `known`. A code of None is a missing rating.
    """
    study = empty_study(workspace, name, load_scheme())
    size = max(len(no_context), len(context), len(texts or ()))
    texts = texts or [f"comment {row}" for row in range(size)]
    parents = parents or [f"parent {row}" for row in range(size)]
    with study.db.write() as tx:
        pks = _add_comments(tx, study, texts, parents) if size else []
        _add_ratings(tx, study, "no_context", pks, no_context, known)
        _add_ratings(tx, study, "context", pks, context, known)
    return study


def _add_comments(tx, study, texts, parents):
    """Each comment is stored just after its parent. Returns the comments' keys."""
    rows = [
        {"comment_id": f"{kind}{n}", "text": text, "title": f"title {n}", "is_target": kind == "c"}
        for n in range(len(texts))
        for kind, text in (("p", parents[n]), ("c", texts[n]))
        if text or kind == "c"
    ]
    tx.execute(insert(comments).values(study_pk=study.pk), rows)
    own = select(comments.c.comment_id, comments.c.pk).where(comments.c.study_pk == study.pk)
    pks = dict(tx.execute(own).all())
    replies = [{"reply": pks[f"c{n}"], "parent_pk": pks.get(f"p{n}")} for n in range(len(texts))]
    tx.execute(update(comments).where(comments.c.pk == bindparam("reply")), replies)
    return [each["reply"] for each in replies]


def _add_ratings(tx, study, arm, comment_pks, code_lists, known):
    shared = {"study_pk": study.pk, "arm": arm, "source": "import"}
    width = max(map(len, code_lists), default=0)
    raters = [
        {"annotator_pk": add_row(tx, annotators, name=f"{arm}-{n}", **shared)}
        if known
        else {"position": n}
        for n in range(width)
    ]
    rows = [
        {"comment_pk": comment_pk, "code": int(code), **raters[n], **shared}
        for comment_pk, codes in zip(comment_pks, code_lists, strict=False)
        for n, code in enumerate(codes)
        if code is not None
    ]
    if rows:
        tx.execute(insert(ratings), rows)


def empty_study(workspace, name, scheme):
    name = studies.checked_name(name)
    with workspace.db.write() as tx:
        if study_rows.named(tx, name):
            raise ConflictError(f'There is already a study named "{name}". Choose another name.')
        study_pk = study_rows.add(tx, name, scheme, **studies.starting(scheme))
    return studies.get_by_pk(workspace, study_pk)


def figures_on(page):
    """The JSON of each chart on an `AppTest`."""
    drawn = (each.proto for each in page.get("bidi_component"))
    return [json.loads(each.json)["figure"] for each in drawn if each.component_name == "chart"]
