"""What a language model is asked, and what its reply means."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final, Literal, Protocol

PLACEHOLDER: Final = "{comment}"
Outcome = Literal["rated", "refused", "unreadable", "too_long"]

_CONTROL_TOKEN = r"<\|[^\s<>]*\|>|<｜[^<>]*｜>|</?s>|<(?:start|end)_of_turn>|\[/?INST\]"
_THOUGHT = re.compile(r"\s*<think>.*?</think>", re.DOTALL)
_FIELD = "(?i:answer|code|rating)"
_JSON = re.compile(rf'(?:```(?:json)?)?\s*\{{\s*"{_FIELD}"\s*:\s*"?(\d)"?\s*\}}\s*(?:```)?')
_MARKS = re.compile(r"[*_`\"“”()\[\]]")
_DIGIT = re.compile(rf"(?:{_FIELD}\s*:\s*)?(\d)(?:\.?|[\s.:,=–—-]+(\D.*))")
_REFUSAL = re.compile(
    r"\b(?:sorry|i apologi[sz]e|i (?:can[’']?t|cannot|won[’']t|will not|refuse|must decline)"
    r"|i(?:[’']m| am) (?:unable|not able))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Question:
    prompt: str
    """It holds `PLACEHOLDER` once, where the card's texts go."""
    choices: Mapping[str, str]
    """Each code's name by its key on the card, which is one digit. In the scheme's order."""

    def messages(self, shown: str, control_tokens: Iterable[str] = ()) -> list[dict[str, str]]:
        """The instructions as the system's turn, and the texts as the user's.

        A space is put into anything in the texts that would end that turn, such as `<|im_end|>`.
        """
        control = "|".join([_CONTROL_TOKEN, *map(re.escape, control_tokens)])
        inert = re.sub(control, lambda found: f"{found[0][0]} {found[0][1:]}", shown)
        before, _, after = self.prompt.partition(PLACEHOLDER)
        turns = {"system": before.strip(), "user": inert + after}
        return [{"role": role, "content": text} for role, text in turns.items() if text]

    def read(self, text: str) -> tuple[Outcome, str | None]:
        """The outcome of a written reply, and its digit. A digit inside a sentence is no answer.

        >>> question = Question("{comment}", {"0": "civil", "1": "toxic"})
        >>> question.read("**1** (toxic)"), question.read("0 or 1")
        (('rated', '1'), ('unreadable', None))
        """
        text = _THOUGHT.sub("", text, count=1).strip()
        names = {digit: name.casefold() for digit, name in self.choices.items()}
        line, _, rest = _MARKS.sub("", text).casefold().partition("\n")
        digit = next((key for key, name in names.items() if line.strip(" .") == name), None)
        if found := _JSON.fullmatch(text):
            digit, rest = found[1], ""
        elif found := _DIGIT.fullmatch(line.strip()):
            own_name = re.escape(names.get(found[1], ""))
            if not found[2] or re.match(rf"{own_name}\s*(?:[.:;–—-]|$)", found[2]):
                digit = found[1]
        begins_a_list = rest.lstrip()[:1].isdigit()
        if digit in names and not begins_a_list:
            return "rated", digit
        return "refused" if _REFUSAL.search(text) else "unreadable", None


@dataclass(frozen=True)
class Reply:
    outcome: Outcome
    digit: str | None = None
    probabilities: Sequence[float] | None = None
    """Of each choice, summing to 1."""
    text: str = ""
    version: str = ""


Keep = Callable[[Mapping[int, Reply]], None]
"""Stores replies, by the places of their texts."""


class Rater(Protocol):
    @property
    def settings(self) -> dict[str, Any]:
        """What to store of how the model is asked."""

    def rate(self, shown: Sequence[str], keep: Keep, waiting: Callable[[], None]) -> None:
        """Ask about each text. `waiting` is called often, and may raise to stop the work."""


def as_one_turn(messages: Sequence[Mapping[str, str]]) -> list[dict[str, str]]:
    """For a model that has no turn for the system."""
    return [{"role": "user", "content": "\n\n".join(each["content"] for each in messages)}]
