"""What every back end provides: token windows in, arrays out."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from guard.inference.tokens import Window

Array = NDArray[np.float32]
Network = Callable[[Sequence[Window]], list[Array]]
"""For each window, a classifier's logits, or a state or logits for every token. It is safe to call from threads."""

# Optional weights of an encoder, (vocabulary, k) and (k, width), whose product is added to its word embeddings.
SHIFT_AMOUNTS, SHIFT_DIRECTIONS = "embeddings.shift.amounts", "embeddings.shift.directions"


def by_length(network: Network, most_tokens: int, most_ratio: float) -> Network:
    """Feed a network windows of like length, since it pads each batch to the longest, and a bounded number of them."""

    def groups(windows: Sequence[Window]) -> Iterator[list[int]]:
        group: list[int] = []
        for index in sorted(range(len(windows)), key=lambda index: windows[index].size):
            size = windows[index].size
            if group and (size > most_ratio * windows[group[0]].size + 8 or size * (len(group) + 1) > most_tokens):
                yield group
                group = []
            group.append(index)
        if group:
            yield group

    def run(windows: Sequence[Window]) -> list[Array]:
        results: dict[int, Array] = {}
        for group in groups(windows):
            results.update(zip(group, network([windows[index] for index in group]), strict=True))
        return [results[index] for index in range(len(windows))]

    return run
