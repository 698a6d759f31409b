"""A model on any server that speaks OpenAI's chat completions.

Servers differ in the options that they take. Requests go one at a time until one is answered, and
an option that the server turns down is replaced. The options that worked are then kept.
"""

import math
import os
import re
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

import openai

from cctk.errors import InputError, UnavailableError
from cctk.models.llm.replies import Keep, Question, Reply, as_one_turn
from cctk.models.perspective_client import BACK_OFF_SECONDS, LONGEST_WAIT_SECONDS, RECONNECTIONS

_TIMEOUT_SECONDS = 300
_MOST_PASSED_OVER = 50
_ONE_DIGIT = {"max_tokens": 16, "logprobs": True, "top_logprobs": 20}
_ROOM_TO_REASON = 2_048
_FILTERED = re.compile(r"content.(filter|policy|management)|moderation|inappropriate", re.I)
_TOO_LONG = re.compile(r"context.(length|size|window)|too long|too many tokens", re.I)
_KEPT = "The answers so far are kept."


class _TurnedDownError(InputError):
    """The server did not take this request, though it may take others."""


class _StoppedError(Exception):
    """The work ended while a request waited for its turn."""


class ServerRater:
    """`settings` are those of an earlier job, or only say whether to start `constrained`."""

    def __init__(
        self,
        question: Question,
        server: str,
        model: str,
        key: str,
        settings: Mapping[str, Any],
        concurrency: int,
    ) -> None:
        self._question, self._server, self._model = question, server, model
        self._key, self._concurrency = key.strip(), concurrency
        self._is_settled = "request" in settings
        self._has_system_turn = settings.get("system_turn", True)
        self._options = dict(settings.get("request", {"temperature": 0, **_ONE_DIGIT}))
        if settings.get("constrained") and not self._is_settled:
            self._constrain()
        self._stop, self._not_before, self._answered = threading.Event(), 0.0, 0

    @property
    def settings(self) -> dict[str, Any]:
        found = {"request": self._options, "system_turn": self._has_system_turn}
        return found if self._is_settled else {}

    def rate(self, shown: Sequence[str], keep: Keep, waiting: Callable[[], None]) -> None:
        """However it ends, the requests that are on their way are waited for and kept."""
        left, running = iter(enumerate(shown)), dict[Future[Reply], int]()
        passed_over, in_a_row = list[Exception](), 0
        with self._client() as client, ThreadPoolExecutor(self._concurrency) as pool:
            try:
                while in_a_row < _MOST_PASSED_OVER:
                    waiting()
                    room = (self._concurrency if self._is_settled else 1) - len(running)
                    for place, text in islice(left, room):
                        running[pool.submit(self._ask, client, text)] = place
                    if not running:
                        break
                    for future in wait(running, 0.25, FIRST_COMPLETED).done:
                        try:
                            keep({running[future]: future.result()})
                            in_a_row = 0
                        except _TurnedDownError as error:
                            if not self._is_settled:
                                raise
                            passed_over.append(error)
                            in_a_row += 1
                        del running[future]
            finally:
                self._stop.set()
                keep({at: each.result() for each, at in running.items() if not each.exception()})
        if passed_over:
            raise UnavailableError(
                f"{passed_over[-1]} Requests turned down: {len(passed_over):,}. {_KEPT}"
            )

    def _client(self) -> openai.OpenAI:
        """It follows no redirect, and takes no key, account or header from OpenAI's variables."""
        address = self._server.rstrip("/").removesuffix("/chat/completions")
        lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
        others = [line.partition(":")[0].strip() for line in lines if ":" in line]
        unsent = ["OpenAI-Organization", "OpenAI-Project", *others]
        return openai.OpenAI(
            base_url=address if urlsplit(address).path else f"{address}/v1",
            api_key=self._key or "none",
            admin_api_key="",
            default_headers=dict.fromkeys(unsent, openai.omit),
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
            timeout=_TIMEOUT_SECONDS,
            max_retries=0,  # Its own pauses could be neither shared nor cancelled.
        )

    def _ask(self, client: openai.OpenAI, shown: str) -> Reply:
        while True:
            try:
                reply, offers_probabilities = self._read(self._send(client, shown))
            except openai.APIStatusError as error:
                said = self._clean(str(_field(error.body, "message") or error.body or "nothing"))
                is_about_request = error.status_code in (400, 413, 422)
                if is_about_request and _FILTERED.search(f"{error.code} {said}"):
                    return Reply("refused", text=said)
                if is_about_request and (error.status_code == 413 or _TOO_LONG.search(said)):
                    return Reply("too_long", text=said)
                if is_about_request and not self._is_settled and self._do_without(said):
                    continue
                answer = f'{self._server} answered {error.status_code}: "{said}"'
                if _is_passing(error):
                    raise UnavailableError(
                        f"{answer}, and kept doing so. Resume later, or with fewer requests at "
                        f"once (--concurrency N). {_KEPT}"
                    ) from None
                raise (_TurnedDownError if is_about_request else InputError)(
                    f"{answer}. Check its address, the model's name and the key (CCTK_LLM_KEY)."
                ) from None
            if not self._is_settled and reply.outcome != "refused":
                if "logprobs" in self._options and not offers_probabilities:
                    self._constrain()
                    if reply.outcome == "unreadable":
                        continue
                self._is_settled = True
            return reply

    def _do_without(self, complaint: str) -> bool:
        """Give up the option that is complained of, or the likeliest. False if none is left."""
        options = self._options
        if "max_completion_tokens" in complaint and "max_tokens" in options:
            options["max_completion_tokens"] = options.pop("max_tokens")
        elif "temperature" in complaint and "temperature" in options:
            del options["temperature"]
        elif "system" in complaint.lower() and self._has_system_turn:
            self._has_system_turn = False
        elif "top_logprobs" in complaint and options.get("top_logprobs", 0) > 5:
            options["top_logprobs"] = 5
        elif "logprobs" in options:
            self._constrain()
        else:
            return options.pop("response_format", None) is not None
        return True

    def _constrain(self) -> None:
        code = {"type": "integer", "enum": [int(digit) for digit in self._question.choices]}
        schema = {"type": "object", "properties": {"code": code}, "required": ["code"]}
        form = {
            "name": "rating",
            "strict": True,
            "schema": schema | {"additionalProperties": False},
        }
        self._options = {
            name: _ROOM_TO_REASON if name.startswith("max_") else value
            for name, value in self._options.items()
            if "logprobs" not in name
        } | {"response_format": {"type": "json_schema", "json_schema": form}}

    def _send(self, client: openai.OpenAI, shown: str) -> Any:
        """The body of the answer. After a 429, every request waits."""
        messages = self._question.messages(shown)
        failures, own_turn, answered = 0, 0.0, self._answered
        while True:
            while (left := max(self._not_before, own_turn) - time.monotonic()) > 0:
                if self._stop.wait(left):
                    break
            if self._stop.is_set():
                raise _StoppedError
            pause = float((*BACK_OFF_SECONDS, 0)[failures])
            try:
                response = client.chat.completions.with_raw_response.create(
                    model=self._model,
                    messages=messages if self._has_system_turn else as_one_turn(messages),
                    extra_body=self._options,
                    extra_headers={
                        "Authorization": f"Bearer {self._key}" if self._key else openai.omit
                    },
                )
            except openai.APIConnectionError as error:
                # A request that timed out may have been paid for, so it is not sent again.
                if failures >= RECONNECTIONS or isinstance(error, openai.APITimeoutError):
                    raise UnavailableError(
                        f"{self._server} cannot be reached ({type(error).__name__}). Check the "
                        f"address and the network, then resume. {_KEPT}"
                    ) from None
            except openai.APIStatusError as error:
                if not _is_passing(error) or failures == len(BACK_OFF_SECONDS):
                    raise
                with suppress(ValueError):
                    asked = float(error.response.headers.get("Retry-After", ""))
                    pause = min(asked, LONGEST_WAIT_SECONDS) if asked >= 0 else pause
                if error.status_code == 429:
                    self._not_before = max(self._not_before, time.monotonic() + pause)
                    if self._answered > answered:  # Others get through, so its turn will come.
                        failures, answered = 0, self._answered
            else:
                self._answered += 1
                with suppress(ValueError):
                    return response.http_response.json()
                return None
            failures, own_turn = failures + 1, time.monotonic() + pause

    def _read(self, body: Any) -> tuple[Reply, bool]:
        """The reply, and whether it came with the probabilities of its tokens."""
        choice = _field(body, "choices", 0)
        if not isinstance(message := _field(choice, "message"), dict):
            raise _TurnedDownError(
                f"{self._server} answered with no chat completion. Check that it speaks OpenAI's "
                "API at this address, which often ends in /v1."
            )
        text = str(message.get("refusal") or message.get("content") or "")
        version = self._clean(str(body.get("model") or ""))
        reply = Reply("refused", text=self._clean(text), version=version)
        tokens = _field(choice, "logprobs", "content")
        if not message.get("refusal") and choice.get("finish_reason") != "content_filter":
            outcome, digit = self._question.read(text)
            shares = self._probabilities(tokens, digit) if digit else None
            reply = replace(reply, outcome=outcome, digit=digit, probabilities=shares)
        return reply, bool(tokens and text)

    def _probabilities(self, tokens: Any, digit: str) -> list[float] | None:
        """From the alternatives to the reply's digit. One that is not listed counts as 0."""
        with suppress(TypeError, KeyError, AttributeError, StopIteration, ArithmeticError):
            written = next(each for each in tokens if each["token"].strip() == digit)
            shares = dict.fromkeys(self._question.choices, 0.0)
            for other in written["top_logprobs"]:
                if (name := other["token"].strip()) in shares:
                    shares[name] += math.exp(other["logprob"])
            if shares[digit] > 0 and math.isfinite(total := sum(shares.values())):
                return [share / total for share in shares.values()]
        return None

    def _clean(self, text: str) -> str:
        """A server's words, fit to be stored."""
        text = text.replace(self._key, "[key]") if self._key else text
        return text[:300].replace("\0", "").encode(errors="replace").decode()


def _is_passing(error: openai.APIStatusError) -> bool:
    return error.status_code in (408, 429) or error.status_code >= 500


def _field(found: Any, *path: str | int) -> Any:
    """What a JSON value holds at this path, or None."""
    try:
        for step in path:
            found = found[step]
    except (LookupError, TypeError):
        return None
    return found
