"""The scoring API against a `transformers` pipeline on the same model, alone and under load.

python -m benchmarks.scoring_speed cat_small.csv bert|hf [ROUNDS] [--comments 192] [--encoder NAME]

`hf` is one published classifier on both sides. `bert` is a trained run against a pipeline on the
same encoder with a new head, which is the same arithmetic. The pipeline is called directly, while
our side pays for HTTP, the key and the clients' own CPU.
"""

import http.client
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pandas as pd
import psutil
import transformers
import typer

from benchmarks.programs import cpu_used
from benchmarks.running import as_command
from benchmarks.workspaces import new_workspace
from cctk.models.config import RunConfig
from cctk.models.registry import BERT
from cctk.services.scoring import publishing, saved_models
from tests.harness import Server
from tests.toy_comments import toy_study, trained

CLIENTS = 16
MAX_TOKENS = 128
CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def api_client(port, key):
    own = threading.local()

    def predict(text):
        if not hasattr(own, "connection"):
            own.connection = http.client.HTTPConnection("127.0.0.1", port)
        body = {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}}
        path = f"/v1alpha1/comments:analyze?key={key}"
        own.connection.request("POST", path, json.dumps(body).encode())
        answer = json.load(own.connection.getresponse())
        return answer["attributeScores"]["TOXICITY"]["summaryScore"]["value"]

    return predict


def pipeline_client(name):
    options = {"truncation": True, "max_length": MAX_TOKENS, "top_k": None}
    pipeline = transformers.pipeline("text-classification", name, device="cpu", **options)
    first = pipeline.model.config.id2label[0]
    return lambda text: next(c["score"] for c in pipeline(text)[0] if c["label"] == first)


def cpu_seconds(server):
    """Of this process, the server and its inference process."""
    serving = psutil.Process(server.process.pid)
    scoring = [child for child in serving.children() if "cctk.worker.inference" in child.cmdline()]
    return time.process_time() + cpu_used([serving, *scoring])


def measure(predict, texts, clients, server):
    """Comments a second, and milliseconds of CPU a comment."""
    with ThreadPoolExecutor(clients) as pool:
        start, used = time.perf_counter(), cpu_seconds(server)
        list(pool.map(predict, texts))
        rate = len(texts) / (time.perf_counter() - start)
        return rate, 1000 * (cpu_seconds(server) - used) / len(texts)


def published(workspace, model, name):
    """Trains and publishes the model, and returns a key to it."""
    config = RunConfig("bert", encoder=name, folds=1, epochs=1)
    if model == "hf":
        config = RunConfig(f"hf:{name}", folds=1, toxic_class="NEGATIVE", max_tokens=MAX_TOKENS)
    [run] = trained(toy_study(workspace, 40), config)
    publishing.publish(saved_models.of(run))
    return publishing.add_key(workspace, "benchmark", publishing.MAX_PER_MINUTE)


def main(
    data: Path,
    model: Annotated[Literal["bert", "hf"], typer.Argument()],
    rounds: Annotated[int, typer.Argument()] = 3,
    comments: int = 192,
    encoder: str | None = None,
):
    texts = pd.read_csv(data)["text"].sample(comments, random_state=0).tolist()
    name = encoder or (CLASSIFIER if model == "hf" else BERT)
    with new_workspace() as workspace, ExitStack() as stack:
        key = published(workspace, model, name)
        server = stack.enter_context(Server())
        sides = {"pipeline": pipeline_client(name), "ours": api_client(server.port, key)}
        warmed = {side: list(map(predict, texts[:8])) for side, predict in sides.items()}
        if model == "hf":
            gap = max(abs(a - b) for a, b in zip(*warmed.values(), strict=True))
            print(f"largest difference between the two sides' predictions: {gap:.1e}")
        for clients, target in ((1, 1), (CLIENTS, 2)):
            rates = {side: [] for side in sides}
            for _ in range(rounds):
                for side, predict in sides.items():
                    rates[side].append(measure(predict, texts, clients, server))
            theirs, ours = (np.median(rates[side], axis=0) for side in sides)
            print(
                f"{clients:2} at once: pipeline {theirs[0]:.1f}, ours {ours[0]:.1f} comments/s, "
                f"{ours[0] / theirs[0]:.2f} times (target: {target}); "
                f"CPU a comment {theirs[1]:.0f} and {ours[1]:.0f} ms"
            )


if __name__ == "__main__":
    as_command(main)
