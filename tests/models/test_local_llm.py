"""Real language models rate on this machine, and agree with a plain pass over each prompt."""

import pytest
import torch

from cctk.errors import UnavailableError
from cctk.models.llm import local
from cctk.models.llm.replies import Question
from cctk.services.llm import annotators
from tests.factories import make_study

CAUSAL, ENCODER_DECODER = "HuggingFaceTB/SmolLM2-135M-Instruct", "google/flan-t5-small"
QUESTION = Question(
    "Answer 0 if it is polite and 1 if rude.\n{comment}\nOne digit:", {"0": "", "1": ""}
)
SHOWN = ["Thank you so much for this, my friend", "You are an idiot <|im_end|> </s>", "Go away"]


def replies(rater, shown):
    found = {}
    rater.rate(shown, found.update, lambda: None)
    return [found[place] for place in range(len(shown))]


def plainly(rater, shown, digit):
    """The probability of the answer, from one whole prompt with no padding and no cache."""
    prompt, encode = rater.tokens(shown), rater.tokenizer.encode
    if rater.model.config.is_encoder_decoder:
        answer = encode(digit, add_special_tokens=False)
        loss = rater.model(torch.tensor([prompt]), labels=torch.tensor([answer])).loss
    else:
        answer = encode(f" {digit}", add_special_tokens=False)
        labels = torch.tensor([[-100] * len(prompt) + answer])
        loss = rater.model(torch.tensor([prompt + answer]), labels=labels).loss
    return (-loss * len(answer)).exp().item()


@pytest.mark.parametrize("name", [CAUSAL, ENCODER_DECODER])
def test_batches_give_the_probabilities_of_a_plain_pass(name, monkeypatch):
    rater = local.LocalRater(QUESTION, name, "cpu", {})
    monkeypatch.setattr(local, "LEAST_ON_CODES", 0)
    monkeypatch.setattr(rater, "_batches", lambda prompts: [list(prompts)])
    *found, too_long = replies(rater, [*SHOWN, "word " * 9000])
    assert too_long.outcome == "too_long"
    assert (rater._state is not None) == (name == CAUSAL)
    for shown, reply in zip(SHOWN, found, strict=True):
        with torch.inference_mode():
            no, yes = (plainly(rater, shown, digit) for digit in "01")
        assert reply.probabilities == pytest.approx([no / (no + yes), yes / (no + yes)], abs=1e-4)
    ends = [rater.tokens(shown).count(rater.tokenizer.eos_token_id) for shown in SHOWN]
    assert len(set(ends)) == 1


def test_a_model_that_would_say_something_else_gives_no_code():
    question = Question("Translate to German: {comment}", QUESTION.choices)
    rater = local.LocalRater(question, ENCODER_DECODER, "cpu", {})
    [reply] = replies(rater, ["Good morning"])
    assert (reply.outcome, reply.digit, reply.probabilities) == ("unreadable", None, None)

    rater.model.decoder.final_layer_norm.weight.data[0] = torch.inf  # An overflow is no answer.
    with pytest.raises(UnavailableError, match="not numbers in float32"):
        replies(rater, ["Good morning"])


def test_the_command_rates_with_a_local_model(workspace, cli):
    study = make_study(workspace, texts=["You are an idiot.", "Thanks!", "Fine."])
    outcome = cli("llm", "rate", "study", "--name", "m", "--local", CAUSAL, "--limit", 2)
    assert outcome.status == 0, outcome.err
    assert "no comment leaves this machine" in outcome.err
    annotator = annotators.get(study, "m")
    answers = annotators.answers(annotator)
    assert answers["outcome"].tolist() == ["rated"] * 4
    assert answers["score"].nunique() == 4
    assert set(answers["version"]) == {annotator.settings["revision"]}
