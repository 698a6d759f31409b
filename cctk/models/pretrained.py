"""Loading a tokenizer and a pretrained model, by its name on the Hugging Face Hub or its folder.

Only safetensors weights are read and no code that comes with a model is run, so naming a
stranger's model executes nothing of theirs. What has been downloaded is used without asking the
Hub again, so it needs no network and does not change in the middle of a study.
"""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import huggingface_hub
import transformers
from huggingface_hub.errors import LocalEntryNotFoundError
from safetensors import SafetensorError

from cctk.errors import InputError, NotFoundError, UnavailableError
from cctk.models import weight_files

MAX_CHARACTERS = 20_000
"""More than any encoder reads, so that a huge comment costs no time to tokenise."""

_UNUSABLE = (ValueError, SafetensorError)
_E5 = re.compile(r"(^|[-_])e5[-_](small|base|large)(?!.*instruct)", re.IGNORECASE)

# Or else transformers runs kernels from the Hub, on a GPU or for a quantised model.
os.environ["USE_HUB_KERNELS"] = "NO"
huggingface_hub.logging.set_verbosity_error()
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_tokenizer(name: str, revision: str | None = None) -> Any:
    return _fetched(_tokenizer, name, revision)


def load_encoder(name: str, revision: str | None = None) -> Any:
    """The model without any head, in float32 on the CPU, in evaluation mode."""
    return _fetched(partial(_model, transformers.AutoModel), name, revision)


def load_classifier(name: str, revision: str | None = None) -> Any:
    """A sequence classifier with the head it was published with."""
    return _fetched(
        partial(_model, transformers.AutoModelForSequenceClassification), name, revision
    )


def load_language_model(name: str, revision: str | None, dtype: Any) -> Any:
    """A model that writes text: causal, or an encoder with a decoder."""

    def load(name: str, **where: Any) -> Any:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False, **where)
        causal, paired = transformers.AutoModelForCausalLM, transformers.AutoModelForSeq2SeqLM
        return _model(paired if config.is_encoder_decoder else causal, name, dtype, **where)

    return _fetched(load, name, revision)


def positions(model: Any) -> int | None:
    """The most tokens that the model can read, if it has a limit."""
    most = getattr(model.config, "max_position_embeddings", None)
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    # RoBERTa and its kin number their positions from just past the padding token's id.
    return most if most is None or padding is None else most - padding - 1


def prefix_for(name: str) -> str:
    """What an encoder was trained to see before a text. Only its name tells.

    >>> prefix_for("intfloat/multilingual-e5-base"), prefix_for("FacebookAI/roberta-base")
    ('query: ', '')
    """
    return "query: " if _E5.search(Path(name).name) else ""


def located(name: str) -> tuple[str, int]:
    """A folder's full path and a number that changes with its files, or a Hub's name and 0."""
    if not (folder := Path(name)).is_dir():
        return name, 0
    return str(folder.resolve()), sum(file.stat().st_mtime_ns for file in folder.iterdir())


def _tokenizer(name: str, **where: Any) -> Any:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False, **where)
    # With its files missing, a tokenizer still loads, and finds every word unknown.
    if len(tokenizer) <= len(tokenizer.get_added_vocab()) + 1:
        raise ValueError("Its tokenizer's vocabulary is missing.")
    return tokenizer


def _model(kind: Any, name: str, dtype: Any = "float32", **where: Any) -> Any:
    where["revision"] = weight_files.revision_of(name, **where)
    model, loading = kind.from_pretrained(
        name,
        use_safetensors=True,
        use_kernels=False,
        attn_implementation=None,  # A model's config.json may name a kernel on the Hub.
        trust_remote_code=False,
        dtype=dtype,
        ignore_mismatched_sizes=True,
        output_loading_info=True,
        **where,
    )
    # What the file lacks has been filled with random numbers. An encoder's pooler goes unread.
    lacking = {*loading["missing_keys"], *(key for key, *_ in loading["mismatched_keys"])}
    if needed := sorted(key for key in lacking if not key.startswith("pooler.")):
        raise InputError(
            f'The model "{name}" has no trained weights that fit {needed[0]}, so it was not made '
            "for this use. Choose another model."
        )
    model.hub_revision = where["revision"]  # The commit that it came from, or None for a folder.
    return model


def _fetched(load: Callable[..., Any], name: str, revision: str | None) -> Any:
    """What `load` makes of the files on this machine, or else of the Hub's."""
    with suppress(OSError, *_UNUSABLE):
        return load(name, revision=revision, local_files_only=True)
    try:
        return load(name, revision=revision)
    except _UNUSABLE as error:
        raise InputError(
            f'The model "{name}" is incomplete, damaged, or needs code of its own, which is never '
            f"run. Download it again, or choose another. ({_first_sentence(error)})"
        ) from error
    except OSError as error:
        if isinstance(error.__cause__, LocalEntryNotFoundError):
            raise UnavailableError(
                f'The model "{name}" is not on this machine, and the Hugging Face Hub cannot be '
                "reached. Check the network and try again, or copy the model's folder here and "
                "give its path."
            ) from error
        raise NotFoundError(
            f'The model "{name}" was not found with safetensors weights, as a folder or on the '
            "Hugging Face Hub. Check the name; a private or gated model needs HF_TOKEN. "
            f"({_first_sentence(error)})"
        ) from error


def _first_sentence(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".: ")
