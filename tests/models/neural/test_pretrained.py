import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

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
        print(type(load_encoder(name)).__name__, len(load_tokenizer(name)))
    except CctkError as error:
        print(error)
"""


class Hub(BaseHTTPRequestHandler):
    """Knows no model, and hangs up when asked for one of the user `offline`."""

    def do_HEAD(self):
        self.server.asked.append(self.path)
        if "offline/" not in self.path:
            self.send_response(404)
            self.send_header("X-Error-Code", "RepoNotFound")
            self.end_headers()

    def do_GET(self):
        self.do_HEAD()


@pytest.fixture
def folder(make_encoder):
    return Path(make_encoder())


def edit_config(folder, **changes):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def test_a_missing_model_and_no_network_are_told_apart_and_a_download_needs_neither(tiny_bert):
    assert len(load_encoder(tiny_bert).hub_revision) == 40
    load_tokenizer(tiny_bert)
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.asked = []
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        address = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_OFFLINE": "0"}
        said = subprocess.check_output(
            [sys.executable, "-c", LOAD_EACH, "no/model", "offline/model", tiny_bert],
            env=os.environ | address | {"no_proxy": "127.0.0.1"},
            text=True,
        )
        hub.shutdown()
    missing, offline, downloaded = said.splitlines()
    assert "Check the name" in missing
    assert "Check the network" in offline
    assert downloaded == "BertModel 30522"
    assert not [path for path in hub.asked if tiny_bert in path]


def test_pickled_weights_are_not_read(folder):
    torch.save(load_encoder(str(folder)).state_dict(), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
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


@pytest.mark.parametrize("setting", ["attn_implementation", "_attn_implementation"])
def test_no_kernel_is_taken_from_the_hub(folder, setting):
    edit_config(folder, **{setting: "kernels-community/flash-attn2"})
    model = load_encoder(str(folder))
    assert (model.config._attn_implementation, model.use_kernels) == ("sdpa", False)
