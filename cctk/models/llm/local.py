"""A model on this machine. It writes nothing: one pass gives each code's probability.

A causal model reads the instructions once, and every batch goes on from that state.
"""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from inspect import signature
from itertools import takewhile
from typing import Any

import torch
import transformers
from jinja2 import TemplateError
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from cctk.errors import InputError, UnavailableError
from cctk.models import pretrained
from cctk.models.devices import choose_device, memory_guard, native_precision
from cctk.models.llm.replies import Keep, Question, Reply, as_one_turn
from cctk.models.packing import OneDnnLinear

ANSWER_START = "Answer:"
"""A causal model's reply is begun for it, so that its next word is the code."""
LEAST_ON_CODES = 0.5
"""With less probability on all the codes together, the model would say something else."""

_TOKENS_A_BATCH = {"cpu": 2_048, "mps": 4_096, "cuda": 16_384}
_PLAIN_ATTENTION = {DynamicLayer, DynamicSlidingWindowLayer}
_MOST_PADDING = 0.03
"""As a share of a full batch: about what one more pass over the weights would cost."""
_SORTED_AT_ONCE = 512
_LONGEST_WITHOUT_A_LIMIT = 2_048

Tokens = list[int]


class LocalRater:
    """`settings` are those of an earlier job, whose commit of the model is used again."""

    def __init__(
        self, question: Question, name: str, device: str, settings: Mapping[str, Any]
    ) -> None:
        self._question, self._name, self._device = question, name, choose_device(device)
        dtype = native_precision(self._device) if self._device == "cuda" else torch.float32
        with memory_guard(self._device):
            self.model = pretrained.load_language_model(name, settings.get("revision"), dtype)
            self.model.to(self._device)
        self.tokenizer = pretrained.load_tokenizer(name, self.model.hub_revision)
        config = self.model.config
        self._is_causal = not config.is_encoder_decoder
        self._longest = getattr(
            config.get_text_config(), "max_position_embeddings", _LONGEST_WITHOUT_A_LIMIT
        )
        self._control = [token for token in self.tokenizer.get_added_vocab() if token[0] in "<["]
        self._answers = self._spell_answers()
        # A tokenizer may write 0 as two tokens and 1 as one. One pass along the longest gives all.
        self._stem = max(self._answers, key=len)[:-1]
        is_distinct = len(set(map(tuple, self._answers))) == len(self._answers)
        if not is_distinct or any(of[:-1] != self._stem[: len(of) - 1] for of in self._answers):
            raise InputError(f'The model "{name}" has no token for each digit. Choose another.')
        self._shared: Tokens = []
        self._state: Any = None
        is_renamed = "cache" in signature(self.model.forward).parameters  # In later transformers.
        self._state_name = "cache" if is_renamed else "past_key_values"

    @property
    def settings(self) -> dict[str, Any]:
        return {
            "revision": self.model.hub_revision,
            "device": self._device,
            "precision": str(self.model.dtype).removeprefix("torch."),
            "answer_start": ANSWER_START if self._is_causal else "",
            "transformers": transformers.__version__,
        }

    def tokens(self, shown: str) -> Tokens:
        """All that the model reads."""
        messages = self._question.messages(shown, self._control)
        if not (self._is_causal and self.tokenizer.chat_template):
            text = as_one_turn(messages)[0]["content"]
            return self.tokenizer.encode(f"{text}\n{ANSWER_START}" if self._is_causal else text)
        options = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": False}
        try:
            text = self.tokenizer.apply_chat_template(messages, **options)
        except TemplateError:
            text = self.tokenizer.apply_chat_template(as_one_turn(messages), **options)
        return self.tokenizer.encode(text + ANSWER_START, add_special_tokens=False)

    def rate(self, shown: Sequence[str], keep: Keep, waiting: Callable[[], None]) -> None:
        kernels = OneDnnLinear() if self._device == "cpu" else nullcontext()
        with torch.inference_mode(), memory_guard(self._device), kernels:
            self._read_instructions()
            for start in range(0, len(shown), _SORTED_AT_ONCE):
                some = dict(
                    enumerate(map(self.tokens, shown[start : start + _SORTED_AT_ONCE]), start)
                )
                room = self._longest - len(self._stem)
                fitting = {at: tokens for at, tokens in some.items() if len(tokens) <= room}
                keep({at: Reply("too_long") for at in some if at not in fitting})
                for batch in self._batches(fitting):
                    waiting()
                    read = self._continue if self._is_causal else self._decode
                    steps = read([fitting[at] for at in batch]).float().log_softmax(-1).cpu()
                    if steps.isnan().any():  # As some models' are in an older GPU's float16.
                        raise UnavailableError(
                            f'The outputs of "{self._name}" are not numbers in '
                            f"{self.settings['precision']}, so they were not stored. Use the CPU "
                            "(--device cpu), or another model."
                        )
                    keep(dict(zip(batch, map(self._reply, steps), strict=True)))
                if self._device == "mps":  # It keeps a graph for each shape, and these vary.
                    torch.mps.empty_cache()

    def _spell_answers(self) -> list[Tokens]:
        digits = self._question.choices
        if self._is_causal:
            texts = [ANSWER_START, *(f"{ANSWER_START} {digit}" for digit in digits)]
            start, *spelled = self.tokenizer(texts, add_special_tokens=False)["input_ids"]
            return [tokens[len(start) :] for tokens in spelled]
        spelled = self.tokenizer(text_target=list(digits))["input_ids"]
        return [[t for t in tokens if t != self.tokenizer.eos_token_id] for tokens in spelled]

    def _read_instructions(self) -> None:
        """Only plain attention is trusted to go on from a copy. Others read each prompt whole."""
        if self._is_causal:
            # The last shared token is left out, as it may merge with what follows it.
            pairs = zip(self.tokens("a"), self.tokens("0"), strict=False)
            self._shared = [token for token, _ in takewhile(lambda of: of[0] == of[1], pairs)][:-1]
        if 0 < len(self._shared) < self._longest:
            shared = torch.tensor([self._shared], device=self._device)
            state = self.model.base_model(shared, use_cache=True).get(self._state_name)
            if {type(layer) for layer in getattr(state, "layers", [None])} <= _PLAIN_ATTENTION:
                self._state = state

    def _batches(self, prompts: Mapping[int, Tokens]) -> Iterator[list[int]]:
        """Of like lengths, so that little is padding."""
        batch: list[int] = []
        for at in sorted(prompts, key=lambda at: len(prompts[at])):
            length = len(prompts[at])
            padding = sum(length - len(prompts[other]) for other in batch)
            is_full = (len(batch) + 1) * length > _TOKENS_A_BATCH[self._device]
            if batch and (is_full or padding > _TOKENS_A_BATCH[self._device] * _MOST_PADDING):
                yield batch
                batch = []
            batch.append(at)
        if batch:
            yield batch

    def _continue(self, prompts: list[Tokens]) -> torch.Tensor:
        """For each prompt, the logits of each step of the answer."""
        skip, state = len(self._shared), None
        if self._state is not None and all(each[:skip] == self._shared for each in prompts):
            state = copy.deepcopy(self._state)
            state.reorder_cache(torch.zeros(len(prompts), dtype=torch.long, device=self._device))
        else:
            skip = 0
        # Padding comes last, where a causal model never looks, so it needs no mask.
        tokens, real = self._padded([each[skip:] + self._stem for each in prompts])
        steps = real.sum(1, keepdim=True) + torch.arange(-len(self._stem) - 1, 0).to(self._device)
        rows = torch.arange(len(prompts), device=self._device)[:, None]
        head = self.model.get_output_embeddings()
        with head.register_forward_pre_hook(lambda _, given: given[0][rows, steps]):
            return self.model(tokens, **{self._state_name: state}, use_cache=bool(skip)).logits

    def _decode(self, prompts: list[Tokens]) -> torch.Tensor:
        tokens, real = self._padded(prompts)
        begun = [self.model.generation_config.decoder_start_token_id, *self._stem]
        written = torch.tensor([begun] * len(prompts), device=self._device)
        return self.model(tokens, real, decoder_input_ids=written, use_cache=False).logits

    def _padded(self, rows: list[Tokens]) -> tuple[torch.Tensor, torch.Tensor]:
        tokens = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True, -1)
        return tokens.clamp(min=0).to(self._device), (tokens >= 0).long().to(self._device)

    def _reply(self, steps: torch.Tensor) -> Reply:
        shares = torch.stack([steps[range(len(of)), of].sum() for of in self._answers]).exp()
        version = self.model.hub_revision or ""
        if not shares.sum() >= LEAST_ON_CODES:
            likeliest = self.tokenizer.decode([int(steps[0].argmax())]).replace("\0", "")
            return Reply("unreadable", text=f"{likeliest}…", version=version)
        digit = list(self._question.choices)[int(shares.argmax())]
        return Reply("rated", digit, (shares.double() / shares.sum()).tolist(), digit, version)
