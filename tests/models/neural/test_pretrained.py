import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import torch

from cctk.errors import InputError, NotFoundError
from cctk.models.pretrained import load_classifier, load_encoder, load_tokenizer

LOAD_EACH = """
import sys, time
from cctk.errors import CctkError
from cctk.models.pretrained import load_encoder, load_tokenizer
time.sleep = lambda seconds: None
for name in sys.argv[1:]:
    try:
        commit = load_encoder(name).hub_revision
        print(commit, type(load_tokenizer(name, commit)).__name__)
    except CctkError as error:
        print(error)
"""


MAIN, CONVERTED, OTHER = "a" * 40, "b" * 40, "c" * 40
OFFERS = {1: ("stranger", OTHER, MAIN), 2: ("SFconvertbot", OTHER, "0" * 40)}
"""Pull requests: who made each, its commit, and the one before that."""
ITS_CONVERSION = {3: ("SFconvertbot", CONVERTED, MAIN)}
DATE = "2024-01-01T00:00:00.000Z"


class Hub(BaseHTTPRequestHandler):
    """Serves one folder as each user's `model`, but with no safetensors on the main branch of
    `converted` and `pickled`. `empty` has no files, `no` no model, and `offline` hangs up."""

    def do_GET(self):
        self.server.asked.append(self.path)
        path = unquote(urlsplit(self.path).path).removeprefix("/api/models")
        _, user, _, kind, revision, name = [*path.split("/", 5), "", "", "", ""][:6]
        offers = OFFERS | (ITS_CONVERSION if user == "converted" else {})
        commit, file = MAIN if revision == "main" else revision, self.server.folder / name
        is_pickled = user in ("converted", "pickled") and commit == MAIN and "safetensors" in name
        if user == "no":
            self.answer(b"", 404, error_code="RepoNotFound")
        elif kind == "discussions":
            about = {"title": "", "createdAt": DATE, "status": "open", "isPullRequest": True}
            about["repo"] = {"name": f"{user}/model", "type": "model"}
            listed = [about | {"num": n, "author": {"name": of[0]}} for n, of in offers.items()]
            self.answer(json.dumps({"count": len(listed), "start": 0, "discussions": listed}))
        elif kind == "commits":
            about = {"authors": [], "date": DATE, "title": "", "message": ""}
            self.answer(json.dumps([about | {"id": each} for each in offers[int(name[3:])][1:]]))
        elif user != "offline" and (user == "empty" or is_pickled or not file.is_file()):
            self.answer(b"", 404, error_code="EntryNotFound", repo_commit=commit)
        elif user != "offline":
            self.answer(file.read_bytes(), repo_commit=commit, linked_etag=name.encode().hex())

    def do_HEAD(self):
        self.do_GET()

    def answer(self, body, status=200, **headers):
        body = body if isinstance(body, bytes) else body.encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        for name, value in headers.items():
            self.send_header(f"x-{name}".replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")


@pytest.fixture
def folder(make_encoder):
    return Path(make_encoder())


def edit_config(folder, **changes):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def test_the_hub_gives_a_model_or_its_conversion_once_or_says_why_not(folder, tmp_path):
    users = ["usual", "converted", "pickled", "empty", "no", "offline", "usual", "converted"]
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.asked, hub.folder = [], folder
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        address = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_OFFLINE": "0"}
        said = subprocess.check_output(
            [sys.executable, "-c", LOAD_EACH, *(f"{user}/model" for user in users)],
            env=os.environ | address | {"no_proxy": "127.0.0.1", "HF_HUB_CACHE": str(tmp_path)},
            text=True,
        )
        hub.shutdown()
    usual, converted, pickled, empty, missing, offline, *again = said.splitlines()
    assert [usual, converted] == again == [f"{MAIN} BertTokenizer", f"{CONVERTED} BertTokenizer"]
    assert "has no safetensors" in pickled
    assert "has no config.json" in empty
    assert "Check the name" in missing
    assert "Check the network" in offline
    assert "offline/" in hub.asked[-1]  # What has been downloaded needs no Hub.


@pytest.mark.parametrize("named_in", ["", "settings", "index"])
def test_pickled_weights_are_not_read(folder, named_in):
    weights = load_encoder(str(folder)).state_dict()
    name = "adapter_model.bin" if named_in else "pytorch_model.bin"
    torch.save(weights, folder / name)
    (folder / "model.safetensors").unlink()
    if named_in == "settings":
        edit_config(folder, transformers_weights=name)
    if named_in == "index":
        index = {"metadata": {}, "weight_map": dict.fromkeys(weights, name)}
        (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    with pytest.raises(NotFoundError, match=r"no safetensors.*save_pretrained"):
        load_encoder(str(folder))


def test_a_model_that_needs_its_own_code_is_refused(folder):
    edit_config(folder, model_type="own", auto_map={"AutoConfig": "own.C", "AutoModel": "own.M"})
    with pytest.raises(InputError, match="contains custom code"):
        load_encoder(str(folder))


def test_cut_weights_are_refused(folder):
    os.truncate(folder / "model.safetensors", 100)
    with pytest.raises(InputError, match="Download it again"):
        load_encoder(str(folder))


def test_no_weight_is_silently_left_random(folder):
    with pytest.raises(InputError, match="no trained weights that fit classifier"):
        load_classifier(str(folder))
    edit_config(folder, intermediate_size=7)
    with pytest.raises(InputError, match="no trained weights that fit encoder"):
        load_encoder(str(folder))


def test_a_tokenizer_without_its_vocabulary_is_refused(folder):
    (folder / "tokenizer.json").unlink()
    with pytest.raises(InputError, match="vocabulary is missing"):
        load_tokenizer(str(folder))


@pytest.mark.parametrize(
    "setting", ["attn_implementation", "_attn_implementation", "_attn_implementation_internal"]
)
def test_no_kernel_is_taken_from_the_hub(folder, setting):
    edit_config(folder, **{setting: "kernels-community/flash-attn2"})
    model = load_encoder(str(folder))
    assert (model.config._attn_implementation, model.use_kernels) == ("sdpa", False)
