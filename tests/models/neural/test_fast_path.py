from copy import deepcopy

import pytest
import torch
import transformers

from cctk.models.neural import unpadded
from cctk.models.neural.cache import StateCache
from cctk.models.neural.encoder import Encoder
from cctk.models.neural.layers import FAMILIES, add_with_dropout
from cctk.models.neural.network import Network
from cctk.models.neural.readers import FastReader, FrozenLayers, PlainReader
from cctk.models.packing import pack
from cctk.models.pretrained import load_tokenizer

PARENTS = ["Why did you revert it?", "", "Source, please.", "No.", "Source, please."]
TEXTS = ["Because it was wrong, and you know that full well.", "", "Here.", "Yes it is!", "Here."]


def pairs(encoder):
    return encoder.tokenize(PARENTS, TEXTS, limit=128)


def assert_same_outputs_and_gradients(encoder, trained_layers, cache):
    texts = pairs(encoder)
    direction = torch.randn(len(texts), encoder.width, generator=torch.Generator().manual_seed(0))
    plain = PlainReader(encoder, trained_layers).eval()
    expected = plain(texts)
    (expected * direction).sum().backward()
    for _ in ("cold", "warm"):
        fast = FastReader(encoder, trained_layers, cache).eval()
        outputs = fast(texts)
        (outputs * direction).sum().backward()
        torch.testing.assert_close(outputs, expected, atol=2e-5, rtol=1e-4)
        wanted = {name: w.grad for name, w in plain.named_parameters() if w.requires_grad}
        # The last key bias cannot move a softmax: its gradient is zero, and never computed.
        got = {
            name: torch.zeros_like(w) if w.grad is None else w.grad
            for name, w in fast.named_parameters()
        }
        torch.testing.assert_close(got, wanted, atol=2e-4, rtol=1e-3)
        with torch.no_grad():
            torch.testing.assert_close(fast(texts), expected, atol=2e-5, rtol=1e-4)


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_gives_the_plain_outputs_and_gradients(family, make_encoder, tmp_path):
    encoder = Encoder(make_encoder(family), None, "cpu")
    assert encoder.has_fast_path
    for trained_layers in (1, 3, 9):
        assert_same_outputs_and_gradients(encoder, trained_layers, StateCache(tmp_path))


@pytest.mark.parametrize(
    "name", ["google/bert_uncased_L-2_H-128_A-2", "sentence-transformers/all-MiniLM-L6-v2"]
)
def test_published_encoders_give_the_plain_outputs_and_gradients(name, tmp_path):
    encoder = Encoder(name, None, "cpu")
    assert encoder.has_fast_path
    assert_same_outputs_and_gradients(encoder, 3, StateCache(tmp_path))


@pytest.mark.parametrize("family", FAMILIES)
def test_every_familys_classifier_gives_the_plain_logits(family, make_encoder):
    folder = make_encoder(family)
    tokenizer = load_tokenizer(folder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder, num_labels=3)
    batch = tokenizer(TEXTS, padding=True, return_tensors="pt")
    assert unpadded.can_run(model, tokenizer)
    with torch.inference_mode():
        torch.testing.assert_close(unpadded.logits(model, batch), model(**batch).logits)


def test_a_wholly_frozen_encoder_gives_the_plain_outputs(make_encoder):
    encoder = Encoder(make_encoder(), None, "cpu")
    fast, plain = FastReader(encoder, 0, None), PlainReader(encoder, 0).eval()
    torch.testing.assert_close(fast(pairs(encoder)), plain(pairs(encoder)))


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("bert", {"hidden_dropout_prob": 0.2, "attention_probs_dropout_prob": 0.0}),
        ("bert", {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.3}),
        ("distilbert", {"dropout": 0.2, "attention_dropout": 0.1}),
    ],
)
def test_trained_layers_keep_the_plain_dropout(family, settings, make_encoder):
    encoder = Encoder(make_encoder(family, **settings), None, "cpu")
    copies = pairs(encoder)[2:3] * 2_000
    plain = PlainReader(encoder, 2).eval()
    plain.layers.train()
    torch.manual_seed(0)
    expected, got = plain(copies), FastReader(encoder, 2, None).train()(copies)
    assert got.var(0).mean().item() == pytest.approx(expected.var(0).mean().item(), rel=0.06)
    torch.testing.assert_close(got.mean(0), expected.mean(0), atol=0.06, rtol=0)


