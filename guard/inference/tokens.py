"""Text to the token windows that a model takes. Nothing is ever cut off."""

import os
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from guard.core.errors import Failed
from guard.inference.hub import read_json

_LEAST_PREMISE = 64


class Window(NamedTuple):
    """One input of a model, special tokens included. It is hashable, and small enough to be a cache key."""

    data: bytes
    second: int
    """Where tokens of the second type begin."""

    @property
    def ids(self) -> NDArray[np.int32]:
        return np.frombuffer(self.data, np.int32)

    @property
    def types(self) -> NDArray[np.int32]:
        return (np.arange(self.size) >= self.second).astype(np.int32)

    @property
    def size(self) -> int:
        return len(self.data) // 4


class Windows:
    """A model's tokenizer. Special tokens typed in a text, such as `[SEP]`, never reach the model as such."""

    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")  # its pool would ignore our thread limit
        self._tokenizer = _load(folder)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True
        self._limit = _limit(folder)
        single, pair = self._tokenizer.encode("a"), self._tokenizer.encode("a", "b")
        start, end = _extent(single.sequence_ids, 0)
        self._before, self._after = single.ids[:start], single.ids[end:]
        (_, end), (start, last) = _extent(pair.sequence_ids, 0), _extent(pair.sequence_ids, 1)
        self._between, self._pair_after = pair.ids[end:start], pair.ids[last:]
        self._second = pair.type_ids.index(1) - end if 1 in pair.type_ids else self._limit
        self._special = {*self._before, *self._between, *self._after}
        self.inner = slice(len(self._before), -len(self._after) or None)
        """The part of a single text's window that is the text."""

    def single(self, text: str, *, overlap: bool = False, limit: int | None = None) -> list[Window]:
        room = min(limit or self._limit, self._limit) - len(self._before) - len(self._after)
        parts = _cut(self._encode(text), room, room // 8 if overlap else 0)
        return [_window(self._before + part + self._after, self._limit) for part in parts]

    def pair(self, premise: str, hypothesis: str, *, as_one_text: bool = False) -> list[Window]:
        """The whole hypothesis beside each of as many overlapping stretches of the premise as it takes.

        As one text, the two are parted by the token that ends a text, and not by the tokenizer's marks for a pair.
        """
        first, second = self._encode(premise), self._encode(hypothesis)
        tail = self._after + second + self._after if as_one_text else self._between + second + self._pair_after
        room = self._limit - len(self._before) - len(tail)
        if room < max(1, min(len(first), _LEAST_PREMISE)):
            raise Failed(f"a statement of {len(second)} tokens is too long for the NLI model")
        heads = [self._before + part for part in _cut(first, room, room // 4)]
        return [_window(head + tail, len(head) + self._second) for head in heads]

    def hypothesis(self, window: Window) -> slice:
        """Where the second text of a pair lies."""
        end = window.size - len(self._pair_after)
        return slice(1 + int(np.flatnonzero(np.isin(window.ids[:end], self._between))[-1]), end)

    def _encode(self, text: str) -> list[int]:
        text = text.encode(errors="replace").decode()  # JSON can carry a lone surrogate, which the tokenizer rejects
        (encoding,) = self._tokenizer.encode_batch_fast([text], add_special_tokens=False)  # this one frees the GIL
        return [token for token in encoding.ids if token not in self._special]


def _window(ids: list[int], second: int) -> Window:
    return Window(array("i", ids).tobytes(), second)


def _cut(ids: list[int], room: int, overlap: int) -> list[list[int]]:
    """The fewest stretches that fit, of even length, so that the last is no stub without context."""
    if len(ids) <= room:
        return [ids]
    count = -(-(len(ids) - overlap) // (room - overlap))
    starts = [(len(ids) - overlap) * index // count for index in range(count + 1)]
    return [ids[starts[index] : starts[index + 1] + overlap] for index in range(count)]


def _extent(sequence_ids: Sequence[int | None], sequence: int) -> tuple[int, int]:
    start = sequence_ids.index(sequence)
    return start, start + sequence_ids.count(sequence)


def _limit(folder: Path) -> int:
    config = read_json(folder / "config.json")
    positions = config.get("max_position_embeddings", 512)
    if positions % 128 == 2:  # RoBERTa and its kin keep two positions for padding
        positions -= 2
    return int(min(positions, read_json(folder / "tokenizer_config.json").get("model_max_length") or positions, 2048))


def _load(folder: Path) -> Tokenizer:
    if (folder / "tokenizer.json").exists():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    from transformers import AutoTokenizer

    tokenizer: Tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False).backend_tokenizer
    return tokenizer
