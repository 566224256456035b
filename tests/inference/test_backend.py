"""The compiled graphs against transformers."""

import random

import numpy as np
import pytest
import torch
import transformers

from guard.inference import InferenceSettings
from guard.inference.backend import Backend
from guard.inference.compiled import build, can_compile
from guard.inference.hub import fetch
from guard.inference.network import SHIFT_AMOUNTS, SHIFT_DIRECTIONS

DEBERTA = {
    "relative_attention": True,
    "share_att_key": True,
    "position_buckets": 16,
    "norm_rel_ebd": "layer_norm",
    "pos_att_type": ["p2c", "c2p"],
    "position_biased_input": False,
    "pooler_hidden_size": 32,
}
PAIRS = [
    ("The museum closes at six on weekdays.", "The museum is open all night."),
    ("Two dogs run across a snowy field.", "Animals are outside."),
    ("He ordered soup.", "He was hungry after the long trip."),
    ("Which river runs through Vienna? The Danube", "Which river runs through Vienna? It is the Rhine."),
    ("Sales rose. " * 50 + "The director resigned in May.", "The director is still in the post."),
]


def backend(name):
    return Backend(InferenceSettings(backend=name, device="cpu", threads=1))


def letters(count):
    return " ".join(random.Random(count).choices("abcdefghijklmnopqrstuvwxyz", k=count))


def reference_logits(folder, pairs):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32)
    with torch.inference_mode():
        inputs = [tokenizer(*pair, return_tensors="pt", return_token_type_ids=True) for pair in pairs]
        return torch.cat([model(**one).logits for one in inputs])


def logits(backend, name, pairs):
    windows = [window for pair in pairs for window in backend.windows(name).pair(*pair)]
    return np.array(backend.classifier(name)(windows))


@pytest.fixture(autouse=True)
def torch_in_float32(monkeypatch):
    monkeypatch.setattr("guard.inference.torch_network.best_dtype", lambda device: torch.float32)


@pytest.mark.parametrize(
    ("model_type", "options", "compiles"),
    [
        ("bert", {}, True),
        ("roberta", {}, True),
        ("deberta-v2", DEBERTA, True),
        ("deberta-v2", DEBERTA | {"conv_kernel_size": 3}, False),
        ("bert", {"hidden_act": "relu"}, False),
    ],
)
def test_float32_equals_transformers_on_a_ragged_batch(tiny, model_type, options, compiles):
    folder = tiny(model_type, num_labels=3, **options)
    pairs = [(letters(first), letters(second)) for first, second in [(1, 1), (3, 2), (70, 9), (60, 30), (4, 1)]]
    assert can_compile(fetch(folder)) == compiles
    np.testing.assert_allclose(logits(backend("float32"), folder, pairs), reference_logits(folder, pairs), atol=1e-4)


def test_an_encoder_with_replaced_weights_is_the_same_on_both_back_ends(tiny):
    folder, rng = tiny(kind=transformers.AutoModel), np.random.default_rng(0)
    shapes = {"encoder.layer.0.output.dense.bias": (32,), SHIFT_AMOUNTS: (30, 2), SHIFT_DIRECTIONS: (2, 32)}
    weights = {name: rng.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    texts = [letters(3), letters(300), ""]
    ours, theirs = (backend(name).encoder(folder, (1, 2), weights) for name in ("float32", "torch"))
    assert [states.shape for states in ours.tokens(texts)] == [(3, 64), (300, 64), (0, 64)]
    np.testing.assert_allclose(ours.mean(texts), theirs.mean(texts), atol=1e-4)
    assert not np.allclose(ours.mean(texts), backend("float32").encoder(folder, (1, 2)).mean(texts), atol=0.01)


def test_the_default_nli_model_in_int8_is_close_to_transformers_whatever_its_batch():
    name, ours = InferenceSettings().nli_model, backend("auto")
    together = logits(ours, name, PAIRS)
    expected = reference_logits(fetch(name), PAIRS).softmax(-1)
    np.testing.assert_allclose(torch.tensor(together).softmax(-1), expected, atol=0.03)
    np.testing.assert_allclose(logits(ours, name, PAIRS[2:3])[0], together[2], atol=0.02)


def test_a_model_that_int8_would_spoil_stays_in_float32(tiny, monkeypatch):
    folder, pairs = tiny(), [(letters(9), letters(4))]
    monkeypatch.setattr(build, "_MOST_ERROR", 1e-6)
    expected = reference_logits(folder, pairs)
    np.testing.assert_allclose(logits(backend("auto"), folder, pairs), expected, atol=1e-4)
    assert not np.allclose(logits(backend("int8"), folder, pairs), expected, atol=1e-4)


def test_a_compiled_graph_is_reused_and_rebuilt_when_damaged(tiny, tmp_path):
    folder, pairs = tiny(), [("a b", "c")]
    first = logits(backend("int8"), folder, pairs)
    (kept,) = (tmp_path / "assets" / "guard").iterdir()
    written = kept.stat().st_mtime_ns
    np.testing.assert_array_equal(logits(backend("int8"), folder, pairs), first)
    assert kept.stat().st_mtime_ns == written
    kept.write_bytes(b"damaged")
    np.testing.assert_array_equal(logits(backend("int8"), folder, pairs), first)


def test_models_load_where_the_cache_cannot_be_written(tiny, tmp_path):
    folder = tiny()
    (tmp_path / "assets").write_text("a file in the folder's place")
    assert logits(backend("int8"), folder, [("a", "b")]).shape == (1, 2)
