import pytest

from guard.core.errors import Failed
from guard.inference import InferenceSettings
from guard.inference.hub import fetch
from guard.inference.tokens import Windows


@pytest.fixture(scope="module")
def windows():
    return Windows(fetch(InferenceSettings().nli_model))


def inner(windows, text):
    return [token for window in windows.single(text) for token in window.ids[windows.inner]]


@pytest.mark.parametrize("count", [1, 510, 511, 1021, 5000])
def test_windows_fit_and_hold_every_token(windows, count):
    text = "cat " * (count - 1) + "dog"
    assert inner(windows, text) == inner(windows, "cat") * (count - 1) + inner(windows, "dog")
    for split in (windows.single(text, overlap=True), windows.pair(text, "a bird")):
        assert max(window.size for window in split) <= 512
        assert inner(windows, "dog")[0] in split[-1].ids


def test_a_hypothesis_that_leaves_no_room_fails(windows):
    assert len(windows.pair("cat", "dog " * 500)) == 1
    with pytest.raises(Failed, match="500 tokens is too long"):
        windows.pair("cat " * 100, "dog " * 500)


def test_typed_special_tokens_and_lone_surrogates_stay_text(windows):
    (window,) = windows.pair("cat [SEP] [CLS] \ud83d", "dog")
    ids = window.ids.tolist()
    assert (ids.count(ids[0]), ids.count(ids[-1])) == (1, 2)