@pytest.mark.parametrize("shape", [(400, 500), (399, 501)])
def test_dropout_drops_its_share_and_scales_the_rest(shape):
    torch.manual_seed(0)
    added = add_with_dropout(torch.ones(shape), torch.full(shape, 9.0), 0.1)
    assert added.unique().tolist() == pytest.approx([1, 11])
    assert (added == 1).float().mean().item() == pytest.approx(0.1, abs=0.003)


def test_a_step_never_waits_for_an_answer_from_its_device(make_encoder, tmp_path):
    """PyTorch's `meta` device holds no values, so reading one raises, as does a CPU operand."""
    encoder = Encoder(make_encoder(), None, "meta")
    reader = FastReader(encoder, 3, StateCache(tmp_path, memory_limit=2**20))
    network = Network(reader, encoder.width, outputs=1, token_bytes=1, device="meta")
    for _ in ("cold", "warm"):
        network(list(zip(pairs(encoder)))).sum().backward()
    assert reader.layers[0].output.dense.weight.grad.is_meta


def test_frozen_states_do_not_depend_on_their_batch(tiny_bert):
    encoder = Encoder(tiny_bert, None, "cpu")
    frozen, texts = FrozenLayers(encoder, 2, None), pairs(encoder)
    assert torch.equal(frozen.states(texts), torch.cat([frozen.states([text]) for text in texts]))


def test_frozen_layers_run_once_for_a_text(make_encoder, tmp_path):
    encoder, computed = Encoder(make_encoder(), None, "cpu"), []
    encoder.model.embeddings.register_forward_hook(lambda _, __, out: computed.append(len(out)))
    texts = pairs(encoder)
    for batch in (texts[1:], texts, texts[::-1]):
        FrozenLayers(encoder, 2, StateCache(tmp_path)).states(batch)
    assert computed == [3, 1]


def test_the_cache_tells_apart_all_that_changes_the_states(make_encoder, tmp_path):
    first = Encoder(make_encoder(), None, "cpu")
    retrained = Encoder(make_encoder(seed=1), None, "cpu")
    reconfigured = Encoder(make_encoder(hidden_act="relu"), None, "cpu")
    pair = first.tokenize(["a b"], ["c"], limit=16)[0]
    one_segment = type(pair)(pair.ids, [0] * len(pair))
    for encoder, depth, text in [
        (first, 2, pair),
        (first, 1, pair),
        (first, 2, one_segment),
        (retrained, 2, pair),
        (reconfigured, 2, pair),
    ]:
        cached = FrozenLayers(encoder, depth, StateCache(tmp_path)).states([text])
        assert torch.equal(cached, FrozenLayers(encoder, depth, None).states([text]))
    assert len(list(tmp_path.iterdir())) == 5


def test_packed_layers_give_the_same_outputs_and_a_copy_uses_its_own_weights():
    torch.manual_seed(0)
    first, second = (
        torch.nn.Sequential(torch.nn.Linear(48, 96), torch.nn.Linear(96, 5, bias=False))
        for _ in range(2)
    )
    inputs = torch.randn(2, 7, 48)
    with torch.no_grad():
        expected = first(inputs)
        pack(first)
        torch.testing.assert_close(first(inputs), expected)
        copied = deepcopy(first)
        copied.load_state_dict(second.state_dict())
        torch.testing.assert_close(copied(inputs), second(inputs))


def test_packed_layers_work_on_a_cpu_with_bfloat16():
    layers = torch.nn.Sequential(torch.nn.Linear(48, 96), torch.nn.Linear(96, 5))
    inputs = torch.randn(7, 48)
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        expected = layers(inputs)
        pack(layers)
        assert torch.equal(layers(inputs), expected)
