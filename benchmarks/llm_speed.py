"""Local rating against a `transformers` generation loop, on the same prompts and the same model.

python -m benchmarks.llm_speed cat_small.csv [--comments 20] [--model NAME]

The loop calls `generate` once a prompt, greedily, and stops at the code, which is the least that a
loop could do. Both sides get the same token ids and precision, and loading the model is left out.
"""

import time
from pathlib import Path

import torch

from benchmarks.running import as_command, timed
from benchmarks.workspaces import imported, new_workspace
from cctk.models.llm.local import LocalRater
from cctk.services.llm import prompts
from cctk.services.study import dataset


def generate(rater, shown, new_tokens):
    written = []
    for text in shown:
        tokens = torch.tensor([rater.tokens(text)], device=rater.model.device)
        options = {"max_new_tokens": new_tokens, "do_sample": False}
        output = rater.model.generate(tokens, attention_mask=torch.ones_like(tokens), **options)
        written.append(output[0, tokens.shape[1] :].tolist())
    return written


def rate(rater, shown):
    replies = {}
    rater.rate(shown, replies.update, lambda: None)
    return [replies[place] for place in range(len(shown))]


def main(data: Path, comments: int = 20, model: str = "HuggingFaceTB/SmolLM2-135M-Instruct"):
    # On a CPU it counts the process's own time, which other programs disturb less.
    clock = time.perf_counter if torch.cuda.is_available() else time.process_time
    with new_workspace() as workspace:
        study = imported(workspace, data)
        drawn = dataset.load(study).comments.sample(comments, random_state=0).index
        shown = [item.text for item in prompts.items(study, drawn)]
        question = prompts.question(study, prompts.default(study))
    rater = LocalRater(question, model, "auto", {})
    generate(rater, shown[:1], 2)
    before, replies = timed(rate, rater, shown, clock=clock)
    length = sum(len(rater.tokens(text)) for text in shown) / len(shown)
    print(f"{len(shown)} prompts of {length:.0f} tokens on average; {rater.settings}")
    to_the_code = len(rater.tokenizer.encode(" 0", add_special_tokens=False))
    theirs, written = timed(generate, rater, shown, to_the_code, clock=clock)
    after, _ = timed(rate, rater, shown, clock=clock)
    ours = (before + after) / 2  # The machine's speed drifts, so ours is on both sides.
    print(f"ours: {before / len(shown):.3f} and {after / len(shown):.3f} s a prompt")
    digits = [rater.tokenizer.decode(tokens).strip()[:1] for tokens in written]
    same = sum(reply.digit == digit for reply, digit in zip(replies, digits, strict=True))
    print(f"loop: {theirs / len(shown):.3f} s a prompt, {theirs / ours:.2f} times ours (target: 3)")
    print(f"the same code for {same} of {len(shown)}")


if __name__ == "__main__":
    as_command(main)
