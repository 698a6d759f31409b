"""What the demo's boxes ask at each key. A rerun of the page would take longer than the models."""

import asyncio
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse, Response

from cctk.api.http import Call, Endpoint, Rate
from cctk.errors import for_page
from cctk.findings import demo_cards
from cctk.services.runs.comparable import MAX_RUNS
from cctk.services.scoring import demo
from cctk.services.scoring.saved_models import SavedModel
from cctk.validation import checked

_RATE = Rate(per_second=200, burst=600)  # A class may type from one address.
_MAX_BODY = 13 * demo.MAX_CHARACTERS  # Two texts, each character escaped in six bytes.
_threads = asyncio.Semaphore(12)  # They wait for models. The server's others are for annotators.

Json = dict[str, Any]


class Question(BaseModel):
    runs: list[int] = Field(min_length=1, max_length=MAX_RUNS)
    fold: int
    text: str = ""
    parent: str = ""
    drawn: str | None = None
    """The comment's id, while its texts are as they were drawn."""
    is_asked: bool = False
    """Score was pressed or the comment was drawn, so slow models read it too."""


def scores(models: list[SavedModel], asked: Question) -> Json:
    known = None
    if asked.drawn is not None:
        known = demo.known(models, demo.Drawn(asked.drawn, asked.text, asked.parent))
    html = demo_cards.readings(models, asked.text, asked.parent, known, all_models=asked.is_asked)
    return {"html": html, "origin": demo_cards.origin(known) if known else ""}


def words(models: list[SavedModel], asked: Question) -> Json:
    return {"html": demo_cards.words(demo.explain(models[0], asked.text, asked.parent))}


def draw(models: list[SavedModel], asked: Question) -> Json:
    return asdict(demo.draw(models, other_than=asked.text))


def _endpoint(answer: Callable[[list[SavedModel], Question], Json]) -> Endpoint:
    def work(call: Call) -> Response:
        asked = checked(Question, call.json())
        if answer is not draw:
            demo.require_short(asked.text, asked.parent)
        models = demo.chosen(call.workspace, call.role, asked.runs, asked.fold)
        return JSONResponse(answer(models, asked))

    async def in_turn(call: Call) -> Response:
        async with _threads:
            return await run_in_threadpool(work, call)

    return Endpoint(
        "POST",
        f"/demo/{answer.__name__}",
        in_turn,
        for_visitors=True,
        max_body=_MAX_BODY,
        rate=_RATE,
        on_error=lambda _, status, message: JSONResponse({"error": for_page(message)}, status),
    )


ROUTES = [_endpoint(answer) for answer in (scores, words, draw)]
