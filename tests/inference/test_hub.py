"""The real hub client, against a scripted mirror and an empty cache."""

import hashlib
import json
import re
import uuid

import huggingface_hub.constants
import pytest

from guard.core.errors import GuardError
from guard.inference import DEMO_MODEL, InferenceSettings, hub, safety
from guard.inference.hub import PINS, Pin, fetch
from tests.support.upstream import Raw

OLD, NEW = "a" * 40, "b" * 40
MODEL = {"config.json": b"{}", "vocab.txt": b"a", "model.safetensors": b"weights"}
RETRAINED = MODEL | {"model.safetensors": b"other weights"}


class Mirror:
    """One model, whose last revision is `main`."""

    def __init__(self, upstream, monkeypatch):
        self.name, self.revisions = f"someone/{uuid.uuid4().hex}", {}
        self.listing_status, self.absent_status, self.broken = 200, 404, None
        self._upstream, self._monkeypatch = upstream, monkeypatch
        upstream.script(before=self._answer)

    def pin(self, is_base):
        pin = Pin(OLD, hashlib.sha256(MODEL["model.safetensors"]).hexdigest(), is_base)
        self._monkeypatch.setitem(PINS, self.name, pin)

    def fetch(self):
        """As a process that has just started would. Gives the files, and whether the mirror was asked."""
        hub._from_hub.cache_clear()
        self._upstream.calls.clear()
        folder = fetch(self.name)
        files = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
        return files, bool(self._upstream.calls)

    def _answer(self, call):
        found = re.search(r"/(tree|resolve)/(\w+)/?([^?]*)", call.target)
        if not (found and self.revisions):
            return Raw([], 404)
        kind, revision, file = found.groups()
        revision = [*self.revisions][-1] if revision == "main" else revision
        files = self.revisions.get(revision, {})
        if kind == "tree":
            entries = [{"type": "file", "path": path, "size": len(data), "oid": "0"} for path, data in files.items()]
            return Raw([json.dumps(entries).encode()]) if self.listing_status == 200 else Raw([], self.listing_status)
        if file not in files or file == self.broken:
            return Raw([], 400 if file == self.broken else self.absent_status)
        data = files[file]
        headers = {"x-repo-commit": revision, "etag": hashlib.sha1(data).hexdigest(), "content-length": str(len(data))}
        return Raw([data] if call.method == "GET" else [], headers=headers)


@pytest.fixture
def mirror(upstream, tmp_path, monkeypatch):
    settings = {
        "ENDPOINT": upstream.origin,
        "HUGGINGFACE_CO_URL_TEMPLATE": upstream.origin + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path),
        "HF_HUB_OFFLINE": False,
    }
    for name, value in settings.items():
        monkeypatch.setattr(huggingface_hub.constants, name, value)
    return Mirror(upstream, monkeypatch)


def test_every_default_model_is_pinned():
    defaults = {value for key, value in InferenceSettings() if key.endswith("_model") and value}
    assert {*defaults, DEMO_MODEL} <= PINS.keys()
    assert PINS[safety.BASE].is_base


def test_the_pinned_revision_is_fetched_after_the_hub_has_moved_on(mirror):
    mirror.revisions = {OLD: MODEL, NEW: RETRAINED}
    mirror.pin(is_base=True)
    assert mirror.fetch() == (MODEL, True)
    assert mirror.fetch() == (MODEL, False)


@pytest.mark.parametrize("revision", [OLD, NEW])
def test_a_cache_filled_before_the_pin_starts_offline_if_it_has_the_same_weights(mirror, revision):
    mirror.revisions = {revision: MODEL}
    mirror.fetch()
    mirror.pin(is_base=True)
    assert mirror.fetch() == (MODEL, False)


@pytest.mark.parametrize("is_base", [False, True])
def test_other_cached_weights_are_replaced_and_never_serve_as_a_base(mirror, caplog, is_base):
    mirror.revisions = {NEW: RETRAINED}
    mirror.fetch()
    mirror.pin(is_base)
    mirror.revisions = {}
    if is_base:
        with pytest.raises(GuardError, match=f"does not hold the weights of revision {OLD}"):
            mirror.fetch()
    else:
        assert mirror.fetch()[0] == RETRAINED
        assert "other weights than the pinned ones" in caplog.text
    mirror.revisions = {OLD: MODEL, NEW: RETRAINED}
    assert mirror.fetch()[0] == MODEL


def test_a_base_is_judged_by_its_bytes_and_not_by_what_the_mirror_calls_it(mirror):
    mirror.revisions = {OLD: RETRAINED}
    mirror.pin(is_base=True)
    with pytest.raises(GuardError, match="does not hold the weights"):
        mirror.fetch()


SHARDED = {
    "config.json": b"{}",
    "tokenizer.json": b"{}",
    "model.safetensors.index.json": b'{"weight_map": {"a": "model-1.safetensors", "b": "model-2.safetensors"}}',
    "model-1.safetensors": b"one",
    "model-2.safetensors": b"two",
}
EMBEDDER = MODEL | {
    "modules.json": b'[{"path": ""}, {"path": "1_Pooling"}, {"path": "2_Dense"}]',
    "1_Pooling/config.json": b"{}",
    "2_Dense/config.json": b"{}",
    "2_Dense/model.safetensors": b"dense",
}
PICKLED = {"config.json": b"{}", "spm.model": b"pieces", "pytorch_model.bin": b"weights"}


@pytest.mark.parametrize("files", [MODEL, SHARDED, EMBEDDER, PICKLED], ids=["plain", "sharded", "embedder", "pickled"])
@pytest.mark.parametrize(("listing", "absent"), [(200, 404), (404, 404), (403, 403)])
def test_a_model_is_fetched_whole_with_or_without_a_listing(mirror, files, listing, absent):
    mirror.revisions = {OLD: {"pytorch_model.bin": b"spare", "onnx/config.json": b"{}"} | files}
    mirror.listing_status, mirror.absent_status = listing, absent
    assert mirror.fetch() == (files, True)
    assert mirror.fetch() == (files, False)


def test_a_file_that_fails_is_not_taken_for_one_that_the_model_lacks(mirror):
    mirror.revisions, mirror.listing_status, mirror.broken = {OLD: EMBEDDER}, 404, "1_Pooling/config.json"
    with pytest.raises(GuardError, match="cannot download it"):
        mirror.fetch()
    mirror.broken = None
    assert mirror.fetch() == (EMBEDDER, True)
