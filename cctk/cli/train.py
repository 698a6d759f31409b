"""`cctk train`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from cctk.cli.arguments import AsJson, StudyName, open_study
from cctk.cli.output import tell
from cctk.cli.results import print_results
from cctk.cli.waiting import exit_if_stopped, train_here
from cctk.errors import InputError

if TYPE_CHECKING:
    from cctk.services.runs.runs import Run

app = typer.Typer()


def _option(text: str, metavar: str | None = None) -> Any:
    return typer.Option(help=text, metavar=metavar, show_default=False)


@app.command()
def train(
    name: StudyName,
    model: Annotated[
        list[str] | None, _option("Such as embed, tfidf, bert or score:NAME. Repeats.", "M")
    ] = None,
    preset: Annotated[
        str | None, _option("quick, best, binary-grid, probability-grid, losses or levels.", "NAME")
    ] = None,
    labels: Annotated[
        list[str] | None, _option("The arm to learn from (context). Repeats.", "ARM")
    ] = None,
    target: Annotated[str | None, _option("binary (the default), probability or level.")] = None,
    encoder: Annotated[str | None, _option("A Hugging Face name, or a folder.", "NAME")] = None,
    folds: Annotated[int | None, _option("How many random splits (5).", "K")] = None,
    epochs: Annotated[int | None, _option("At most this many epochs (10).", "N")] = None,
    seed: Annotated[int | None, _option("Of the splits and the training (0).", "N")] = None,
    device: Annotated[str, _option("auto (the default), cpu, cuda or mps.")] = "auto",
    ray: Annotated[str | None, _option("Run the folds on this Ray cluster.", "ADDRESS")] = None,
    patience: Annotated[int | None, _option("Stop after N epochs with no gain (3).", "N")] = None,
    batch_size: Annotated[int | None, _option("Comments a step (128).", "N")] = None,
    learning_rate: Annotated[float | None, _option("Adam's (the model's own).")] = None,
    max_tokens: Annotated[int | None, _option("Cut texts here (the model's own).", "N")] = None,
    trained_layers: Annotated[int | None, _option("BERT's top layers to train (3).", "N")] = None,
    class_weighting: Annotated[bool | None, _option("Weigh both classes equally.")] = None,
    loss: Annotated[str | None, _option("bce (the default) or mse.")] = None,
    output: Annotated[str | None, _option("sigmoid (the default), capped_relu or linear.")] = None,
    stop_on: Annotated[str | None, _option("roc_auc, pr_auc or mse (by the target).")] = None,
    fast_path: Annotated[bool | None, _option("Cache BERT's frozen layers (on).")] = None,
    toxic_class: Annotated[str | None, _option("The toxic class of hf:NAME.", "NAME")] = None,
    server: Annotated[
        str | None, _option("For perspective. The key is CCTK_PERSPECTIVE_KEY.", "URL")
    ] = None,
    requests_per_second: Annotated[float | None, _option("The server's rate limit (1).")] = None,
    vectors: Annotated[str | None, _option("word2vec or GloVe, as text.", "FILE")] = None,
    placeholders: Annotated[bool | None, _option("One token for a URL, e-mail or date.")] = None,
    thread: Annotated[bool | None, _option("Read the thread, not only the parent.")] = None,
    keep_together: Annotated[
        str | None, _option("In one part of a split: text (the default), thread or article.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Train and evaluate models, wait for them, and print their results.

    An option applies to those of the models that take it.
    """
    given = dict(locals())
    from dataclasses import fields, replace

    from cctk.models import registry
    from cctk.models.config import SHIFT, RunConfig
    from cctk.schemes.scheme import parse_arm
    from cctk.services.runs import run_queue
    from cctk.services.study import withheld
    from cctk.training import presets
    from cctk.training.examples import judging_arm
    from cctk.training.options import untaken
    from cctk.training.plans import notes

    if not model and not preset:
        raise InputError(f"Name a --model or a --preset. Models: {', '.join(registry.ENTRIES)}.")
    study = open_study(name)
    examples = run_queue.examples(study)
    configs = [RunConfig(each, judging_arm(examples)) for each in model or ()]
    if preset:
        configs += presets.named(preset).configs(examples)
    options = {
        field.name: given[field.name]
        for field in fields(RunConfig)
        if field.name not in ("model", "labels") and given.get(field.name) is not None
    }
    arms = [parse_arm(arm) for arm in labels or ()]
    configs = [replace(c, labels=arm, **options) for c in configs for arm in arms or [c.labels]]
    if target == SHIFT:
        raise InputError("The shift is predicted by another command: cctk needs-context STUDY.")
    for note in notes(run_queue.plans_for(study, configs, examples)):
        tell(note)
    if left_out := withheld.note(study, "Training"):
        tell(left_out)
    for option in untaken(options, configs):
        tell(f"--{option.replace('_', '-')} is ignored: none of these models takes it.")
    if not ray:
        for config in configs:
            registry.device_for(config.model, device)
    finish(run_queue.queue(study, configs, device, held=True, ray=ray), as_json)


def finish(queued: list["Run"], as_json: bool) -> None:
    ended = train_here(queued)
    print_results(ended, as_json)
    exit_if_stopped(ended)
