import asyncio
import json
import os
import subprocess
import sys
from contextlib import aclosing
from pathlib import Path

import numpy as np
import pytest
import transformers

from guard.core.errors import Failed, GuardError
from guard.inference import InferenceSettings, download, open_models

pytestmark = pytest.mark.anyio


def opened(**settings):
    return aclosing(open_models(InferenceSettings(threads=1, **settings)))


async def test_nli_reads_english_and_chinese_in_one_call(models):
    results = await models.nli(
        [
            ("The bridge opened in 1932.", "The bridge opened in 1975."),
            ("大桥于1932年通车。", "大桥在1932年开通。"),
            ("A man is eating a pizza.", "Someone is eating."),
            ("大桥于1932年通车。", "大桥于1975年通车。"),
        ]
    )
    assert min(results[0].contradiction, results[1].entailment, results[2].entailment, results[3].contradiction) > 0.8


async def test_a_premise_is_read_to_its_end(models):
    filler = "".join(f"Room {number} has a desk and two chairs. " for number in range(60))
    claim = "Maria owns a bicycle."
    without, ending = await models.nli([(filler, claim), (filler + "Maria owns a red bicycle.", claim)])
    assert without.entailment < 0.5 < ending.entailment


async def test_a_language_beyond_the_models_fails(models):
    with pytest.raises(Failed, match=r"language \(he\)"):
        await models.nli([("טוקיו היא בירת יפן.", "Tokyo is in Japan.")])
    async with opened(multilingual_nli_model=None) as english:
        with pytest.raises(Failed, match=r"language \(zh\)"):
            await english.nli([("你好", "你好")])


async def test_a_text_past_the_limit_is_refused_before_it_is_tokenised(models):
    with pytest.raises(Failed, match="too long"):
        await models.embed(["word " * 10**7])


async def test_embeddings_are_unit_vectors_that_cross_languages(models):
    vectors = await models.embed(["The cat is asleep.", "猫在睡觉。", "Interest rates rose.", "", "long " * 300])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[0] @ vectors[1] > 0.8 > 0.3 > vectors[0] @ vectors[2]
    tokens, nothing = await models.embed_tokens(["The cat", ""])
    assert (tokens.shape, nothing.shape) == ((2, 384), (0, 384))
    assert await models.nli([]) == []


@pytest.mark.parametrize(("mode", "dense"), [("mean", False), ("cls", False), ("max", False), ("mean", True)])
async def test_any_sentence_transformers_model_pools_as_it_does_there(tiny, tmp_path, mode, dense):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer

    modules = [Transformer(tiny(kind=transformers.AutoModel)), Pooling(32, mode), *[Dense(32, 8)] * dense]
    reference, texts = SentenceTransformer(modules=modules, device="cpu"), ["a b c", "z"]
    reference.save(str(tmp_path / "embedder"), create_model_card=False)
    async with opened(embedding_model=str(tmp_path / "embedder"), backend="float32") as models:
        vectors = await models.embed(texts)
    np.testing.assert_allclose(vectors, reference.encode(texts, normalize_embeddings=True), atol=0.02)


@pytest.mark.parametrize("file", ["modules.json", "config.json"])
async def test_code_that_a_model_names_is_never_run(tiny, tmp_path, monkeypatch, file):
    """Not even for someone at a terminal, whom transformers would ask."""
    monkeypatch.setattr("builtins.input", lambda prompt: "y")
    folder = Path(tiny(kind=transformers.AutoModel))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\nclass Own: pass\n")
    naming = {
        "modules.json": [{"idx": 0, "name": "0", "path": "", "type": "own.Own"}],
        "config.json": {"model_type": "own", "auto_map": {"AutoConfig": "own.Own", "AutoModel": "own.Own"}},
    }
    (folder / file).write_text(json.dumps(naming[file]))
    async with opened(embedding_model=str(folder)) as models:
        with pytest.raises(GuardError, match=r"third-party code|custom code"):
            await models.warm(["embed"])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("problem", ["single_label_classification", "multi_label_classification"])
async def test_a_named_classifier_matches_its_pipeline_and_reads_every_window(tiny, problem):
    folder = tiny(id2label={0: "calm", 1: "rude", 2: "odd"}, problem_type=problem)
    expected = {
        row["label"]: row["score"]
        for row in transformers.pipeline("text-classification", folder, top_k=None)("a b c")[0]
    }
    async with opened(backend="float32") as models:
        short, plain, ending = await models.classify(["a b c", "a " * 400, "a " * 340 + "z y x " * 20], folder)
    assert short == pytest.approx(expected, abs=1e-4)
    assert ending != plain


async def test_nli_labels_are_read_by_name(tiny):
    orders = (["contradiction", "entailment", "neutral"], ["ENTAILMENT", "NEUTRAL", "CONTRADICTION"])
    results = []
    for order in orders:
        async with opened(nli_model=tiny(id2label=dict(enumerate(order)))) as models:
            results += await models.nli([("a b", "c")])
    assert (results[0].contradiction, *results[0][:2]) == results[1]


@pytest.mark.parametrize("backend", ["auto", "torch"])
async def test_a_model_that_cannot_serve_is_named_in_one_line(tiny, tmp_path, backend):
    labels = {"id2label": {0: "entailment", 1: "neutral", 2: "contradiction"}}
    for folder, cause in [
        (str(tmp_path / "absent"), "no such folder"),
        (tiny(), "its labels are label_0, label_1, not entailment"),
        (tiny(kind=transformers.AutoModel, **labels), "it was not trained for this task"),
    ]:
        async with opened(nli_model=folder, backend=backend) as models:
            with pytest.raises(GuardError, match=f"^model {folder}: {cause}[^\n]*$"):
                await models.warm(["nli"])
            with pytest.raises(Failed, match="could not be loaded"):
                await models.nli([("a", "b")])


async def test_downloaded_models_start_with_no_hub_and_no_torch():
    settings = {"multilingual_nli_model": None, "device": "cpu"}
    await asyncio.to_thread(download, InferenceSettings(**settings), ["nli"])
    script = f"""
import asyncio, sys
from guard.inference import InferenceSettings, open_models
sys.addaudithook(lambda event, _: event == "socket.connect" and print("connected"))
(result,) = asyncio.run(open_models(InferenceSettings(**{settings})).nli([("It is red.", "It is blue.")]))
print(result.contradiction > 0.5, "torch" in sys.modules)
"""
    env = os.environ | {"HF_HUB_OFFLINE": "1"}
    run = await asyncio.to_thread(subprocess.run, [sys.executable, "-c", script], env=env, capture_output=True)
    assert run.stdout.split() == [b"True", b"False"], run.stderr
